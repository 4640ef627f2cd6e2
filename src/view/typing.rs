//! The clipboard and the on-screen keyboard, for the panels' text fields.

use bevy::prelude::*;
use bevy_egui::{EguiContext, EguiOutput, egui, input::EguiInputEvent};

use super::Shortcuts;
use crate::platform::{self, Incoming};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (send_cut_and_copy, serve_panels)).add_observer(type_text);
}

fn send_cut_and_copy(
    shortcuts: Res<Shortcuts>,
    mut panels: Single<(Entity, &mut EguiContext)>,
    mut events: MessageWriter<EguiInputEvent>,
) {
    for (key, event) in [(KeyCode::KeyC, egui::Event::Copy), (KeyCode::KeyX, egui::Event::Cut)] {
        if shortcuts.has_with_control(key) && panels.1.get_mut().text_edit_focused() {
            events.write(EguiInputEvent { context: panels.0, event });
        }
    }
}

fn serve_panels(mut commands: Commands, mut panels: Single<(&mut EguiContext, &mut EguiOutput)>) {
    platform::want_keyboard(panels.0.get_mut().text_edit_focused());
    for command in panels.1.platform_output.commands.drain(..) {
        if let egui::OutputCommand::CopyText(text) = command {
            // A failure is ignored, since a text field has nowhere to report that there is no clipboard.
            commands.queue(move |world: &mut World| _ = platform::copy(world, &text));
        }
    }
}

fn type_text(
    incoming: On<Incoming>,
    panels: Single<Entity, With<EguiContext>>,
    mut events: MessageWriter<EguiInputEvent>,
) {
    let Incoming::Typed(text) = &*incoming else { return };
    let tap = |key| {
        [true, false]
            .map(|pressed| egui::Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: default() })
            .to_vec()
    };
    let keystrokes = text.chars().flat_map(|symbol| match symbol {
        '\u{8}' => tap(egui::Key::Backspace),
        '\n' => tap(egui::Key::Enter),
        _ => vec![egui::Event::Text(symbol.into())],
    });
    events.write_batch(keystrokes.map(|event| EguiInputEvent { context: *panels, event }));
}
