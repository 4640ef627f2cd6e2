//! Text in a script that the game's font lacks is drawn in one of the system's.

use std::collections::BTreeMap;

use bevy::{prelude::*, text::FontCx, ui::UiSystems};
use bevy_egui::{
    EguiContexts,
    egui::{
        FontData, FontFamily,
        epaint::text::{FontInsert, FontPriority, InsertFontFamily},
    },
};

use crate::rules::Run;

/// The signs that the game's font has beyond Latin Extended-A.
const SIGNS: &str = "‘’“”–—…∞←↑→↓✓";

pub(super) fn plugin(app: &mut App) {
    // A web page cannot use the system's fonts, so egui's font, which has Greek and Cyrillic, is added as a fallback.
    let spare = app
        .world_mut()
        .resource_mut::<Assets<Font>>()
        .add(Font::from_bytes(epaint_default_fonts::UBUNTU_LIGHT.to_vec()));
    app.insert_resource(Fallbacks { _spare: spare, families: BTreeMap::new() })
        .add_systems(PostUpdate, choose.before(UiSystems::Prepare).after(super::FrameSystems::Show));
}

#[derive(Resource)]
struct Fallbacks {
    _spare: Handle<Font>,
    /// For each symbol that has been looked for, the font family that was found.
    families: BTreeMap<char, Option<String>>,
}

/// The first family by name that has every one of these symbols, and its font.
fn family_with(fonts: &mut FontCx, symbols: &[char]) -> Option<(String, FontData)> {
    let mut names: Vec<_> = fonts.collection.family_names().map(str::to_owned).collect();
    names.sort_by_key(|name| (name.contains("Mono"), name.starts_with("asset_id"), name.clone()));
    names.into_iter().find_map(|name| {
        let family = fonts.collection.family_by_name(&name)?;
        let (font, file) = family.default_font().and_then(|font| Some((font, font.load(None)?)))?;
        let known = font.charmap_index().charmap(file.data())?;
        let has_all = symbols.iter().all(|&symbol| known.map(symbol).is_some_and(|glyph| glyph != 0));
        has_all.then(|| (name, FontData { index: font.index(), ..FontData::from_owned(file.data().to_vec()) }))
    })
}

fn choose(
    mut texts: Query<(&Text, &mut TextFont), Changed<Text>>,
    (mut found, mut fonts, mut panels): (ResMut<Fallbacks>, ResMut<FontCx>, EguiContexts),
    run: Option<Res<Run>>,
) {
    let Ok(panels) = panels.ctx_mut() else { return };
    let mut font_for = |text: &str| {
        let foreign: Vec<_> =
            text.chars().filter(|&symbol| symbol > '\u{17f}' && !SIGNS.contains(symbol)).take(100).collect();
        if foreign.iter().any(|symbol| !found.families.contains_key(symbol)) {
            let family = family_with(&mut fonts, &foreign).map(|(name, font)| {
                let use_ = InsertFontFamily { family: FontFamily::Proportional, priority: FontPriority::Lowest };
                panels.add_font(FontInsert::new(&name, font, vec![use_]));
                name
            });
            found.families.extend(foreign.iter().map(|&symbol| (symbol, family.clone())));
        }
        Some(FontSource::Family(found.families.get(foreign.iter().max()?)?.as_deref()?.into()))
    };
    for (text, font) in &mut texts {
        font.map_unchanged(|font| &mut font.font).set_if_neq(font_for(text).unwrap_or_default());
    }
    // Load fonts for the level's texts too, since the editor's panels show them. The editor's draft is the run's level.
    for level in run.iter().filter(|run| run.is_planning()).map(|run| &run.level) {
        for text in [&level.name, &level.hint, &level.idea] {
            font_for(text);
        }
    }
}
