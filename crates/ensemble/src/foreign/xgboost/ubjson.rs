//! UBJSON (ubjson.org): JSON's values, each behind a one-byte marker, with big-endian numbers.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

/// XGBoost's documents are about ten deep.
const MAX_DEPTH: usize = 64;
const CUT_SHORT: &str = "the file is cut short";

/// A number that is not finite becomes `null`, or if it is infinite, the largest of its sign.
pub(super) fn decode(bytes: &[u8]) -> Result<Value> {
    let mut rest = Rest(bytes);
    let value = rest.marker().and_then(|marker| rest.value(marker, 0));
    value.with_context(|| format!("UBJSON at byte {}", bytes.len() - rest.0.len()))
}

struct Rest<'a>(&'a [u8]);

impl Rest<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (taken, rest) = self.0.split_first_chunk().context(CUT_SHORT)?;
        self.0 = rest;
        Ok(*taken)
    }

    fn marker(&mut self) -> Result<u8> {
        Ok(self.take::<1>()?[0])
    }

    /// Takes this marker if it is next.
    fn skips(&mut self, marker: u8) -> bool {
        self.0.strip_prefix(&[marker]).map(|rest| self.0 = rest).is_some()
    }

    fn integer(&mut self, marker: u8) -> Result<i64> {
        Ok(match marker {
            b'i' => i8::from_be_bytes(self.take()?).into(),
            b'U' | b'C' => u8::from_be_bytes(self.take()?).into(),
            b'I' => i16::from_be_bytes(self.take()?).into(),
            b'l' => i32::from_be_bytes(self.take()?).into(),
            b'L' => i64::from_be_bytes(self.take()?),
            _ => bail!("the marker {:?} is out of place", char::from(marker)),
        })
    }

    /// Every entry takes a byte, so a length cannot exceed what is left.
    fn length(&mut self) -> Result<usize> {
        let length = self.marker().and_then(|marker| self.integer(marker))?;
        usize::try_from(length).ok().filter(|&length| length <= self.0.len()).context(CUT_SHORT)
    }

    fn string(&mut self) -> Result<String> {
        let length = self.length()?;
        let text = self.0.split_off(..length).context(CUT_SHORT)?;
        Ok(str::from_utf8(text)?.into())
    }

    fn value(&mut self, marker: u8, depth: usize) -> Result<Value> {
        ensure!(depth < MAX_DEPTH, "it is nested more than {MAX_DEPTH} deep");
        let float = |number: f64| number.clamp(f64::MIN, f64::MAX).into();
        Ok(match marker {
            b'Z' => Value::Null,
            b'T' | b'F' => (marker == b'T').into(),
            b'd' => float(f32::from_be_bytes(self.take()?).into()),
            b'D' => float(f64::from_be_bytes(self.take()?)),
            b'S' => self.string()?.into(),
            b'[' => {
                let mut array = Vec::new();
                self.entries(b']', |rest, kind| rest.entry(kind, depth).map(|x| array.push(x)))?;
                array.into()
            }
            b'{' => {
                let mut object = Map::new();
                self.entries(b'}', |rest, kind| {
                    object.insert(rest.string()?, rest.entry(kind, depth)?);
                    Ok(())
                })?;
                object.into()
            }
            _ => self.integer(marker)?.into(),
        })
    }

    fn entry(&mut self, shared_marker: Option<u8>, depth: usize) -> Result<Value> {
        let marker = shared_marker.map_or_else(|| self.marker(), Ok)?;
        self.value(marker, depth + 1)
    }

    /// A container may give one marker for all its entries, and their count in place of its `end`.
    fn entries(
        &mut self,
        end: u8,
        mut read: impl FnMut(&mut Self, Option<u8>) -> Result<()>,
    ) -> Result<()> {
        let shared = if self.skips(b'$') { Some(self.marker()?) } else { None };
        ensure!(!matches!(shared, Some(b'Z' | b'T' | b'F')), "its entries take no room");
        if self.skips(b'#') {
            return (0..self.length()?).try_for_each(|_| read(self, shared));
        }
        while !self.skips(end) {
            read(self, shared)?;
        }
        Ok(())
    }
}

/// Writes what XGBoost reads: lengths in eight bytes, and floats in single precision.
pub(super) fn encode(value: &Value, out: &mut Vec<u8>) {
    let length = |length: usize, out: &mut Vec<u8>| {
        out.push(b'L');
        out.extend((length as u64).to_be_bytes());
    };
    let string = |text: &str, out: &mut Vec<u8>| {
        length(text.len(), out);
        out.extend(text.as_bytes());
    };
    match value {
        Value::Null => out.push(b'Z'),
        Value::Bool(truth) => out.push(if *truth { b'T' } else { b'F' }),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => {
                let fits = |&(_, bytes): &(u8, usize)| matches!(whole >> (8 * bytes - 1), 0 | -1);
                let narrow = [(b'i', 1), (b'I', 2), (b'l', 4)].into_iter().find(fits);
                let (marker, bytes) = narrow.unwrap_or((b'L', 8));
                out.push(marker);
                out.extend(&whole.to_be_bytes()[8 - bytes..]);
            }
            None => {
                out.push(b'd');
                out.extend((number.as_f64().unwrap_or_default() as f32).to_be_bytes());
            }
        },
        Value::String(text) => {
            out.push(b'S');
            string(text, out);
        }
        Value::Array(array) => {
            out.extend(b"[#");
            length(array.len(), out);
            array.iter().for_each(|entry| encode(entry, out));
        }
        Value::Object(object) => {
            out.push(b'{');
            for (key, entry) in object {
                string(key, out);
                encode(entry, out);
            }
            out.push(b'}');
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_document_comes_back_and_no_part_of_it_does() {
        let wholes = [0, 127, 128, -128, -129, 40_000, i64::from(i32::MAX) + 1, i64::MIN];
        let document = json!({ "é": [null, true, false, 1.5, "x", {}], "wholes": wholes });
        let mut bytes = Vec::new();
        encode(&document, &mut bytes);
        assert_eq!(decode(&bytes).unwrap(), document);
        assert!((0..bytes.len()).all(|length| decode(&bytes[..length]).is_err()));
    }

    #[test]
    fn every_form_of_container_is_read_within_limits() {
        assert_eq!(decode(b"[$I#i\x02\x01\x00\xff\xff").unwrap(), json!([256, -1]));
        assert_eq!(decode(b"{#U\x01i\x01a[U\xffT]").unwrap(), json!({ "a": [255, true] }));
        assert!(decode(b"[$Z#i\x01Z").is_err() && decode(b"[#L\x7f\0\0\0\0\0\0\0").is_err());
        assert!(format!("{:#}", decode(&[b'['; 9999]).unwrap_err()).contains("nested"));
    }
}
