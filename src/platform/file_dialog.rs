//! The desktop's file dialog, drawn with egui so that it needs nothing of the system.

use std::{
    path::{Path, PathBuf},
    task::Poll,
};

use bevy_egui::egui;
use egui_file_dialog::DialogState;

pub(crate) struct FileDialog(Box<egui_file_dialog::FileDialog>);

impl FileDialog {
    /// Opens in the folder of `path`, to pick a file or to save under a name that starts as that of `path`.
    pub fn at(path: &Path, is_saving: bool) -> Self {
        let path = std::path::absolute(path).unwrap_or_default();
        let mut dialog = egui_file_dialog::FileDialog::new()
            .initial_directory(path.parent().unwrap_or(&path).to_owned())
            .default_file_name(&path.file_name().unwrap_or_default().to_string_lossy())
            .canonicalize_paths(false)
            .anchor(egui::Align2::CENTER_CENTER, egui::Vec2::ZERO);
        if is_saving {
            dialog.save_file();
        } else {
            dialog.pick_file();
        }
        Self(Box::new(dialog))
    }

    /// Draws the dialog. Once it has closed, returns `Ready` with the path, if one was chosen.
    pub fn show(&mut self, context: &egui::Context) -> Poll<Option<PathBuf>> {
        if *self.0.update(context).state() == DialogState::Open {
            Poll::Pending
        } else {
            Poll::Ready(self.0.take_picked())
        }
    }
}
