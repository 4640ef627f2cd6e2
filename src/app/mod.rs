//! Puts the game together, for the command line and for the site.

#[cfg(all(feature = "web", target_family = "wasm"))]
mod site;

use std::panic::{self, AssertUnwindSafe};

use bevy::{
    log::{DEFAULT_FILTER, Level, LogPlugin},
    prelude::*,
    window::WindowResizeConstraints,
};
use bevy_ecs_tilemap::TilemapPlugin;

use crate::{
    debug, editor, platform, rules, session,
    view::{self, Screen},
};

/// The whole game, ready to run from `screen`, or what this machine lacks for it.
pub(crate) fn assemble(screen: Screen) -> Result<App, String> {
    let mut app = start_engine()?;
    app.add_plugins((
        TilemapPlugin,
        platform::plugin,
        rules::plugin,
        session::plugin,
        view::plugin,
        debug::plugin,
        editor::plugin,
    ))
    .insert_state(screen);
    Ok(app)
}

fn start_engine() -> Result<App, String> {
    platform::check_graphics()?;
    let window = Window {
        title: "Escort".to_owned(),
        resize_constraints: WindowResizeConstraints { min_width: 320.0, min_height: 180.0, ..default() },
        ..platform::window()
    };
    let engine = DefaultPlugins
        // The editor decides whether it is safe to close.
        .set(WindowPlugin { primary_window: Some(window), close_when_requested: false, ..default() })
        .set(ImagePlugin::default_nearest())
        // At each touch egui looks for an on-screen keyboard, which the page provides in its own way.
        .set(LogPlugin {
            level: Level::WARN,
            filter: format!("{DEFAULT_FILTER},bevy_egui::text_agent=off"),
            ..default()
        });

    // Bevy panics if the display's server or a library for it fails, and the panic's own words say which.
    let (mut app, hook) = (App::new(), panic::take_hook());
    panic::set_hook(Box::new(|_| {}));
    let opened = panic::catch_unwind(AssertUnwindSafe(|| _ = app.add_plugins(engine)));
    panic::set_hook(hook);
    let cause = |panic: Box<dyn std::any::Any + Send>| panic.downcast::<String>().unwrap_or_default();
    opened.map(|()| app).map_err(|panic| format!("no display could be opened: {:.300}", cause(panic)))
}
