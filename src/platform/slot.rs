//! One versioned RON file in the [`Store`]. A file that cannot be read is never written over.

use std::io;

use serde::de::DeserializeOwned;

use super::Store;
use crate::level::Document;

/// A saved file. The errors of its methods are messages for the player.
pub(crate) struct Slot {
    name: String,
    /// What the file holds, for messages, such as "your stars".
    what: &'static str,
    /// The store, or the reason why nothing may be saved.
    store: Result<Store, String>,
}

impl Slot {
    pub fn new(store: io::Result<Store>, name: &str, what: &'static str) -> Self {
        Self { name: name.to_owned(), what, store: store.map_err(|error| error.to_string()) }
    }

    /// What is stored, if anything. A damaged file is moved aside, and one from a newer release is
    /// left for that release.
    pub fn load<T: DeserializeOwned>(&mut self, newest: u32, version_of: fn(&T) -> u32) -> Result<Option<T>, String> {
        let store = self.store.clone().map_err(|cause| self.unsaved(&cause))?;
        let Some(stored) = store.read(&self.name).map_err(|error| self.close(&error))? else { return Ok(None) };
        if let Ok(document) = Document::from_reader(self.name.clone(), stored) {
            match document.versioned_ron(newest, version_of) {
                Ok(value) => return Ok(Some(value)),
                Err(_) if document.stated_version() > Some(newest) => {
                    return Err(self.close(&"the save is from a newer release"));
                }
                Err(_) => {}
            }
        }
        Err(self.set_aside())
    }

    /// Renames a damaged file out of the way, and returns a message that says so.
    fn set_aside(&mut self) -> String {
        let store = match self.store.clone() {
            Ok(store) => store,
            Err(cause) => return self.unsaved(&cause),
        };
        let (mut aside, mut number) = (format!("{}.damaged", self.name), 1);
        while store.read(&aside).is_ok_and(|taken| taken.is_some()) {
            number += 1;
            aside = format!("{}.damaged{number}", self.name);
        }
        match store.rename(&self.name, &aside) {
            Ok(()) => {
                format!("The save of {} could not be read, so it was set aside as {}", self.what, store.place(&aside))
            }
            Err(error) => self.close(&error),
        }
    }

    pub fn save(&self, text: &str) -> Result<(), String> {
        let store = self.store.as_ref().map_err(|cause| self.unsaved(cause))?;
        store.write(&self.name, text).map_err(|error| self.unsaved(&error))
    }

    fn close(&mut self, cause: &impl ToString) -> String {
        self.store = Err(cause.to_string());
        self.unsaved(cause)
    }

    fn unsaved(&self, cause: &impl ToString) -> String {
        format!("Escort cannot save {}, which will last only until you quit: {}", self.what, cause.to_string())
    }
}
