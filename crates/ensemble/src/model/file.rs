//! The model file. `docs/model-file.md` gives the layout.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use secateur_learner::Pool;
use secateur_table::write_atomically;
use sha2::{Digest, Sha256};

use super::Model;
use super::header::Header;

const MAGIC: &[u8; 8] = b"SECATEUR";
const VERSION: u32 = 2;
const CHECKSUM_BYTES: usize = 32;
const DAMAGED: &str = "the model file is damaged; copy it or fit it again";

impl Model {
    /// Whether these bytes start as a model file does.
    pub fn is_file(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    /// The contents of the model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let header = serde_json::to_vec(&Header::of(self))?;
        let length = (header.len() as u64).to_le_bytes();
        let members = self.pool.to_bytes()?;
        let mut bytes = [MAGIC, &VERSION.to_le_bytes()[..], &length, &header, &members].concat();
        bytes.extend(Sha256::digest(&bytes));
        Ok(bytes)
    }

    /// The inverse of [`to_bytes`](Self::to_bytes). Any bytes are safe to pass.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Some(rest) = bytes.strip_prefix(MAGIC) else {
            bail!("this is not a model file; `secateur fit` makes one");
        };
        let (version, rest) = rest.split_first_chunk().context(DAMAGED)?;
        let version = u32::from_le_bytes(*version);
        ensure!(
            version <= VERSION,
            "the model file has format version {version}, which is newer than this program \
             (version {VERSION}); upgrade Secateur"
        );
        ensure!(version > 0, DAMAGED);
        let (body, checksum) = rest.split_last_chunk::<CHECKSUM_BYTES>().context(DAMAGED)?;
        let is_intact = Sha256::digest(&bytes[..bytes.len() - CHECKSUM_BYTES])[..] == checksum[..];
        ensure!(is_intact, "{DAMAGED}: its checksum does not match");
        Self::from_body(body, version).context(DAMAGED)
    }

    fn from_body(body: &[u8], version: u32) -> Result<Self> {
        let parts = body.split_first_chunk().and_then(|(length, rest)| {
            rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)
        });
        let (header, members) = parts.context("the header is cut short")?;
        let mut header: Header = serde_json::from_slice(header)?;
        header.unitless_times |= version == 1;
        header.into_model(&Pool::from_bytes(members)?)
    }

    /// Writes the model file in one step, and gives its size in bytes.
    pub fn save(&self, path: &Path) -> Result<usize> {
        let bytes = self.to_bytes()?;
        write_atomically(path, &bytes)?;
        Ok(bytes.len())
    }

    /// Reads a model file.
    pub fn load(path: &Path) -> Result<Self> {
        let read = || -> std::io::Result<_> {
            let (mut file, mut bytes) = (File::open(path)?, Vec::new());
            // A large data file given by mistake is refused without being read.
            file.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
            if bytes == MAGIC {
                file.read_to_end(&mut bytes)?;
            }
            Ok(bytes)
        };
        let bytes = read().with_context(|| format!("{}: cannot read the file", path.display()))?;
        Self::from_bytes(&bytes).with_context(|| path.display().to_string())
    }
}
