//! The window: art, camera, HUD and menus. It turns input into commands, and decides nothing.

mod art;
mod backup;
mod canvas;
mod double_click;
mod exchange;
mod fonts;
mod gesture;
mod keys;
mod music;
pub(crate) mod palette;
pub(crate) mod panels;
mod play;
mod pointer;
mod scene;
mod settings;
mod sound;
mod timings;
mod typing;
mod ui;
mod viewport;

use bevy::{prelude::*, ui::UiSystems};

#[cfg(test)]
pub(crate) use play::tests::windowless;
pub(crate) use {
    art::{Art, Picture},
    canvas::{Canvas, Depth, Wash},
    exchange::{Offer, share},
    keys::Shortcuts,
    play::{Action, Recording, open_campaign, play},
    pointer::Pointer,
    scene::{Gait, Overlaid, sheet_rect},
    timings::Timings,
    ui::Notice,
    viewport::Viewport,
};

use crate::{plugin::NavSystems, rules::Run};

/// What fills the window.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Screen {
    /// Menus, with the sandbox playing itself behind them.
    #[default]
    Title,
    Play,
    Editor,
    Lab,
}

impl Screen {
    /// Goes to this screen, with a menu over it or none.
    fn show(self, world: &mut World, menu: Menu) {
        // Asking for the first screen again would cancel its `OnEnter`.
        if *world.resource::<State<Self>>() != self {
            world.resource_mut::<NextState<Self>>().set(self);
        }
        world.resource_mut::<NextState<Menu>>().set(menu);
    }
}

/// What lies over the screen and takes its input.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Menu {
    #[default]
    None,
    Main,
    Levels,
    Controls,
    Pause,
    Results,
    /// The close of a campaign.
    Ending,
    /// The wait for a puzzle.
    Making,
}

/// The stages of a frame, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FrameSystems {
    /// Moves the camera and finds what is under the pointer, in `Update`.
    Aim,
    /// Acts on input, in `Update`.
    Act,
    /// Draws on the [`Canvas`], in `PostUpdate`.
    Paint,
    /// Turns the canvas into sprites.
    Show,
}

pub(crate) fn plugin(app: &mut App) {
    let has_run = resource_exists::<Run>;
    app.insert_resource(ClearColor(palette::INK))
        .init_state::<Screen>()
        .init_state::<Menu>()
        .configure_sets(Update, (FrameSystems::Aim, FrameSystems::Act).chain().run_if(has_run))
        .configure_sets(
            PostUpdate,
            (FrameSystems::Paint.run_if(not(in_state(Screen::Lab))), FrameSystems::Show)
                .chain()
                .run_if(has_run)
                .after(NavSystems::Draw)
                .before(UiSystems::Prepare)
                .before(TransformSystems::Propagate),
        )
        .add_plugins((
            art::plugin,
            fonts::plugin,
            keys::plugin,
            canvas::plugin,
            viewport::plugin,
            panels::plugin,
            pointer::plugin,
            double_click::plugin,
            typing::plugin,
            backup::plugin,
        ))
        .add_plugins((
            scene::plugin,
            ui::plugin,
            play::plugin,
            exchange::plugin,
            settings::plugin,
            sound::plugin,
            timings::plugin,
        ));
}
