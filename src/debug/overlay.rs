//! The overlays, their keys, and which are on.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use strum::{EnumMessage, VariantArray};

use super::pen::Stripe;
use crate::view::{Action, FrameSystems, Overlaid, Screen, Shortcuts};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Overlays>()
        .init_resource::<Notes>()
        .add_observer(|action: On<Action>, mut overlays: ResMut<Overlays>| {
            overlays.lists_all ^= *action == Action::ListOverlays;
        })
        .add_systems(Update, claim_map.after(FrameSystems::Act))
        .add_systems(Update, press_keys.in_set(FrameSystems::Act).run_if(in_state(Screen::Play)));
}

/// The debug overlays, in the order of their keys from F1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumMessage, VariantArray)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Overlay {
    /// Walkability, costs, penalties, arrows and portal links
    Ground,
    /// Raw and smoothed routes, with waypoints
    Routes,
    /// The selected agent's last search
    Search,
    /// Queue and cache figures, and who is waiting
    Queue,
    /// The areas that walls part
    Regions,
    /// The estimate from each cell to the selected agent's goal
    Heuristic,
    /// Clearance, personal room and places in formation
    Formation,
    /// Cached routes by their hits, and what edits evict
    Cache,
    /// The selected agent's state
    Inspector,
    /// The time of each stage of a tick
    Profiler,
    /// Marks routes that are not the cheapest
    Verifier,
}

#[derive(Resource, Default)]
pub(crate) struct Overlays {
    pub(super) on: BTreeSet<Overlay>,
    /// Whether the panel also lists the overlays that are off.
    pub(super) lists_all: bool,
}

impl FromIterator<Overlay> for Overlays {
    fn from_iter<T: IntoIterator<Item = Overlay>>(on: T) -> Self {
        Self { on: on.into_iter().collect(), lists_all: false }
    }
}

impl Overlays {
    pub(super) fn stripe_of(&self, overlay: Overlay) -> Stripe {
        use Overlay::{Cache, Ground, Heuristic, Regions, Search};
        let washes = || self.on.iter().filter(|other| matches!(other, Ground | Search | Regions | Heuristic | Cache));
        Stripe {
            rank: washes().filter(|&&other| other < overlay).count() as u32,
            count: washes().count().max(1) as u32,
        }
    }

    pub(super) fn toggle(&mut self, overlay: Overlay) {
        if !self.on.remove(&overlay) {
            self.on.insert(overlay);
        }
    }
}

/// A run condition: whether this overlay is on, on the play screen.
pub(super) fn is_on(overlay: Overlay) -> impl Fn(Res<Overlays>, Res<State<Screen>>) -> bool + Clone {
    move |overlays, screen| *screen == Screen::Play && overlays.on.contains(&overlay)
}

/// What each overlay has to say in the panel, under its legend.
#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct Notes(BTreeMap<Overlay, String>);

fn claim_map(overlays: Res<Overlays>, mut overlaid: ResMut<Overlaid>) {
    let draws_on_map = |overlay: &Overlay| !matches!(overlay, Overlay::Queue | Overlay::Inspector | Overlay::Profiler);
    overlaid.set_if_neq(Overlaid(overlays.on.iter().any(draws_on_map)));
}

fn press_keys(keys: Res<ButtonInput<KeyCode>>, shortcuts: Res<Shortcuts>, mut overlays: ResMut<Overlays>) {
    use KeyCode::{F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11};
    if shortcuts.has(KeyCode::KeyO) {
        *overlays = default();
    }
    for (key, &overlay) in [F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11].into_iter().zip(Overlay::VARIANTS) {
        if keys.just_pressed(key) {
            overlays.toggle(overlay);
        }
    }
}
