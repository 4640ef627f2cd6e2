//! The list of stored drafts, with those that cannot be read.

use bevy_egui::egui::{self, Ui};

use super::{
    Draft,
    autosave::{StoredDraft, Unreadable},
    file_bar::FileBar,
    miniature,
    questions::{Departure, Question},
};
use crate::{platform::TRANSFERS, view::palette};

const WIDTH: f32 = 640.0;

impl FileBar<'_, '_> {
    pub(super) fn list_drafts(&mut self, ui: &mut Ui, draft: &mut Draft, question: Question) {
        let Question::Drafts(mut drafts) = question else { return };
        ui.set_width(WIDTH);
        ui.label(if drafts.is_empty() {
            "There is no unsaved work on any other level."
        } else {
            "Unsaved work, newest first"
        });
        let (mut opened, mut discarded) = (None, None);
        egui::ScrollArea::vertical().max_height(260.0).min_scrolled_height(260.0).show(ui, |ui| {
            for (index, stored) in drafts.iter().enumerate() {
                ui.separator();
                ui.horizontal(|ui| {
                    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                        ui.menu_button("Discard", |ui| {
                            discarded = discarded.or(ui.button("Discard for good").clicked().then_some(index));
                        });
                        match stored {
                            Ok(stored) => opened = opened.or(readable_row(ui, stored).then_some(index)),
                            Err(unreadable) => unreadable_row(ui, unreadable),
                        }
                    });
                });
                if let Err(unreadable) = stored {
                    ui.label(format!("{:.200}", unreadable.cause.to_string().lines().next().unwrap_or_default()));
                    ui.label(format!("It is kept as {}", unreadable.place));
                }
            }
        });
        if let Some(Ok(stored)) = opened.map(|index| drafts.swap_remove(index)) {
            return self.depart(draft, Departure::Resume(Box::new(stored)));
        }
        if let Some(stored) = discarded.map(|index| drafts.remove(index)) {
            self.autosave.remove(&stored.map_or_else(|unreadable| unreadable.file, |stored| stored.file));
        }
        ui.separator();
        self.asking.0 = (!ui.button("Close").clicked()).then_some(Question::Drafts(drafts));
    }
}

/// Fills the row from the right, and returns whether the draft is to be opened.
fn readable_row(ui: &mut Ui, StoredDraft { draft, age, .. }: &StoredDraft) -> bool {
    let is_chosen = ui.button("Open").clicked();
    ui.weak(age);
    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
        miniature::show(ui, egui::vec2(80.0, 44.0), draft.level(), None);
        caption(ui, draft.level().name.as_str().into(), &draft.suggested);
    });
    is_chosen
}

fn unreadable_row(ui: &mut Ui, Unreadable { text, suggested, .. }: &Unreadable) {
    if let Some(transfers) = TRANSFERS
        && ui.button("Download").clicked()
    {
        (transfers.download)(&suggested.to_string_lossy(), text.as_bytes());
    }
    if ui.button("Copy its text").clicked() {
        ui.ctx().copy_text(text.clone());
    }
    caption(ui, egui::RichText::new("Cannot be read").color(palette::for_egui(palette::CORAL)), suggested);
}

fn caption(ui: &mut Ui, name: egui::RichText, file: &std::path::Path) {
    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        ui.label(name);
        ui.weak(file.file_name().unwrap_or_default().to_string_lossy());
    });
}
