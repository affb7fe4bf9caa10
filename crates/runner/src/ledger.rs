//! Which files in a folder are Secateur's own, so that it replaces no other.
//!
//! A listing has a checksum and a path on each line, as `sha256sum` prints them. A file is ours for
//! as long as it has the listed checksum.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use secateur_report::File;
use secateur_table::{remove_drafts, write_atomically};
use sha2::{Digest, Sha256};

/// The SHA-256 of `bytes`, in hexadecimal.
pub fn checksum(bytes: &[u8]) -> String {
    let digest = Sha256::digest(bytes);
    let halves = digest.as_chunks().0.iter().copied().map(u128::from_be_bytes);
    halves.map(|half| format!("{half:032x}")).collect()
}

/// A checksum that survives a checkout on Windows, which changes the ends of lines.
pub fn text_checksum(bytes: &[u8]) -> String {
    checksum(String::from_utf8_lossy(bytes).replace("\r\n", "\n").as_bytes())
}

pub struct Ledger {
    dir: PathBuf,
    listing: PathBuf,
    /// Paths from `dir`, with their checksums. A killed run leaves two for one path.
    own: BTreeSet<(String, String)>,
}

impl Ledger {
    /// The files in `dir` that its file `listing` names, if there is one.
    pub fn open(dir: &Path, listing: &str) -> Self {
        let listing = dir.join(listing);
        let lines = fs::read_to_string(&listing).unwrap_or_default();
        let mut ledger = Self { dir: dir.to_owned(), listing, own: BTreeSet::new() };
        for (checksum, path) in lines.lines().filter_map(|line| line.split_once("  ")) {
            ledger.list(path, checksum);
        }
        ledger
    }

    /// Takes a file of this checksum for ours, unless its path leads out of the folder.
    pub fn list(&mut self, path: &str, checksum: &str) {
        if Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
            self.own.insert((path.to_owned(), checksum.to_owned()));
        }
    }

    /// Takes a file for ours as it is now, because something else shows that it is.
    pub fn adopt(&mut self, path: &str) {
        if let Ok(Some(bytes)) = self.read(path) {
            self.list(path, &text_checksum(&bytes));
        }
    }

    pub fn lists(&self, path: &str) -> bool {
        self.own.range((path.to_owned(), String::new())..).next().is_some_and(|own| own.0 == path)
    }

    /// Refuses a file that was never ours. This needs no contents, so it can come before the work.
    pub fn check_unlisted(&self, path: &str) -> Result<()> {
        if self.lists(path) { Ok(()) } else { self.check(path, "") }
    }

    /// Writes `files` in their order, and removes the files of ours that are not among them. If one
    /// would replace what is not ours, nothing is changed.
    pub fn replace(mut self, files: &[File]) -> Result<()> {
        files.iter().try_for_each(|file| self.check(&file.path, &file.contents))?;
        let entry = |file: &File| (file.path.clone(), text_checksum(file.contents.as_bytes()));
        let new = BTreeSet::from_iter(files.iter().map(entry));
        self.own.extend(new.iter().cloned());
        self.save()?;
        files.iter().try_for_each(|file| update(&self.dir.join(&file.path), &file.contents))?;

        let kept = BTreeSet::from_iter(files.iter().map(|file| &file.path));
        for (path, checksum) in self.own.iter().filter(|(path, _)| !kept.contains(path)) {
            if matches!(self.read(path), Ok(Some(old)) if text_checksum(&old) == *checksum) {
                remove(&self.dir.join(path))?;
            }
        }
        let folders = kept.iter().filter_map(|path| Path::new(path).parent());
        for folder in BTreeSet::from_iter(folders) {
            remove_drafts(&self.dir.join(folder));
        }
        self.own = new;
        self.save()
    }

    /// Refuses to write `contents` over a file if anything would be lost.
    fn check(&self, path: &str, contents: &str) -> Result<()> {
        let Some(old) = self.read(path)? else { return Ok(()) };
        let is_listed = self.lists(path);
        let is_cut = (is_listed || old.is_empty()) && contents.as_bytes().starts_with(&old);
        if is_cut
            || old == contents.as_bytes()
            || self.own.contains(&(path.to_owned(), text_checksum(&old)))
        {
            return Ok(());
        }
        bail!(
            "{} {}, and would be replaced: move or delete it, or use another folder",
            self.dir.join(path).display(),
            if is_listed {
                "has changed since Secateur wrote it"
            } else {
                "was not made by Secateur"
            }
        )
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let path = self.dir.join(path);
        match fs::metadata(&path) {
            Err(_) => Ok(None),
            Ok(found) if !found.is_file() => bail!("{} is in the way: move it", path.display()),
            Ok(_) => {
                fs::read(&path).map(Some).with_context(|| format!("cannot read {}", path.display()))
            }
        }
    }

    fn save(&self) -> Result<()> {
        let lines = self.own.iter().map(|(path, checksum)| format!("{checksum}  {path}\n"));
        update(&self.listing, &String::from_iter(lines))
    }
}

fn update(path: &Path, contents: &str) -> Result<()> {
    if !fs::read(path).is_ok_and(|old| old == contents.as_bytes()) {
        write_atomically(path, contents)?;
    }
    Ok(())
}

/// Removes a file, if there is one.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}
