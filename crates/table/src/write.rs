//! Writing files that are never seen half done.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::Error;

/// Replaces the file at `path` with `contents` in one step, making its folder if need be.
///
/// A reader, or a run that is killed, finds the old file or the new one and never a part. A link
/// is followed, and a file keeps its permissions.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    replace(path, contents.as_ref())
        .map_err(|error| Error::new(path, format!("cannot write the file: {error}")))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A pipe or a device is written to, not replaced.
        return fs::write(path, contents);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    // The default temporary file is private to its owner, which a result should not be.
    let mut file = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(contents)?;
    file.as_file().sync_data()?;
    file.persist(&path)?;
    Ok(())
}
