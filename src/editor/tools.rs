//! The pointer on the map.

use bevy::prelude::*;

use super::{
    Draft,
    file_bar::Asking,
    paint,
    things::{self, Handle, Kind},
};
use crate::{
    level::Level,
    nav::{Cell, pieces},
    view::{Canvas, Depth, Pointer, Screen, Stage, palette},
};

pub(super) fn plugin(app: &mut App) {
    let editing = in_state(Screen::Editor).and_then(resource_exists::<Draft>);
    app.init_resource::<Toolbox>()
        .add_systems(
            Update,
            (press_keys, work)
                .chain()
                .in_set(Stage::Act)
                .run_if(editing.clone())
                .run_if(|asking: Res<Asking>| asking.is_idle()),
        )
        .add_systems(PostUpdate, draw_handles.in_set(Stage::Paint).run_if(editing));
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tool {
    Brush,
    Rectangle,
    Fill,
    Select,
    Place(Kind),
}

impl Tool {
    /// The tools that have a key, with their names.
    pub const KEYED: [(Self, KeyCode, &str); 4] = [
        (Self::Brush, KeyCode::KeyB, "Brush (B)"),
        (Self::Rectangle, KeyCode::KeyR, "Rectangle (R)"),
        (Self::Fill, KeyCode::KeyF, "Fill (F)"),
        (Self::Select, KeyCode::KeyV, "Select (V)"),
    ];

    pub fn advice(self) -> &'static str {
        match self {
            Self::Brush | Self::Rectangle | Self::Fill => "Right-click picks up the ground under the pointer.",
            Self::Select => "Click a thing to change it, and drag to move it. Delete removes it.",
            Self::Place(Kind::Patrol) => "Click the camp, then each stop. Esc ends the patrol.",
            Self::Place(Kind::Portal) => "Drag from the way in to the way out.",
            Self::Place(Kind::Event) => "Drag over the area, then choose what happens to it.",
            Self::Place(_) => "Click where it should stand.",
        }
    }
}

#[derive(Resource)]
pub(super) struct Toolbox {
    pub tool: Tool,
    pub symbol: char,
    pub selected: Option<Handle>,
    /// Where the drag in progress began, and where it has got to.
    drag: Option<[Cell; 2]>,
}

impl Default for Toolbox {
    fn default() -> Self {
        Self { tool: Tool::Brush, symbol: '#', selected: None, drag: None }
    }
}

impl Toolbox {
    pub fn press(&mut self, level: &mut Level, cell: Cell) {
        self.drag = Some([cell, cell]);
        match self.tool {
            Tool::Brush => level.map.set(cell, self.symbol),
            Tool::Rectangle => {}
            Tool::Fill => paint::fill(&mut level.map, cell, self.symbol),
            Tool::Select => {
                self.selected = things::handles(level).find(|handle| *handle.1 == cell).map(|handle| handle.0);
            }
            Tool::Place(kind) => self.selected = things::add(level, kind, cell, self.selected),
        }
    }

    pub fn drag_to(&mut self, level: &mut Level, cell: Cell) {
        let Some([_, last]) = &mut self.drag else { return };
        match self.tool {
            Tool::Brush => pieces(last.centre(), cell.centre()).for_each(|(cell, _)| level.map.set(cell, self.symbol)),
            Tool::Rectangle | Tool::Fill => {}
            Tool::Select | Tool::Place(_) => things::handles(level)
                .filter(|handle| Some(handle.0) == self.selected)
                .for_each(|handle| *handle.1 = cell),
        }
        *last = cell;
    }

    pub fn release(&mut self, level: &mut Level) {
        if let Some([from, to]) = self.drag.take().filter(|_| self.tool == Tool::Rectangle) {
            Cell::rectangle(from, to).for_each(|cell| level.map.set(cell, self.symbol));
        }
    }
}

fn press_keys(
    keys: Res<ButtonInput<KeyCode>>,
    pointer: Res<Pointer>,
    mut toolbox: ResMut<Toolbox>,
    mut draft: ResMut<Draft>,
) {
    if !pointer.keys_are_free {
        return;
    }
    if let Some((tool, ..)) = Tool::KEYED.into_iter().find(|keyed| keys.just_pressed(keyed.1)) {
        toolbox.tool = tool;
    }
    if let Some(handle) = toolbox.selected.take_if(|_| keys.any_just_pressed([KeyCode::Delete, KeyCode::Backspace])) {
        things::remove(&mut draft.level, handle);
    }
    if keys.just_pressed(KeyCode::Escape) {
        toolbox.selected = None;
    }
}

fn work(
    buttons: Res<ButtonInput<MouseButton>>,
    pointer: Res<Pointer>,
    mut toolbox: ResMut<Toolbox>,
    mut draft: ResMut<Draft>,
) {
    if let Some(cell) = pointer.cell() {
        if buttons.just_pressed(MouseButton::Right) {
            toolbox.symbol = draft.level.map.get(cell).unwrap_or(toolbox.symbol);
        }
        if pointer.clicked {
            draft.settle();
            toolbox.press(&mut draft.level, cell);
        }
        toolbox.drag_to(&mut draft.level, cell);
    }
    if !pointer.is_down {
        toolbox.release(&mut draft.level);
        // Typing in a field is one change too, and ends when the field is left.
        if pointer.keys_are_free {
            draft.settle();
        }
    }
}

fn draw_handles(mut canvas: ResMut<Canvas>, mut draft: ResMut<Draft>, toolbox: Res<Toolbox>, pointer: Res<Pointer>) {
    let shows_all = matches!(toolbox.tool, Tool::Select | Tool::Place(_));
    for (handle, &mut cell) in things::handles(&mut draft.level) {
        let is_selected =
            toolbox.selected.is_some_and(|selected| (selected.kind, selected.index) == (handle.kind, handle.index));
        if is_selected || shows_all {
            canvas.block(
                Depth::Flat,
                cell.centre(),
                Vec2::ONE,
                palette::NAVY.with_alpha(if is_selected { 0.7 } else { 0.3 }),
            );
            canvas.brackets(Depth::Air, [cell, cell], if is_selected { palette::WHITE } else { palette::NAVY });
        }
    }
    let rectangle = toolbox.drag.filter(|_| toolbox.tool == Tool::Rectangle);
    if let Some([from, to]) = rectangle.or(pointer.cell().map(|cell| [cell; 2])) {
        let area = Rect::from_corners(from.centre(), to.centre()).inflate(0.5);
        canvas.block(Depth::Air, area.center(), area.size(), palette::WHITE.with_alpha(0.25));
        canvas.brackets(Depth::Air, [from, to], palette::WHITE);
    }
}
