//! Text in a script that the game's font lacks is drawn in one of the system's.

use std::collections::BTreeMap;

use bevy::{prelude::*, ui::UiSystems};
use bevy_egui::{
    EguiContexts,
    egui::{
        FontData, FontFamily,
        epaint::text::{FontInsert, FontPriority, InsertFontFamily},
    },
};

use crate::{platform, rules::Run};

/// Beyond Latin Extended-A, the game's font has these.
const SIGNS: &str = "‘’“”–—…∞←↑→↓✓";

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, choose.before(UiSystems::Prepare).after(super::Stage::Show));
}

/// For each symbol that has been looked for, the font that was found.
#[derive(Default)]
struct Found(BTreeMap<char, Option<Handle<Font>>>);

fn choose(
    mut texts: Query<(&Text, &mut TextFont), Changed<Text>>,
    (mut found, mut fonts, mut panels): (Local<Found>, ResMut<Assets<Font>>, EguiContexts),
    run: Option<Res<Run>>,
) {
    let Ok(panels) = panels.ctx_mut() else { return };
    let mut font_for = |text: &str| {
        let foreign: Vec<_> =
            text.chars().filter(|&symbol| symbol > '\u{17f}' && !SIGNS.contains(symbol)).take(100).collect();
        if foreign.iter().any(|symbol| !found.0.contains_key(symbol)) {
            let font = platform::font_for(&foreign).map(|file| {
                // Its length is enough to tell one font from another, and to load each once.
                let id = bevy::asset::uuid::Uuid::from_u128(file.len() as u128);
                if !fonts.contains(id) {
                    let families =
                        vec![InsertFontFamily { family: FontFamily::Proportional, priority: FontPriority::Lowest }];
                    panels.add_font(FontInsert::new(&id.to_string(), FontData::from_owned(file.clone()), families));
                    let _ = fonts.insert(id, Font::from_bytes(file));
                }
                Handle::from(id)
            });
            found.0.extend(foreign.iter().map(|&symbol| (symbol, font.clone())));
        }
        found.0.get(foreign.iter().max()?)?.clone()
    };
    for (text, font) in &mut texts {
        font.map_unchanged(|font| &mut font.font).set_if_neq(font_for(text).unwrap_or_default().into());
    }
    // The editor's panels show these, and it keeps its draft as the run.
    for level in run.iter().filter(|run| run.is_planning()).map(|run| &run.level) {
        for text in [&level.name, &level.hint, &level.idea] {
            font_for(text);
        }
    }
}
