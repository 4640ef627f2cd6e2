//! What the mouse or a finger is doing to the map, and whether the map may have the keys.
//!
//! A finger cannot hover. So in play a tap marks a cell, which shows the preview, and a second tap
//! there is the click. In the editor a finger draws as the mouse does.

use std::collections::VecDeque;

use bevy::{ecs::system::SystemParam, input::touch::TouchPhase, prelude::*};
use bevy_egui::input::EguiWantsInput;

use super::{
    FrameSystems, Menu, Screen, Viewport,
    gesture::{Gesture, Recogniser},
    ui::bounds,
};
use crate::{nav::Cell, platform, rules::Run};

/// A drag that starts within this many pixels of the mark moves the mark, and any other the map.
const MARK_REACH: f32 = 28.0;

pub(super) fn plugin(app: &mut App) {
    app.insert_resource(Pointer { by_touch: platform::has_touch_screen(), ..default() })
        .add_systems(Update, (follow_mouse, follow_fingers).chain().in_set(FrameSystems::Aim));
}

#[derive(Resource, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Pointer {
    /// Where the mouse is in the window, unless it is over a bar, a panel or a menu.
    pub pixel: Option<Vec2>,
    /// The place on the map that is pointed at, in tiles. A system that uses up a click clears it.
    pub point: Option<Vec2>,
    /// Where the mouse, or a finger that carries something, is in the window, over whatever it may be.
    pub anywhere: Option<Vec2>,
    /// The place on the map where a finger has begun to drag in this frame. The drag pans, unless a system takes it over.
    pub grabbed: Option<Vec2>,
    /// How far the mouse has moved since the last frame, in pixels.
    pub motion: Vec2,
    /// Whether this frame has a click, or what stands for one.
    pub clicked: bool,
    /// Whether this frame has a click, or a tap that only marked a cell.
    pub tapped: bool,
    /// Whether the button, or a finger that draws or carries something, is down.
    pub is_down: bool,
    /// How far the map has been dragged this frame, in pixels.
    pub pan: Vec2,
    /// The centre and the factor of this frame's pinch.
    pub pinch: Option<(Vec2, f32)>,
    /// Whether a finger was used more recently than the mouse.
    pub by_touch: bool,
    /// False while a text field has the keys, or while Ctrl makes them mean something else.
    pub keys_are_free: bool,
    last: Option<Vec2>,
}

impl Pointer {
    pub fn cell(&self) -> Option<Cell> {
        self.point.map(Cell::containing)
    }

    /// Has the finger that has just begun to drag move the pointer, and not the map.
    pub fn take_over_drag(&mut self) {
        (self.point, self.is_down) = (self.grabbed, true);
    }

    /// Forgets the cell that a finger has marked.
    pub fn clear_mark(&mut self) {
        self.point = self.point.filter(|_| !self.by_touch);
    }

    /// Whether the pointer is on this rectangle of the map, or just beside it.
    pub fn is_near(&self, from: Vec2, to: Vec2) -> bool {
        self.point.is_some_and(|point| Rect::from_corners(from, to).inflate(0.8).contains(point))
    }
}

/// The buttons that lie over the map.
#[derive(SystemParam)]
pub(super) struct Covers<'w, 's> {
    buttons: Query<'w, 's, (&'static ComputedNode, &'static UiGlobalTransform), With<Button>>,
    scale: Res<'w, UiScale>,
}

impl Covers<'_, '_> {
    fn hide(&self, pixel: Vec2) -> bool {
        self.buttons.iter().any(|(node, at)| bounds(node, at).contains(pixel / self.scale.0))
    }
}

/// A walker on the top row stands out above the map, so the half tile there counts as that row.
fn on_map(run: &Run, point: Vec2) -> Option<Vec2> {
    let point = if (-1.0..-0.49).contains(&point.y) { point.with_y(-0.49) } else { point };
    run.level.map.get(Cell::containing(point)).map(|_| point)
}

fn follow_mouse(
    mut pointer: ResMut<Pointer>,
    (window, viewport, run): (Single<&Window>, Res<Viewport>, Res<Run>),
    (panels, menu): (Res<EguiWantsInput>, Res<State<Menu>>),
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    covers: Covers,
) {
    let now = window.cursor_position();
    let by_touch = pointer.by_touch && (now == pointer.last || now.is_none());
    let is_free = *menu == Menu::None && !panels.wants_any_pointer_input();
    let pixel = now.filter(|&pixel| is_free && !by_touch && viewport.area.contains(pixel) && !covers.hide(pixel));
    let motion = now.zip(pointer.last).map_or(Vec2::ZERO, |(now, last)| now - last);
    let clicked = !by_touch && buttons.just_pressed(MouseButton::Left);
    let modifiers = [KeyCode::ControlLeft, KeyCode::ControlRight, KeyCode::SuperLeft, KeyCode::SuperRight];
    // A quick shortcut may be pressed and released within one frame, so a modifier just released counts too.
    let is_chord = modifiers.into_iter().any(|key| keys.pressed(key) || keys.just_released(key));
    *pointer = Pointer {
        pixel,
        point: if by_touch { pointer.point } else { pixel.map(|pixel| viewport.to_map(pixel)) }
            .and_then(|point| on_map(&run, point)),
        anywhere: if by_touch { pointer.anywhere.filter(|_| pointer.is_down) } else { now },
        grabbed: None,
        motion,
        clicked,
        tapped: clicked,
        is_down: if by_touch { pointer.is_down } else { buttons.pressed(MouseButton::Left) },
        pan: if buttons.pressed(MouseButton::Middle) { motion } else { Vec2::ZERO },
        pinch: None,
        by_touch,
        keys_are_free: !panels.wants_any_keyboard_input() && !is_chord,
        last: now,
    };
}

#[derive(Default)]
pub(super) struct Fingers {
    recogniser: Recogniser,
    waiting: VecDeque<Gesture>,
    holds_mark: bool,
}

pub(super) fn follow_fingers(
    (mut pointer, mut fingers): (ResMut<Pointer>, Local<Fingers>),
    mut touches: MessageReader<TouchInput>,
    (viewport, run): (Res<Viewport>, Res<Run>),
    (panels, menu, screen): (Res<EguiWantsInput>, Res<State<Menu>>, Res<State<Screen>>),
    covers: Covers,
) {
    let Fingers { recogniser, waiting, holds_mark } = &mut *fingers;
    let is_free = *menu == Menu::None && !panels.is_popup_open();
    for touch in touches.read() {
        pointer.by_touch = true;
        let is_on_map = is_free && viewport.area.contains(touch.position) && !covers.hide(touch.position);
        if touch.phase != TouchPhase::Started || is_on_map {
            recogniser.feed(touch.id, touch.phase, touch.position, |gesture| waiting.push_back(gesture));
        }
    }
    if pointer.by_touch && !is_free {
        pointer.point = None;
    }
    let (draws, place) = (*screen == Screen::Editor, |pixel| on_map(&run, viewport.to_map(pixel)));
    // Take at most one tap or grab a frame and queue the rest, so that a slow frame loses none.
    while !pointer.tapped
        && pointer.grabbed.is_none()
        && let Some(gesture) = waiting.pop_front()
    {
        match gesture {
            Gesture::Tap(pixel) => {
                let marked = pointer.cell();
                pointer.point = place(pixel);
                (pointer.tapped, pointer.clicked) = (true, draws || marked == pointer.cell());
            }
            Gesture::Grab(pixel) if draws => {
                pointer.point = place(pixel);
                (pointer.tapped, pointer.clicked, pointer.is_down) = (true, true, true);
            }
            Gesture::Grab(pixel) => {
                *holds_mark = pointer.point.is_some_and(|mark| viewport.to_window(mark).distance(pixel) < MARK_REACH);
                pointer.grabbed = place(pixel).filter(|_| !*holds_mark);
            }
            Gesture::Drag { to, .. } if pointer.is_down => {
                (pointer.point, pointer.anywhere) =
                    (place(to).filter(|_| draws || viewport.area.contains(to)), Some(to));
            }
            Gesture::Drag { by, .. } if *holds_mark => {
                pointer.point = pointer.point.map(|mark| on_map(&run, mark + by / viewport.tile()).unwrap_or(mark));
            }
            Gesture::Drag { by, .. } => pointer.pan += by,
            Gesture::Release => pointer.is_down = false,
            Gesture::Pinch { centre, by, factor } => {
                // A frame's moves add up to one zoom about the first centre, and then one pan.
                let (first, earlier) = pointer.pinch.unwrap_or((centre, 1.0));
                pointer.pan = pointer.pan * factor + (centre - first) * (1.0 - factor) + by;
                pointer.pinch = Some((first, earlier * factor));
            }
        }
    }
}
