//! Cut, copy and paste. A copy is a small level's text, so it goes between editors and into a text file.

use bevy_egui::egui::{Button, Key, Modifiers, Ui};

use super::{
    Draft, area,
    file_bar::is_press,
    tools::{Tool, Toolbox},
};
use crate::{
    level::{Level, Source},
    nav::Cell,
};

const MARK: &str = "// A part of an Escort level\n";

/// The copy that pasted text holds, if it is one.
pub(super) fn clip_in(source: &Source) -> Option<Level> {
    let is_marked = source.file().is_none() && source.document().ok()?.0.text.starts_with(MARK.trim_end());
    is_marked.then(|| source.read_draft().ok())?
}

impl Toolbox {
    /// Pastes a copy at a cell or, with none, over the selected area.
    pub fn paste(&mut self, draft: &mut Draft, clip: Level, at: Option<Cell>) {
        draft.settle();
        let at = at.or(self.area.map(|area| area.low)).unwrap_or_default();
        (self.tool, self.area) = (Tool::Area, Some(area::paste(draft.edit(), clip, at)));
    }
}

pub(super) fn buttons(ui: &mut Ui, draft: &mut Draft, toolbox: &mut Toolbox) {
    let (area, is_typing) = (toolbox.area, ui.ctx().egui_wants_keyboard_input());
    let chosen = |ui: &mut Ui, name: &str, key: Option<Key>| {
        let is_pressed = |key| {
            !is_typing && ui.input(|input| input.events.iter().any(|event| is_press(event, Modifiers::COMMAND, key)))
        };
        let by_key = key.is_some_and(is_pressed);
        area.filter(|_| ui.add_enabled(area.is_some(), Button::new(name)).clicked() || by_key)
    };
    let [cut, copied] = [("Cut", Key::X), ("Copy", Key::C)].map(|(name, key)| chosen(ui, name, Some(key)));
    if let Some(area) = cut.or(copied) {
        let clip = area::copy(area, draft.level());
        ui.ctx().copy_text(format!("{MARK}{}", clip.to_ron()));
        // The editor keeps its own copy, so that the Paste button works even where there is no clipboard.
        toolbox.clip = Some(clip);
    }
    if let Some(area) = cut {
        area::clear(area, draft.edit());
    }
    if chosen(ui, "Paste", None).is_some()
        && let Some(clip) = toolbox.clip.clone()
    {
        toolbox.paste(draft, clip, None);
    }
    for (name, is_sideways) in [("Mirror", true), ("Flip", false)] {
        if let Some(area) = chosen(ui, name, None) {
            area::flip(area, draft.edit(), is_sideways);
        }
    }
    if let Some(area) = chosen(ui, "Crop to it", None) {
        draft.reframe(area);
        toolbox.area = None;
    }
}
