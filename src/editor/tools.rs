//! The editor's tools: what the pointer does on the map.

use bevy::prelude::*;

use super::{
    Draft,
    area::{self, minus},
    paint,
    questions::Asking,
    things::{self, Handle, Kind},
};
use crate::{
    level::Level,
    nav::{Area, Cell, pieces},
    view::{Canvas, Depth, FrameSystems, Pointer, Screen, Shortcuts, palette},
};

pub(super) fn plugin(app: &mut App) {
    let editing = in_state(Screen::Editor).and_then(resource_exists::<Draft>);
    app.init_resource::<Toolbox>()
        .add_systems(
            Update,
            (press_keys, work)
                .chain()
                .in_set(FrameSystems::Act)
                .run_if(editing.clone())
                .run_if(|asking: Res<Asking>| asking.is_idle()),
        )
        .add_systems(PostUpdate, draw_handles.in_set(FrameSystems::Paint).run_if(editing));
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tool {
    Brush,
    Rectangle,
    Fill,
    Select,
    Area,
    Place(Kind),
}

impl Tool {
    /// The tools that have a key, with their names.
    pub const KEYED: [(Self, KeyCode, &str); 5] = [
        (Self::Brush, KeyCode::KeyB, "Brush (B)"),
        (Self::Rectangle, KeyCode::KeyR, "Rectangle (R)"),
        (Self::Fill, KeyCode::KeyF, "Fill (F)"),
        (Self::Select, KeyCode::KeyV, "Select (V)"),
        (Self::Area, KeyCode::KeyM, "Area (M)"),
    ];

    pub fn advice(self) -> &'static str {
        match self {
            Self::Brush | Self::Rectangle | Self::Fill => "Right-click picks up the ground under the pointer.",
            Self::Select => "Click a thing to change it, and drag to move it. Delete removes it.",
            Self::Area => "Drag to mark an area, and drag that to move it. Ctrl+X, C and V; Delete clears it.",
            Self::Place(Kind::Patrol) => "Click the camp, then each stop. Esc ends the patrol.",
            Self::Place(Kind::Townsfolk) => "Click each stop. Esc ends their round.",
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
    pub area: Option<Area>,
    /// What was last copied.
    pub clip: Option<Level>,
    /// Where the drag in progress began, and where it has got to.
    drag: Option<[Cell; 2]>,
}

impl Default for Toolbox {
    fn default() -> Self {
        Self { tool: Tool::Brush, symbol: '#', selected: None, area: None, clip: None, drag: None }
    }
}

impl Toolbox {
    /// Lets go of a ground or cells that the level lacks, as it may after an undo or when another level is opened.
    pub fn fit_to(&mut self, level: &Level) {
        if level.legend().get(self.symbol).is_none() {
            self.symbol = Self::default().symbol;
        }
        let last = last_cell(level);
        self.area = self
            .area
            .filter(|area| level.map.get(area.low).is_some())
            .map(|Area { low, high }| Area { low, high: Cell::new(high.x.min(last.x), high.y.min(last.y)) });
    }

    pub fn deselect(&mut self) {
        (self.selected, self.area) = (None, None);
    }

    pub fn press(&mut self, draft: &mut Draft, cell: Cell) {
        draft.settle();
        self.drag = Some([cell, cell]);
        self.area.take_if(|area| self.tool != Tool::Area || !area.contains(cell));
        match self.tool {
            Tool::Brush => draft.edit().map.set(cell, self.symbol),
            Tool::Rectangle | Tool::Area => {}
            Tool::Fill => paint::fill(&mut draft.edit().map, cell, self.symbol),
            Tool::Select => {
                self.selected =
                    things::handles(&mut draft.fields()).find(|handle| *handle.1 == cell).map(|handle| handle.0);
            }
            Tool::Place(kind) => self.selected = things::add(draft.edit(), kind, cell, self.selected),
        }
    }

    pub fn drag_to(&mut self, draft: &mut Draft, cell: Cell) {
        let Some([_, last]) = self.drag.as_mut().filter(|drag| drag[1] != cell) else { return };
        match self.tool {
            Tool::Brush => {
                pieces(last.centre(), cell.centre()).for_each(|(cell, _)| draft.edit().map.set(cell, self.symbol));
            }
            Tool::Rectangle | Tool::Fill | Tool::Area => {}
            Tool::Select | Tool::Place(_) => things::handles(draft.edit())
                .filter(|handle| Some(handle.0) == self.selected)
                .for_each(|handle| *handle.1 = cell),
        }
        *last = cell;
    }

    pub fn release(&mut self, draft: &mut Draft) {
        let outline = self.outline(draft.level());
        match (self.tool, self.drag.take(), self.area.zip(outline)) {
            (Tool::Rectangle, Some([from, to]), _) => {
                Cell::rectangle(from, to).for_each(|cell| draft.edit().map.set(cell, self.symbol));
            }
            (Tool::Area, Some(_), Some((old, new))) if old != new => {
                area::shift(old, draft.edit(), minus(new.low, old.low));
            }
            _ => {}
        }
        self.area = outline.filter(|_| self.tool == Tool::Area);
    }

    /// The rectangle that is marked, or being marked or moved. It never moves off the map, which would lose ground.
    fn outline(&self, level: &Level) -> Option<Area> {
        match (self.tool, self.drag, self.area) {
            (Tool::Area, Some([from, to]), Some(area)) => {
                let (by, room) = (minus(to, from), minus(last_cell(level), area.high));
                Some(area::moved(
                    area,
                    Cell::new(by.x.min(room.x.max(0)).max(-area.low.x), by.y.min(room.y.max(0)).max(-area.low.y)),
                ))
            }
            (Tool::Area | Tool::Rectangle, Some([from, to]), _) => Some(Area::between(from, to)),
            (Tool::Area, None, area) => area,
            _ => None,
        }
    }
}

fn last_cell(level: &Level) -> Cell {
    Cell::new(level.map.width() as i32 - 1, level.map.height() as i32 - 1)
}

fn press_keys(keys: Res<Shortcuts>, pointer: Res<Pointer>, mut toolbox: ResMut<Toolbox>, mut draft: ResMut<Draft>) {
    if !pointer.keys_are_free {
        return;
    }
    if let Some((tool, ..)) = Tool::KEYED.into_iter().find(|keyed| keys.has(keyed.1)) {
        toolbox.tool = tool;
    }
    if keys.has(KeyCode::Delete) || keys.has(KeyCode::Backspace) {
        match (toolbox.area, toolbox.selected.take()) {
            (Some(area), _) => area::clear(area, draft.edit()),
            (_, Some(handle)) => things::remove(draft.edit(), handle),
            _ => {}
        }
    }
    if keys.has(KeyCode::Escape) {
        toolbox.deselect();
    }
}

fn work(
    buttons: Res<ButtonInput<MouseButton>>,
    pointer: Res<Pointer>,
    mut toolbox: ResMut<Toolbox>,
    mut draft: ResMut<Draft>,
) {
    if let Some(cell) = pointer.cell().filter(|_| buttons.just_pressed(MouseButton::Right)) {
        toolbox.symbol = draft.level().map.get(cell).unwrap_or(toolbox.symbol);
    }
    toolbox.fit_to(draft.level());
    if let Some(cell) = pointer.cell() {
        if pointer.clicked {
            toolbox.press(&mut draft, cell);
        }
        toolbox.drag_to(&mut draft, cell);
    }
    if !pointer.is_down {
        toolbox.release(&mut draft);
        // Typing in a field is one undo step too, which ends when the field loses the keyboard.
        if pointer.keys_are_free {
            draft.settle();
        }
    }
}

fn draw_handles(mut canvas: ResMut<Canvas>, mut draft: ResMut<Draft>, toolbox: Res<Toolbox>, pointer: Res<Pointer>) {
    let shows_all = matches!(toolbox.tool, Tool::Select | Tool::Place(_));
    for (handle, &mut cell) in things::handles(&mut draft.fields()) {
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
    let rectangle = toolbox.outline(draft.level()).map(|area| [area.low, area.high]);
    if let Some([from, to]) = rectangle.or(pointer.cell().map(|cell| [cell; 2])) {
        let area = Rect::from_corners(from.centre(), to.centre()).inflate(0.5);
        canvas.block(Depth::Air, area.center(), area.size(), palette::WHITE.with_alpha(0.25));
        canvas.brackets(Depth::Air, [from, to], palette::WHITE);
    }
}
