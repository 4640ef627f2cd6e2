//! Tells that a file has been saved, without reading it every time.

use std::{
    hash::{DefaultHasher, Hasher},
    path::Path,
    time::{Duration, SystemTime},
};

/// The coarsest clock of a common file system ticks every two seconds.
const CLOCK_TICK: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    modified: SystemTime,
    length: u64,
    /// Of its bytes, for as long as another save could leave the time as it is.
    digest: Option<u64>,
}

impl Stamp {
    /// `None` while the file is missing. It may also change when the file has not.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
        let (modified, length) = (metadata.modified().ok()?, metadata.len());
        let is_fresh = modified.elapsed().unwrap_or_else(|ahead| ahead.duration()) < CLOCK_TICK && length <= 64 << 20;
        let digest = is_fresh.then(|| std::fs::read(path).ok()).flatten().map(|bytes| {
            let mut hasher = DefaultHasher::new();
            hasher.write(&bytes);
            hasher.finish()
        });
        Some(Self { modified, length, digest })
    }
}
