//! Finished work on disk, each piece under the checksum of everything that decides it.
//!
//! A file is its contents, sealed by the CRC-32 of its key and those. It is renamed into place whole
//! but not flushed, which would take longer than much of the work: a file that a power cut damages,
//! or that has another's name, does not match its seal and is made again.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use secateur_table::{remove_drafts, write_hastily};
use serde::Serialize;

use crate::ledger::{checksum, remove};

/// Raise this whenever the same settings would give other rows, splits or members.
pub const LEARNER_NUMERICS: u32 = 3;
/// Raise this whenever the same members would give other selections or scores. No model is refitted.
pub const PRUNER_NUMERICS: u32 = 4;

/// The name of a piece of work.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Key(String);

impl Key {
    pub fn new(settings: impl Serialize) -> Self {
        let json =
            serde_json::to_vec(&settings).expect("settings have no maps with other keys than text");
        Self(checksum(&json))
    }

    /// Enough digits to tell it from others in a name that people read.
    pub fn abridged(&self) -> &str {
        &self.0[..10]
    }

    fn seal(&self, contents: &[u8]) -> [u8; 4] {
        let mut crc = flate2::Crc::new();
        crc.update(self.0.as_bytes());
        crc.update(contents);
        crc.sum().to_le_bytes()
    }
}

/// Models are apart from what is measured on them, so that a new pruner refits nothing.
#[derive(Clone, Copy)]
pub enum Shelf {
    Pools,
    Scores,
}

/// Who else may work in an output folder meanwhile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Company {
    Nobody,
    Shards,
}

/// A hold on an output folder. The system ends it with the process, however that ends.
pub struct Hold {
    _lock: File,
}

pub struct Cache {
    root: PathBuf,
}

impl Cache {
    /// Its folder's name in an output folder.
    pub const FOLDER: &str = ".cache";

    /// The cache of an output folder. Nothing is created yet.
    pub fn of(dir: &Path) -> Self {
        Self { root: dir.join(Self::FOLDER) }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether no work has been stored in it yet.
    pub fn is_empty(&self) -> bool {
        !self.shelf(Shelf::Pools).exists() && !self.shelf(Shelf::Scores).exists()
    }

    /// Takes the output folder, or refuses because another run has it.
    pub fn hold(&self, company: Company) -> Result<Hold> {
        hide_from_git(&self.root)?;
        let path = self.root.join("secateur.lock");
        let lock = File::options().read(true).append(true).create(true).open(&path);
        let lock = lock.with_context(|| format!("cannot write {}", path.display()))?;
        let locked = match company {
            Company::Nobody => lock.try_lock(),
            Company::Shards => lock.try_lock_shared(),
        };
        match locked {
            Err(TryLockError::WouldBlock) => bail!(
                "another run is using {}: wait for it to end, or name another folder",
                self.root.parent().unwrap_or(&self.root).display()
            ),
            Ok(()) if company == Company::Nobody => self.sweep(),
            // Some clusters' file systems have no locks, and a study must still run there.
            Ok(()) | Err(TryLockError::Error(_)) => {}
        }
        Ok(Hold { _lock: lock })
    }

    /// Removes what killed runs left half written.
    fn sweep(&self) {
        let shelves = [Shelf::Pools, Shelf::Scores].map(|shelf| fs::read_dir(self.shelf(shelf)));
        let folders = shelves.into_iter().flatten().flatten().flatten().map(|entry| entry.path());
        folders.chain([self.root.clone(), self.shards()]).for_each(|folder| remove_drafts(&folder));
    }

    /// The entry, unless it is absent or damaged.
    pub fn get(&self, shelf: Shelf, key: &Key) -> Option<Vec<u8>> {
        let mut contents = fs::read(self.path(shelf, key)).ok()?;
        let seal = contents.split_off(contents.len().checked_sub(4)?);
        (seal == key.seal(&contents)).then_some(contents)
    }

    pub fn put(&self, shelf: Shelf, key: &Key, mut contents: Vec<u8>) -> Result<()> {
        let seal = key.seal(&contents);
        contents.reserve_exact(seal.len());
        contents.extend(seal);
        Ok(write_hastily(&self.path(shelf, key), contents)?)
    }

    pub fn discard(&self, shelf: Shelf, key: &Key) -> Result<()> {
        remove(&self.path(shelf, key))
    }

    /// The folder in which shards say that they have started.
    pub fn shards(&self) -> PathBuf {
        self.root.join("shards")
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

/// Makes a folder that git ignores wherever it is, unless the folder has rules of its own.
pub fn hide_from_git(dir: &Path) -> Result<()> {
    let rules = dir.join(".gitignore");
    if !rules.exists() {
        write_hastily(&rules, "*\n")?;
    }
    Ok(())
}
