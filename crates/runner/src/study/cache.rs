//! Finished work on disk, each piece under the checksum of everything that decides it.
//!
//! A file is a line with the checksum of its key and its contents, and the contents. It is renamed
//! into place whole but not flushed, which would take longer than much of the work: a file that a
//! power cut damages, or that has another's name, fails its checksum and is made again.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use secateur_table::{remove_drafts, write_hastily};
use serde::Serialize;

use crate::ledger::{checksum, remove};

/// Raise this whenever the same settings would give other rows, splits or members.
pub const LEARNER_NUMERICS: u32 = 2;
/// Raise this whenever the same members would give other selections or scores. No model is refitted.
pub const PRUNER_NUMERICS: u32 = 3;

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

    fn seal(&self, contents: &[u8]) -> String {
        checksum((checksum(contents) + &self.0).as_bytes())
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
        let inside = |folder: PathBuf| {
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
        };
        let shelves = [Shelf::Pools, Shelf::Scores].map(|shelf| self.shelf(shelf));
        for folder in shelves.into_iter().flat_map(inside) {
            remove_drafts(&folder);
            // Release 0.1 named them so.
            let is_old_draft = |path: &PathBuf| {
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".tmp"))
            };
            inside(folder).filter(is_old_draft).for_each(|path| drop(remove(&path)));
        }
        [self.root.clone(), self.shards()].iter().for_each(|folder| remove_drafts(folder));
    }

    /// The entry, unless it is absent or damaged.
    pub fn get(&self, shelf: Shelf, key: &Key) -> Option<Vec<u8>> {
        let bytes = fs::read(self.path(shelf, key)).ok()?;
        let (stated, contents) = split_line(&bytes)?;
        (stated == key.seal(contents)).then(|| contents.to_vec())
    }

    pub fn put(&self, shelf: Shelf, key: &Key, contents: &[u8]) -> Result<()> {
        let bytes = [key.seal(contents).as_bytes(), b"\n", contents].concat();
        Ok(write_hastily(&self.path(shelf, key), bytes)?)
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

/// The first line as text, and the bytes after it.
pub fn split_line(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let end = bytes.iter().position(|&byte| byte == b'\n')?;
    Some((str::from_utf8(&bytes[..end]).ok()?, &bytes[end + 1..]))
}
