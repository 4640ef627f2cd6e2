//! The bar along the top: saving, opening, sharing, testing and leaving, and the questions that they ask.

use std::{path::PathBuf, sync::Arc};

use bevy::{ecs::system::SystemParam, prelude::*, window::WindowCloseRequested};
use bevy_egui::egui::{self, Key, Modifiers};

use super::{Draft, autosave::Autosave, file::Home};
use crate::{
    level::Source,
    platform::TRANSFERS,
    rules::Stamped,
    view::{Action, Menu, Mode, Notice, Offer, Screen, Session, Viewport, share},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Asking>().add_observer(take_offer).add_systems(Update, close_window);
}

#[derive(Resource, Default)]
pub(super) struct Asking(Option<Question>);

impl Asking {
    pub fn is_idle(&self) -> bool {
        self.0.is_none()
    }

    pub fn whether_to_open(&mut self, other: Draft) {
        self.0 = Some(Question::Discard(Departure::Open(Box::new(other))));
    }
}

enum Question {
    SaveAs(String),
    Open(String),
    Overwrite(Home),
    Discard(Departure),
}

/// Something that puts an end to the draft.
enum Departure {
    Open(Box<Draft>),
    Title,
    Quit,
}

/// Closing the window quits, unless that would lose a draft, which may be out on a test.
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

fn take_offer(offer: On<Offer>, mut file_bar: FileBar, draft: Option<ResMut<Draft>>, screen: Res<State<Screen>>) {
    if let Some(mut draft) = draft.filter(|_| *screen == Screen::Editor) {
        file_bar.open(&mut draft, Some(&offer.source));
    }
}

#[derive(SystemParam)]
pub(super) struct FileBar<'w, 's> {
    commands: Commands<'w, 's>,
    asking: ResMut<'w, Asking>,
    autosave: ResMut<'w, Autosave>,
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
            if chosen(ui, "Open", Modifiers::COMMAND, Key::O) {
                match TRANSFERS {
                    Some(transfers) => (transfers.pick)(),
                    None => self.asking.0 = Some(Question::Open(String::new())),
                }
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
                self.commands.trigger(share(&draft.level, None));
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
            if ui.button("Leave").clicked() {
                self.depart(draft, Departure::Title);
            }
            ui.separator();
            let homeless = if self.autosave.holds(draft) { "Kept as a draft" } else { "No file yet" };
            let name = draft.home.as_ref().map_or(homeless.to_owned(), |home| home.path.display().to_string());
            ui.label(if draft.has_unsaved_changes() { name + " (unsaved changes)" } else { name });
        });
        if let Some(question) = self.asking.0.take() {
            let dialog = egui::Modal::new("question".into()).show(ui.ctx(), |ui| self.ask(ui, draft, question));
            if dialog.should_close() {
                self.asking.0 = None;
            }
        }
    }

    fn ask(&mut self, ui: &mut egui::Ui, draft: &mut Draft, mut question: Question) {
        let (words, yes) = match &question {
            Question::SaveAs(_) => ("Save the level as:".to_owned(), "Save"),
            Question::Open(_) => ("Open a file, or a built-in level by its name:".to_owned(), "Open"),
            Question::Overwrite(home) => (
                format!("{} has changed on disk, or is another level.", home.path.display()),
                "Replace it, and keep a copy",
            ),
            Question::Discard(_) => (format!("{:.60} has unsaved changes.", draft.level.name), "Discard them"),
        };
        ui.label(words);
        let mut entered = false;
        if let Question::SaveAs(path) | Question::Open(path) = &mut question {
            entered = ui.input(|input| input.key_pressed(Key::Enter));
            ui.add(egui::TextEdit::singleline(path).desired_width(420.0)).request_focus();
        }
        let buttons = |ui: &mut egui::Ui| {
            let save_first = matches!(question, Question::Discard(_)) && ui.button("Save first").clicked();
            let is_leaving = matches!(question, Question::Discard(Departure::Title | Departure::Quit));
            let shelved = is_leaving && self.autosave.holds(draft) && ui.button("Keep for later").clicked();
            (save_first, shelved, ui.button(yes).clicked() || entered, ui.button("Cancel").clicked())
        };
        let (save_first, shelved, agreed, cancelled) = ui.horizontal(buttons).inner;
        match question {
            Question::Discard(departure) if save_first => {
                self.save_or_ask_where(draft, draft.home.clone());
                if !draft.has_unsaved_changes() {
                    self.go(draft, departure);
                }
            }
            Question::Discard(departure) if shelved => {
                self.autosave.shelve();
                self.go(draft, departure);
            }
            Question::SaveAs(path) if agreed => {
                let path = PathBuf::from(path.trim());
                let is_ron = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"));
                let path = if is_ron { path } else { path.with_added_extension("ron") };
                self.save_if_safe(
                    draft,
                    draft.home.clone().filter(|home| home.path == path).unwrap_or(Home::new(path, None)),
                );
            }
            Question::Open(path) if agreed => self.open(draft, Some(&Source::new(path.trim()))),
            Question::Overwrite(home) if agreed => self.save(draft, home),
            Question::Discard(departure) if agreed => self.go(draft, departure),
            _ => self.asking.0 = (!cancelled).then_some(question),
        }
    }

    fn save_or_ask_where(&mut self, draft: &mut Draft, home: Option<Home>) {
        match (home, TRANSFERS) {
            (Some(home), _) => self.save_if_safe(draft, home),
            (None, Some(transfers)) => {
                (transfers.download)(&draft.suggested.to_string_lossy(), &draft.level.to_ron());
                draft.mark_saved();
            }
            (None, None) => self.asking.0 = Some(Question::SaveAs(draft.suggested.display().to_string())),
        }
    }

    fn save_if_safe(&mut self, draft: &mut Draft, home: Home) {
        if home.has_changed() { self.asking.0 = Some(Question::Overwrite(home)) } else { self.save(draft, home) }
    }

    fn save(&mut self, draft: &mut Draft, home: Home) {
        let failed = |error| Notice::bad(format!("{} could not be saved: {error}", home.path.display()));
        self.commands.trigger(draft.save(home.clone()).map_or_else(failed, Notice::plain));
    }

    fn open(&mut self, draft: &mut Draft, source: Option<&Source>) {
        match Draft::open(source) {
            Ok(opened) => self.depart(draft, Departure::Open(Box::new(opened))),
            Err(report) => self.commands.trigger(Notice::of(&report)),
        }
    }

    fn depart(&mut self, draft: &mut Draft, departure: Departure) {
        if draft.has_unsaved_changes() {
            self.asking.0 = Some(Question::Discard(departure));
        } else {
            self.go(draft, departure);
        }
    }

    fn go(&mut self, draft: &mut Draft, departure: Departure) {
        self.autosave.discard();
        match departure {
            Departure::Open(opened) => {
                *draft = *opened;
                self.commands.queue(|world: &mut World| {
                    world.resource_mut::<Viewport>().fits = true;
                    world.resource_mut::<Session>().shelved.clear();
                });
            }
            Departure::Title => {
                self.commands.remove_resource::<Draft>();
                self.commands.trigger(Action::Go(Screen::Title, Menu::Main));
            }
            Departure::Quit => self.commands.trigger(Action::Quit),
        }
    }

    /// Says why not, if it is not.
    fn is_playable(&mut self, draft: &Draft) -> bool {
        let errors = draft.level.errors();
        if let Some(problem) = errors.first() {
            self.commands.trigger(Notice::bad(format!("It cannot be played yet: {}", problem.message.text)));
        }
        errors.is_empty()
    }

    /// With no plan given, the last test's is taken up.
    pub fn test(&mut self, draft: &Draft, plan: Option<Vec<Stamped>>) {
        // A saved draft is played from its file, so that changes made by hand reload.
        let home = draft.home.as_ref().filter(|home| !draft.has_unsaved_changes() && home.path.exists());
        let (source, level) = (home.map(|home| Source::new(&home.path)), Arc::new(draft.level.clone()));
        self.commands.queue(|world: &mut World| {
            let plan = plan.unwrap_or_else(|| world.resource::<Session>().shelved.clone());
            Session::open(world, source, Mode::Testing, level, plan);
        });
    }
}

fn is_press(event: &egui::Event, wanted: Modifiers, wanted_key: Key) -> bool {
    matches!(event, egui::Event::Key { key, pressed: true, modifiers, .. } if *key == wanted_key && modifiers.matches_exact(wanted))
}
