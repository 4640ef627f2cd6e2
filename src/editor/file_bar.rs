//! The bar along the top: saving, opening, sharing, testing and leaving.

use std::{path::PathBuf, sync::Arc, task::Poll};

use bevy::{ecs::system::SystemParam, prelude::*, window::WindowCloseRequested};
use bevy_egui::egui::{self, Key, Modifiers};

use super::{
    Draft, advice,
    autosave::Autosave,
    clipboard::clip_in,
    import::Import,
    mirror::enter_with,
    questions::{Asking, Departure, Question},
    tools::Toolbox,
};
use crate::{
    level::{Form, Source},
    platform::{DraftFile, FileDialog, TRANSFERS},
    rules::Stamped,
    session::{Mode, Session},
    view::{Action, Menu, Notice, Offer, Pointer, Screen, Viewport, share},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Asking>().add_observer(take_offer).add_systems(Update, close_window);
}

/// Quits when the window is closed, but first asks if a draft has unsaved changes, even during a play-test.
fn close_window(
    mut commands: Commands,
    mut requests: MessageReader<WindowCloseRequested>,
    draft: Option<Res<Draft>>,
    mut asking: ResMut<Asking>,
) {
    if requests.read().count() == 0 {
        return;
    }
    if draft.is_some_and(|draft| draft.has_unsaved_changes()) {
        asking.0 = Some(Question::Discard(Departure::Quit));
        commands.trigger(Action::Go(Screen::Editor, Menu::None));
    } else {
        commands.trigger(Action::Quit);
    }
}

fn take_offer(
    offer: On<Offer>,
    mut file_bar: FileBar,
    (draft, mut toolbox): (Option<ResMut<Draft>>, ResMut<Toolbox>),
    (screen, pointer): (Res<State<Screen>>, Res<Pointer>),
) {
    match (draft.filter(|_| *screen == Screen::Editor), clip_in(&offer.source)) {
        (Some(mut draft), Some(clip)) => toolbox.paste(&mut draft, clip, pointer.cell()),
        (Some(mut draft), None) => file_bar.open(&mut draft, Some(&offer.source)),
        (None, _) if *screen != Screen::Lab && file_bar.import(&offer.source) => {
            file_bar.commands.trigger(Action::Go(Screen::Editor, Menu::None));
        }
        (None, _) if *screen != Screen::Lab && offer.source.is_half_made() => {
            if let Ok(draft) = Draft::open(Some(&offer.source)) {
                file_bar.commands.queue(|world: &mut World| enter_with(world, Departure::Open(Box::new(draft))));
                file_bar
                    .commands
                    .trigger(Notice::plain("This level cannot be played yet. Its problems are listed below."));
            }
        }
        (None, _) => {}
    }
}

#[derive(SystemParam)]
pub(super) struct FileBar<'w, 's> {
    commands: Commands<'w, 's>,
    pub asking: ResMut<'w, Asking>,
    pub autosave: ResMut<'w, Autosave>,
}

impl FileBar<'_, '_> {
    pub fn show(&mut self, ui: &mut egui::Ui, draft: &mut Draft) {
        let is_free = self.asking.is_idle() && !ui.ctx().egui_wants_keyboard_input();
        let command_shift = Modifiers::COMMAND | Modifiers::SHIFT;
        let key = |ui: &egui::Ui, modifiers: Modifiers, key| {
            (is_free || key == Key::S)
                && ui.input(|input| input.events.iter().any(|event| is_press(event, modifiers, key)))
        };
        ui.horizontal(|ui| {
            let chosen = |ui: &mut egui::Ui, name: &str, modifiers, shortcut| {
                let keys = ui.ctx().format_shortcut(&egui::KeyboardShortcut::new(modifiers, shortcut));
                ui.button(name).on_hover_text(keys).clicked() || key(ui, modifiers, shortcut)
            };
            if chosen(ui, "New", Modifiers::COMMAND, Key::N) {
                self.open(draft, None);
            }
            if let Some(transfers) = TRANSFERS {
                let keys = ui.ctx().format_shortcut(&egui::KeyboardShortcut::new(Modifiers::COMMAND, Key::O));
                let egui::Rect { min, max } = ui.button("Open").on_hover_text(keys).rect * ui.ctx().pixels_per_point();
                if self.asking.is_idle() {
                    let keys: &[&str] = if is_free { &["Control+o"] } else { &[] };
                    (transfers.offer_picker)(Rect::new(min.x, min.y, max.x, max.y), keys);
                }
            } else if chosen(ui, "Open", Modifiers::COMMAND, Key::O) {
                self.asking.0 =
                    Some(Question::File { dialog: FileDialog::at(&draft.suggested, false), is_saving: false });
            }
            if chosen(ui, if TRANSFERS.is_some() { "Download" } else { "Save" }, Modifiers::COMMAND, Key::S) {
                self.save_or_ask_where(draft, draft.home.clone());
            }
            if TRANSFERS.is_none() && chosen(ui, "Save as", command_shift, Key::S) {
                self.save_or_ask_where(draft, None);
            }
            if ui.button("Share").on_hover_text("Copy a link that holds this level").clicked()
                && self.is_playable(draft)
            {
                let level = draft.level().clone();
                self.commands.queue(move |world: &mut World| share(world, &level, None));
            }
            ui.separator();
            if chosen(ui, "Undo", Modifiers::COMMAND, Key::Z) {
                draft.undo();
            }
            if chosen(ui, "Redo", Modifiers::COMMAND, Key::Y) || key(ui, command_shift, Key::Z) {
                draft.redo();
            }
            ui.separator();
            if chosen(ui, "Play-test (E)", Modifiers::NONE, Key::E) && self.is_playable(draft) {
                self.test(draft, None);
            }
            if ui.button("Drafts").on_hover_text("Unsaved work on other levels").clicked() {
                self.asking.0 = Some(Question::Drafts(self.autosave.others().collect()));
            }
            if ui.button("Leave").clicked() {
                self.depart(draft, Departure::Title);
            }
            ui.separator();
            let homeless = if self.autosave.holds(draft) { "Kept as a draft" } else { "No file yet" };
            let name = draft.home.as_ref().map_or(homeless.to_owned(), |home| home.path.display().to_string());
            let words =
                if draft.has_unsaved_changes() && draft.home.is_some() { format!("Unsaved: {name}") } else { name };
            ui.add(egui::Label::new(words).truncate());
        });
        if let Some(Question::File { dialog, is_saving }) = &mut self.asking.0 {
            if let (Poll::Ready(path), is_saving) = (dialog.show(ui.ctx()), *is_saving) {
                self.asking.0 = None;
                match path {
                    Some(path) if is_saving => self.save_as(draft, path),
                    Some(path) => self.open(draft, Some(&Source::new(path))),
                    None => {}
                }
            }
        } else if let Some(question) = self.asking.0.take() {
            let dialog = egui::Modal::new("question".into()).show(ui.ctx(), |ui| self.ask(ui, draft, question));
            if dialog.should_close() {
                self.asking.0 = None;
            }
        }
    }

    pub fn save_or_ask_where(&mut self, draft: &mut Draft, home: Option<DraftFile>) {
        match (home, TRANSFERS) {
            (Some(home), _) => self.save_if_safe(draft, home),
            // A page is not told whether a download was cancelled, so the draft stays.
            (None, Some(transfers)) => (transfers.download)(&draft.file_name(), &draft.bytes()),
            (None, None) => {
                let named = draft.suggested.with_file_name(draft.file_name());
                let dialog = FileDialog::at(if draft.home.is_some() { &draft.suggested } else { &named }, true);
                self.asking.0 = Some(Question::File { dialog, is_saving: true });
            }
        }
    }

    fn save_as(&mut self, draft: &mut Draft, path: PathBuf) {
        if Form::of(&path).is_ok_and(|form| form == Form::Ron) {
            // The dialog has asked about replacing a file of this name.
            self.save(draft, DraftFile::new(path, None));
        } else {
            self.save_if_safe(draft, DraftFile::new(path.with_added_extension("ron"), None));
        }
    }

    fn save_if_safe(&mut self, draft: &mut Draft, home: DraftFile) {
        if home.has_changed() { self.asking.0 = Some(Question::Overwrite(home)) } else { self.save(draft, home) }
    }

    pub fn save(&mut self, draft: &mut Draft, home: DraftFile) {
        let place = home.path.display().to_string();
        self.commands.trigger(match draft.save(home.path) {
            Ok(()) => Notice::plain(format!("Saved {place}")),
            Err(error) => Notice::bad(format!("{place} could not be saved: {error}")),
        });
    }

    /// Opens the import dialog, or reports an error, if the source is a map of layers. Returns whether it is one.
    fn import(&mut self, source: &Source) -> bool {
        match Import::of(source) {
            Some(Ok(import)) => self.asking.0 = Some(Question::Import(Box::new(import))),
            Some(Err(report)) => self.commands.trigger(Notice::of(&report)),
            None => return false,
        }
        true
    }

    pub fn open(&mut self, draft: &mut Draft, source: Option<&Source>) {
        if source.is_some_and(|source| self.import(source)) {
            return;
        }
        match Draft::open(source) {
            Ok(opened) => self.depart(draft, Departure::Open(Box::new(opened))),
            Err(report) => self.commands.trigger(Notice::of(&report)),
        }
    }

    pub fn depart(&mut self, draft: &mut Draft, departure: Departure) {
        if draft.has_unsaved_changes() {
            self.asking.0 = Some(Question::Discard(departure));
        } else {
            self.go(draft, departure);
        }
    }

    pub fn go(&mut self, draft: &mut Draft, departure: Departure) {
        self.autosave.discard();
        match departure {
            Departure::Resume(stored) => {
                self.go(draft, Departure::Open(Box::new(stored.draft)));
                self.autosave.take_up(stored.file, draft);
            }
            Departure::Open(opened) => {
                self.autosave.has_looked = opened.is_blank();
                *draft = *opened;
                self.commands.queue(|world: &mut World| {
                    world.resource_mut::<Viewport>().fits = true;
                    world.resource_mut::<Session>().shelved.clear();
                    world.resource_mut::<Toolbox>().deselect();
                });
            }
            Departure::Title => {
                self.commands.remove_resource::<Draft>();
                self.commands.trigger(Action::Go(Screen::Title, Menu::Main));
            }
            Departure::Quit => self.commands.trigger(Action::Quit),
        }
    }

    /// Whether the draft can be played. If not, shows the first error.
    fn is_playable(&mut self, draft: &Draft) -> bool {
        let errors = draft.level().errors();
        if let Some(problem) = errors.first() {
            self.commands.trigger(Notice::bad(format!("It cannot be played yet: {}", advice::fault(problem))));
        }
        errors.is_empty()
    }

    /// Play-tests the draft with `plan` or, with none, with the plan of the last test.
    pub fn test(&mut self, draft: &Draft, plan: Option<Vec<Stamped>>) {
        // A saved draft is played from its file, so that changes made by hand reload.
        let home = draft.home.as_ref().filter(|home| !draft.has_unsaved_changes() && home.path.exists());
        let (source, level) = (home.map(|home| Source::new(&home.path)), Arc::new(draft.level().clone()));
        self.commands.queue(|world: &mut World| {
            let plan = plan.unwrap_or_else(|| world.resource::<Session>().shelved.clone());
            crate::view::play(world, source, Mode::Testing, level, plan);
        });
    }
}

pub(super) fn is_press(event: &egui::Event, wanted: Modifiers, wanted_key: Key) -> bool {
    matches!(event, egui::Event::Key { key, pressed: true, modifiers, .. } if *key == wanted_key && modifiers.matches_exact(wanted))
}
