//! The map that the overlays show: as the selected agent's kind sees it.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::inspector::Selected;
use crate::{
    nav::Kind,
    plugin::{NavGrid, NavMap},
    rules::{Board, Run},
};

#[derive(SystemParam)]
pub(super) struct Subject<'w, 's> {
    map: Res<'w, NavMap>,
    board: Res<'w, Board>,
    run: Res<'w, Run>,
    selected: Query<'w, 's, &'static Kind, With<Selected>>,
    shown: Local<'s, Option<Kind>>,
}

impl Subject<'_, '_> {
    pub fn map(&self) -> Option<&NavGrid> {
        self.selected.single().ok().and_then(|kind| self.map.get(self.board.tilemap, kind)).or(self.map.single().ok())
    }

    /// Whether the map or the kind has changed since the last call.
    pub fn has_changed(&mut self) -> bool {
        let kind = self.selected.single().ok().cloned();
        std::mem::replace(&mut *self.shown, kind) != *self.shown || self.board.is_changed()
    }

    /// A line that names the kind, on a level that has any.
    pub fn note(&self) -> String {
        let kinds = &self.run.level.kinds;
        let named = kinds.iter().find(|(_, entry)| self.selected.single().is_ok_and(|kind| *kind == entry.kind()));
        match named {
            Some((name, entry)) if entry.size > 1 => {
                format!("\nFor a {name}, by its top left cell. N is the next agent.")
            }
            Some((name, _)) => format!("\nFor a {name}. N is the next agent."),
            None if kinds.is_empty() => String::new(),
            None => "\nFor the plain kind. N is the next agent.".to_owned(),
        }
    }
}
