//! Puts the game together, for the command line and for the site.

#[cfg(all(feature = "web", target_family = "wasm"))]
mod site;

use std::{
    panic::{self, AssertUnwindSafe},
    sync::OnceLock,
};

use bevy::{
    log::{DEFAULT_FILTER, Level, LogPlugin},
    prelude::*,
    window::WindowResizeConstraints,
    winit::EventLoopProxyWrapper,
};
use bevy_ecs_tilemap::TilemapPlugin;

use crate::{
    debug, editor, platform, rules,
    view::{self, Screen},
};

/// The whole game, ready to run from `screen`, or what this machine lacks for it.
pub(crate) fn assemble(screen: Screen) -> Result<App, String> {
    let mut app = start_engine()?;
    app.add_plugins((TilemapPlugin, platform::plugin, rules::plugin, view::plugin, debug::plugin, editor::plugin))
        .insert_state(screen);
    Ok(app)
}

fn start_engine() -> Result<App, String> {
    static CAUSE: OnceLock<String> = OnceLock::new();
    let window = Window {
        title: "Escort".to_owned(),
        resize_constraints: WindowResizeConstraints { min_width: 320.0, min_height: 180.0, ..default() },
        ..platform::window()
    };
    let engine = DefaultPlugins
        // The editor decides whether it is safe to close.
        .set(WindowPlugin { primary_window: Some(window), close_when_requested: false, ..default() })
        .set(ImagePlugin::default_nearest())
        // At each touch egui looks for an on-screen keyboard, which the page does not give it.
        .set(LogPlugin {
            level: Level::WARN,
            filter: format!("{DEFAULT_FILTER},bevy_egui::text_agent=off"),
            ..default()
        });

    // Bevy has no way to report a missing display or GPU but to panic.
    let mut app = App::new();
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|panic| _ = CAUSE.set(panic.payload_as_str().unwrap_or_default().to_owned())));
    let opened = panic::catch_unwind(AssertUnwindSafe(|| _ = app.add_plugins(engine)));
    panic::set_hook(hook);
    let had_display = app.world().contains_resource::<EventLoopProxyWrapper>();
    opened.map(|()| app).map_err(|_| explain(CAUSE.get().map_or("", String::as_str), had_display))
}

/// What a panic at start-up means.
fn explain(cause: &str, had_display: bool) -> String {
    let library = cause
        .split(|symbol: char| !symbol.is_alphanumeric() && !"-_.".contains(symbol))
        .find(|word| word.starts_with("lib") && word.contains(".so"));
    match library {
        Some(library) => format!("the library {library} could not be loaded: install it"),
        None if cause.contains("NoWaylandLib") => {
            "the library libwayland-client could not be loaded: install it".to_owned()
        }
        None if cause.contains("find a GPU") => {
            "no GPU, or no driver for one, was found: on Linux, install libvulkan1 and a Vulkan driver".to_owned()
        }
        None if had_display => format!("the graphics could not start ({cause:.300})"),
        None if cause.contains("neither WAYLAND_DISPLAY") || cause.contains("DISPLAY is not set") => {
            "no display could be opened: DISPLAY is not set".to_owned()
        }
        None => "no display could be opened: its server does not answer".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_failure_to_start_names_its_cause() {
        for (panic, had_display, words) in [
            ("Library libxkbcommon-x11.so could not be loaded.", false, "libxkbcommon-x11.so could"),
            (
                "LibraryOpenError(OpenError { detail: \"libXcursor.so.1: cannot open\" })",
                false,
                "libXcursor.so.1 could",
            ),
            ("Unable to find a GPU! Make sure", true, "no driver"),
            ("Os(XNotSupported(XOpenDisplayFailed))", false, "no display"),
        ] {
            assert!(super::explain(panic, had_display).contains(words), "{panic}");
        }
    }
}
