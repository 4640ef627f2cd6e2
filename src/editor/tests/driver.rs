//! The whole editor with no window, worked through its own panels and pointer.

use std::io;

use bevy::{prelude::*, window::WindowCloseRequested};
use bevy_egui::egui::{self, Event, Modifiers, accesskit::Role};

use crate::{
    editor::{self, Draft, autosave::Autosave, panel::Panels},
    level::Source,
    nav::Cell,
    platform::Store,
    view::{self, Action, Menu, Notice, Offer, Pointer, Screen},
};

/// A button or a field, as egui describes it to a screen reader.
#[derive(Clone, PartialEq)]
pub struct Widget {
    pub label: String,
    pub role: Role,
    centre: egui::Pos2,
}

#[derive(Resource, Default)]
pub struct Display {
    context: egui::Context,
    input: Vec<Event>,
    pub widgets: Vec<Widget>,
    pub clipboard: String,
    pub notice: String,
}

pub struct Driver(pub App);

impl Driver {
    /// Starts the game at its title. With no store, storage is denied.
    pub fn start(store: Option<&Store>) -> Self {
        let store = || store.cloned().ok_or_else(|| io::Error::other("denied"));
        let (mut app, display) = (view::windowless(store()), Display::default());
        display.context.enable_accesskit();
        display.context.all_styles_mut(|style| style.animation_time = 0.0);
        app.insert_resource(display)
            .insert_resource(Autosave::new(store()))
            .init_resource::<ButtonInput<MouseButton>>()
            .add_message::<WindowCloseRequested>()
            .add_plugins(editor::plugin)
            .add_systems(PostUpdate, draw.run_if(in_state(Screen::Editor).and_then(resource_exists::<Draft>)))
            .add_observer(|notice: On<Notice>, mut display: ResMut<Display>| display.notice.clone_from(&notice.words));
        app.update();
        Self(app)
    }

    pub fn display(&self) -> &Display {
        self.0.world().resource()
    }

    pub fn draft(&self) -> &Draft {
        self.0.world().resource()
    }

    pub fn is_editing(&self) -> bool {
        *self.0.world().resource::<State<Screen>>() == Screen::Editor
    }

    /// A new panel or dialog is laid out in one frame, and takes clicks in the next.
    pub fn settle(&mut self) {
        (0..3).for_each(|_| self.0.update());
    }

    pub fn ask(&mut self, action: Action) {
        self.0.world_mut().commands().trigger(action);
        self.0.world_mut().flush();
        self.settle();
    }

    pub fn edit(&mut self) {
        self.ask(Action::Go(Screen::Editor, Menu::None));
    }

    /// As if the level had been dropped on the window, or pasted.
    pub fn offer(&mut self, source: Source) {
        self.0.world_mut().trigger(Offer::of(source));
        self.0.world_mut().flush();
        self.settle();
    }

    fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        self.0.world_mut().resource_mut::<Display>().input.extend(events);
        self.0.update();
    }

    fn click_at(&mut self, pos: egui::Pos2) {
        let button =
            |pressed| Event::PointerButton { pos, button: egui::PointerButton::Primary, pressed, modifiers: default() };
        self.send([Event::PointerMoved(pos), button(true), button(false)]);
    }

    pub fn press(&mut self, widget: &Widget) {
        self.click_at(widget.centre);
        self.settle();
    }

    pub fn click(&mut self, label: &str) {
        let found = self.display().widgets.iter().find(|widget| widget.label == label).cloned();
        self.press(&found.unwrap_or_else(|| panic!("no widget says {label:?}")));
    }

    /// Replaces the text of the field that has the keyboard, a character a frame, and leaves the field.
    pub fn retype(&mut self, text: &str) {
        let key = |key, modifiers| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
        self.send([key(egui::Key::A, Modifiers::COMMAND), key(egui::Key::Backspace, Modifiers::NONE)]);
        text.chars().for_each(|symbol| self.send([Event::Text(symbol.into())]));
        self.click_at(egui::pos2(500.0, 100.0));
        self.settle();
    }

    /// Drags on the map with the tool in hand.
    pub fn drag(&mut self, from: Cell, to: Cell) {
        for (cell, clicked, is_down) in [(from, true, true), (to, false, true), (to, false, false)] {
            let mut pointer = self.0.world_mut().resource_mut::<Pointer>();
            (pointer.point, pointer.clicked, pointer.is_down) = (Some(cell.centre()), clicked, is_down);
            self.0.update();
        }
    }

    pub fn right_click(&mut self, cell: Cell) {
        self.0.world_mut().resource_mut::<Pointer>().point = Some(cell.centre());
        self.0.world_mut().resource_mut::<ButtonInput<MouseButton>>().press(MouseButton::Right);
        self.0.update();
        self.0.world_mut().resource_mut::<ButtonInput<MouseButton>>().reset_all();
    }
}

fn draw(mut set: ParamSet<(Panels, ResMut<Pointer>)>, mut display: ResMut<Display>) {
    // So tall that no panel scrolls.
    let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1280.0, 8000.0)));
    let input = egui::RawInput { screen_rect, events: std::mem::take(&mut display.input), ..default() };
    let mut output = display.context.run_ui(input, |ui| set.p0().show(ui, (egui::TextureId::User(0), Vec2::ONE)));
    output.textures_delta.clear();
    set.p1().keys_are_free = !display.context.egui_wants_keyboard_input();
    for command in output.platform_output.commands {
        if let egui::OutputCommand::CopyText(text) = command {
            display.clipboard = text;
        }
    }
    let nodes = output.platform_output.accesskit_update.into_iter().flat_map(|tree| tree.nodes);
    let usable = nodes.map(|entry| entry.1).filter(|node| {
        node.supports_action(egui::accesskit::Action::Click) && !node.is_disabled() && node.role() != Role::Label
    });
    display.widgets = usable
        .filter_map(|node| {
            let bounds = node.bounds()?;
            let centre = egui::pos2(bounds.x0.midpoint(bounds.x1) as f32, bounds.y0.midpoint(bounds.y1) as f32);
            let label = node.label().or(node.placeholder()).unwrap_or_default().to_owned();
            Some(Widget { label, role: node.role(), centre })
        })
        .collect();
    display.widgets.sort_by_key(|widget| (widget.centre.y as i32, widget.centre.x as i32));
}
