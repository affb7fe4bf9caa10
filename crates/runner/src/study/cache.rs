//! Finished work on disk, each piece under the checksum of everything that decides it.
//!
//! A file is a line with the checksum of the contents, and the contents. It is renamed into place
//! whole but not flushed, which would take longer than much of the work: a file that a power cut
//! damages fails its checksum and is made again.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use sha2::{Digest, Sha256};

/// Raise this whenever the same settings would give other rows, splits or members.
pub const LEARNER_NUMERICS: u32 = 2;
/// Raise this whenever the same members would give other selections or scores. No model is refitted.
pub const PRUNER_NUMERICS: u32 = 3;

/// The SHA-256 of `bytes`, in hexadecimal.
pub fn checksum(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The name of a piece of work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Key(String);

impl Key {
    pub fn new(settings: impl Serialize) -> Self {
        let json =
            serde_json::to_vec(&settings).expect("settings have no maps with other keys than text");
        Self(checksum(&json))
    }
}

/// Models are apart from what is measured on them, so that a new pruner refits nothing.
#[derive(Clone, Copy)]
pub enum Shelf {
    Pools,
    Scores,
}

pub struct Cache {
    root: PathBuf,
}

impl Cache {
    /// The cache of an output folder. Nothing is created yet.
    pub fn of(dir: &Path) -> Self {
        Self { root: dir.join(".cache") }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether nothing has been trained into it yet.
    pub fn is_empty(&self) -> bool {
        !self.shelf(Shelf::Pools).exists()
    }

    /// The entry, unless it is absent or damaged.
    pub fn get(&self, shelf: Shelf, key: &Key) -> Option<Vec<u8>> {
        let bytes = fs::read(self.path(shelf, key)).ok()?;
        let (stated, contents) = split_line(&bytes)?;
        (stated == checksum(contents)).then(|| contents.to_vec())
    }

    pub fn put(&self, shelf: Shelf, key: &Key, contents: &[u8]) -> Result<()> {
        let path = self.path(shelf, key);
        let write = || -> io::Result<()> {
            let folder = path.parent().unwrap_or(&self.root);
            fs::create_dir_all(folder)?;
            let mut file =
                tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
            file.write_all((checksum(contents) + "\n").as_bytes())?;
            file.write_all(contents)?;
            file.persist(&path)?;
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Subfolders keep each folder small, which shared file systems need.
    fn path(&self, shelf: Shelf, key: &Key) -> PathBuf {
        self.shelf(shelf).join(&key.0[..2]).join(&key.0[2..])
    }

    fn shelf(&self, shelf: Shelf) -> PathBuf {
        self.root.join(match shelf {
            Shelf::Pools => "pools",
            Shelf::Scores => "scores",
        })
    }
}

/// The first line as text, and the bytes after it.
pub fn split_line(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let end = bytes.iter().position(|&byte| byte == b'\n')?;
    Some((str::from_utf8(&bytes[..end]).ok()?, &bytes[end + 1..]))
}
