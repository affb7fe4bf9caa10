//! Writing files that are never seen half done.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::Error;

/// How the name of a file that is being written starts and ends.
const DRAFT: (&str, &str) = (".secateur-", ".tmp");

/// Replaces the file at `path` with `contents` in one step, making its folder if need be.
///
/// A reader, or a run that is killed, finds the old file or the new one and never a part. A link
/// is followed, and a file keeps its permissions. What killed runs left in the folder is removed.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    replace(path, contents.as_ref(), true)
}

/// [`write_atomically`] for work that can be done again. It does not wait for the disk, so a power
/// cut may damage the file, and it leaves [`remove_drafts`] to the caller.
pub fn write_hastily(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    replace(path, contents.as_ref(), false)
}

/// Removes the half-written files in `folder` whose writers are gone, as far as it can.
pub fn remove_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_draft = |name: &str| name.starts_with(DRAFT.0) && name.ends_with(DRAFT.1);
        if entry.file_name().to_str().is_some_and(is_draft)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(draft) = File::open(entry.path())
            && draft.try_lock_shared().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn replace(path: &Path, contents: &[u8], with_care: bool) -> Result<(), Error> {
    let write = || {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            // A pipe or a device is written to, not replaced.
            return fs::write(path, contents);
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let mut file = draft(folder)?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(contents)?;
        if with_care {
            file.as_file().sync_data()?;
        }
        file.persist(&path)?;
        if with_care {
            remove_drafts(folder);
        }
        Ok(())
    };
    write().map_err(|error| Error::new(path, format!("cannot write the file: {error}")))
}

/// A new file, which stays locked for as long as its writer lives.
fn draft(folder: &Path) -> io::Result<NamedTempFile> {
    loop {
        // The default temporary file is private to its owner, which a result should not be.
        let create = |name: &Path| File::create_new(name);
        let file =
            tempfile::Builder::new().prefix(DRAFT.0).suffix(DRAFT.1).make_in(folder, create)?;
        // Another process may have removed it before it was locked. Without locks none does.
        if file.as_file().lock().is_err() || file.path().try_exists()? {
            return Ok(file);
        }
    }
}
