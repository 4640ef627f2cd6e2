//! The file dialog. It is drawn here, so it needs nothing of the desktop.

use std::path::{Path, PathBuf};

use bevy_egui::egui::{self, Ui};

use crate::level::Form;

pub(super) struct FileDialog {
    folder: PathBuf,
    /// Each with whether it is a file. Folders come first.
    entries: Vec<(bool, String)>,
    name: String,
}

impl FileDialog {
    /// In the folder of `path`, with its name typed in if `is_offered`.
    pub fn at(path: &Path, is_offered: bool) -> Self {
        let path = std::path::absolute(path).unwrap_or_default();
        let name = path.file_name().filter(|_| is_offered).unwrap_or_default().to_string_lossy().into_owned();
        Self { name, ..Self::inside(path.parent().unwrap_or(&path).to_owned()) }
    }

    fn inside(folder: PathBuf) -> Self {
        let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let shown = paths.filter(|path| path.is_dir() || Form::of(path).is_ok());
        let mut entries: Vec<_> =
            shown.filter_map(|path| Some((!path.is_dir(), path.file_name()?.to_str()?.to_owned()))).collect();
        entries.retain(|entry| !entry.1.starts_with('.'));
        entries.sort_by_cached_key(|entry| (entry.0, entry.1.to_lowercase()));
        entries.splice(..0, folder.parent().map(|_| (false, "..".to_owned())));
        Self { folder, entries, name: String::new() }
    }

    pub fn typed(&self) -> &str {
        self.name.trim()
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(self.typed())
    }

    /// Returns whether a file has been chosen, by Enter or a double click.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        ui.weak(self.folder.display().to_string());
        let (mut is_chosen, mut entered) = (ui.input(|input| input.key_pressed(egui::Key::Enter)), None);
        let list = egui::ScrollArea::vertical()
            .max_height(240.0)
            .min_scrolled_height(240.0)
            .max_width(420.0)
            .auto_shrink(false);
        list.show_rows(ui, ui.spacing().interact_size.y, self.entries.len(), |ui, rows| {
            for (is_file, name) in &self.entries[rows] {
                let row =
                    ui.selectable_label(*name == self.name, if *is_file { name.clone() } else { format!("{name}/") });
                if row.clicked() && *is_file {
                    self.name.clone_from(name);
                    is_chosen |= row.double_clicked();
                } else if row.clicked() {
                    entered = Some(self.folder.join(name));
                }
            }
        });
        ui.add(egui::TextEdit::singleline(&mut self.name).desired_width(420.0)).request_focus();
        let kept = if entered.is_some() { self.name.clone() } else { String::new() };
        if let Some(folder) = entered.or_else(|| Some(self.path()).filter(|path| is_chosen && path.is_dir())) {
            *self = Self { name: kept, ..Self::inside(folder.canonicalize().unwrap_or(folder)) };
            return false;
        }
        is_chosen
    }
}
