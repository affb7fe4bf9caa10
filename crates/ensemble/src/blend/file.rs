//! The blend file: JSON, laid out in `docs/model-file.md`.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use secateur_table::write_atomically;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Blend, Contents};

const FORMAT: &str = "secateur-blend";
const VERSION: u64 = 1;

#[derive(Serialize)]
struct Stamped<'a> {
    format: &'static str,
    version: u64,
    #[serde(flatten)]
    contents: &'a Contents,
}

impl Blend {
    /// The contents of the blend file.
    pub fn to_json(&self) -> String {
        let stamped = Stamped { format: FORMAT, version: VERSION, contents: &self.contents };
        serde_json::to_string_pretty(&stamped).expect("its keys are text") + "\n"
    }

    /// The inverse of [`to_json`](Self::to_json). Any text is safe to pass.
    pub fn from_json(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let mut keys: Map<String, Value> =
            serde_json::from_str(text).context("this is not a whole blend file")?;
        ensure!(
            keys.remove("format").is_some_and(|format| format == FORMAT),
            "this is not a blend file; `secateur prune -o` makes one"
        );
        let version = keys.remove("version").and_then(|version| version.as_u64());
        let version = version.filter(|&version| version > 0).context("the blend has no version")?;
        ensure!(
            version <= VERSION,
            "the blend file has format version {version}, which is newer than this program \
             (version {VERSION}); upgrade Secateur"
        );
        let contents = serde_json::from_value(keys.into()).map_err(anyhow::Error::from);
        contents.and_then(Self::checked).context("the blend file is not valid")
    }

    /// Writes the blend file in one step.
    pub fn save(&self, path: &Path) -> Result<()> {
        Ok(write_atomically(path, self.to_json())?)
    }

    /// Reads a blend file.
    pub fn load(path: &Path) -> Result<Self> {
        let name = path.display();
        let text =
            fs::read_to_string(path).with_context(|| format!("{name}: cannot read the file"))?;
        Self::from_json(&text).with_context(|| name.to_string())
    }

    /// Whether a file starts as a blend does, and a model does not.
    pub fn is_at(path: &Path) -> bool {
        let starts_with_a_brace = |file| {
            let mut bytes = BufReader::new(file).bytes().take(64).map_while(Result::ok);
            bytes.find(u8::is_ascii_graphic) == Some(b'{')
        };
        path.is_file() && File::open(path).is_ok_and(starts_with_a_brace)
    }
}
