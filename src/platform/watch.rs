//! Tells when a file has been saved.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

/// Watches one file at a time.
#[derive(Default)]
pub(crate) struct FileWatch {
    path: Option<PathBuf>,
    is_saved: Arc<AtomicBool>,
    /// The system's watch lasts as long as this does.
    _guard: Option<Box<dyn Send + Sync>>,
}

impl FileWatch {
    /// Whether the file may have changed since the last call. Always true the first time that a path is given.
    pub fn take_change(&mut self, path: &Path) -> bool {
        if self.path.as_deref() != Some(path) {
            let is_saved = Arc::new(AtomicBool::new(true));
            let flag = Arc::clone(&is_saved);
            let guard = super::backend::watch(path, move || flag.store(true, Relaxed));
            *self = Self { path: Some(path.to_owned()), is_saved, _guard: guard };
        }
        self.is_saved.swap(false, Relaxed)
    }
}
