//! Files that are taken for tables and are not, or not in a form that can be read.

/// The first bytes of a kind of file, and what to say of it.
const SIGNATURES: [(&[u8], &str); 12] = [
    (
        b"\xd0\xcf\x11\xe0",
        "this is an old or password-protected Excel file; save it as plain xlsx or as CSV",
    ),
    (b"\x1f\x8b", "the file is compressed twice; unpack it first"),
    (b"BZh91AY", "the file is compressed with bzip2; unpack it first"),
    (b"\xfd7zXZ\0", "the file is compressed with xz; unpack it first"),
    (b"\x28\xb5\x2f\xfd", "the file is compressed with Zstandard; unpack it first"),
    (b"7z\xbc\xaf", "this is a 7z archive; unpack it first"),
    (b"\x89HDF", "this is an HDF5 file; save the table as Parquet or CSV"),
    (b"SQLite format 3", "this is an SQLite database; save the table as Parquet or CSV"),
    (b"%PDF-", "this is a PDF document, not a table"),
    (b"FEA1", "this is a Feather file of version 1; save it as version 2 or as Parquet"),
    (b"RDX3\n", "this is a file of R objects; save the table with write.csv"),
    (b"X\n\0\0\0", "this is a file of R objects; save the table with write.csv"),
];

/// Why a file that starts so cannot be read, if it is of a known kind.
pub(super) fn refusal(start: &[u8]) -> Option<&'static str> {
    if let Some((_, problem)) = SIGNATURES.iter().find(|(bytes, _)| start.starts_with(bytes)) {
        return Some(problem);
    }
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
    let is_markup =
        |tag: &&[u8]| text.get(..tag.len()).is_some_and(|t| t.eq_ignore_ascii_case(tag));
    match (text, text.get(1..).unwrap_or_default().trim_ascii_start()) {
        ([0x80, 2..=5, ..], _) => Some("this is a Python pickle; save the table as Parquet or CSV"),
        ([b'{', ..], [b'"', ..]) | ([b'[', ..], [b'{' | b'[' | b'"', ..]) => {
            Some("this is JSON; save the table as Parquet or CSV")
        }
        _ if [&b"<?xml"[..], b"<!doctype", b"<html", b"<table"].iter().any(is_markup) => {
            Some("this is a web page or XML; save the table as CSV")
        }
        _ if is_libsvm(text) => Some(
            "this is LIBSVM's sparse format; load it with scikit-learn's load_svmlight_file and save \
             it as Parquet or CSV",
        ),
        _ => None,
    }
}

/// Why a zip archive that is no workbook cannot be read, by the names in its first bytes.
pub(super) fn archive_refusal(start: &[u8]) -> &'static str {
    let holds = |name: &[u8]| memchr::memmem::find(start, name).is_some();
    if holds(b".npy") {
        "this is an npz archive; save the one array that you mean with numpy.save"
    } else if holds(b"opendocument") {
        "this is an OpenDocument file; save it as xlsx or CSV"
    } else {
        "this is a zip archive, but not a whole xlsx workbook; unpack it, or save the workbook again"
    }
}

/// Whether the first line is a label and then pairs such as `2:0.5`.
fn is_libsvm(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    let line = text.lines().find(|line| !line.starts_with('#')).unwrap_or_default();
    let mut words = line.split_whitespace();
    let is_pair = |word: &str| {
        word.split_once(':').is_some_and(|(index, value)| {
            (index == "qid" || index.parse::<u32>().is_ok()) && value.parse::<f64>().is_ok()
        })
    };
    words.next().is_some_and(|label| label.parse::<f64>().is_ok())
        && words.next().is_some_and(is_pair)
        && words.next().is_none_or(is_pair)
}
