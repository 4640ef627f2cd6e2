//! Starts Bevy, or says why this machine cannot.

use std::panic::{self, AssertUnwindSafe};

use bevy::{log::LogPlugin, prelude::*, window::WindowResizeConstraints, winit::EventLoopProxyWrapper};
use bevy_ecs_tilemap::TilemapPlugin;

use super::palette::INK;
use crate::rules;

/// An app with a window, the rules and the view, or what is missing for one.
pub(crate) fn open_window() -> Result<App, &'static str> {
    let window = Window {
        title: "Escort".to_owned(),
        resize_constraints: WindowResizeConstraints { min_width: 320.0, min_height: 180.0, ..default() },
        ..default()
    };
    let engine = DefaultPlugins
        // The editor decides whether it is safe to close.
        .set(WindowPlugin { primary_window: Some(window), close_when_requested: false, ..default() })
        .set(ImagePlugin::default_nearest())
        .set(LogPlugin { level: bevy::log::Level::WARN, ..default() });

    // Bevy has no way to report a missing display or GPU but to panic.
    let mut app = App::new();
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let opened = panic::catch_unwind(AssertUnwindSafe(|| _ = app.add_plugins(engine)));
    panic::set_hook(hook);
    if opened.is_err() {
        let has_display = app.world().contains_resource::<EventLoopProxyWrapper>();
        return Err(if has_display { "no GPU, or no driver for one, was found" } else { "no display could be opened" });
    }

    app.add_plugins((TilemapPlugin, rules::plugin, super::plugin)).insert_resource(ClearColor(INK));
    Ok(app)
}
