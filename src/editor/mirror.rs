//! Keeps the run in step with the draft, and its problems up to date.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    Draft,
    autosave::Autosave,
    draft::{digest, meadow},
    questions::{Asking, Departure, Question},
    tools::Toolbox,
};
use crate::{
    level::{Level, Problem, Severity},
    plugin::replan,
    rules::{Run, repaint},
    session::{Mode, Session, begin},
    view::{Action, Canvas, Depth, FrameSystems, Menu, Notice, Picture, Screen, Viewport, palette},
};

/// The largest map on which warnings are updated at once. They take searches, so on a larger map they wait for a pause.
const PROMPT_CELLS: u32 = 128 * 128;
const PAUSE: f32 = 1.5;

pub(super) fn plugin(app: &mut App) {
    let editing = in_state(Screen::Editor).and_then(resource_exists::<Draft>);
    app.init_resource::<Mirror>()
        .add_observer(open_stored)
        .add_systems(OnEnter(Screen::Editor), (take_up_draft, reflect).chain())
        .add_systems(Update, reflect.after(FrameSystems::Act).run_if(editing.clone()))
        .add_systems(PostUpdate, mark_problems.in_set(FrameSystems::Paint).run_if(editing));
}

#[derive(Resource, Default)]
pub(super) struct Mirror {
    /// The revision that is shown, and a digest of everything in it but the ground.
    shown: Option<(u64, u64)>,
    pub problems: Vec<Problem>,
    /// When to look for warnings.
    due: Option<f32>,
}

/// Goes back to the draft from its test or from the title, or else makes one of the level that was being played.
fn take_up_draft(world: &mut World) {
    world.insert_resource(Mirror::default());
    let session = world.resource::<Session>();
    let source = session.source.clone();
    // A question, such as whether to quit, is about the draft that is there.
    let is_for_another_level =
        source.is_some() && session.mode != Mode::Testing && world.resource::<Asking>().is_idle();
    if world.contains_resource::<Draft>() && !is_for_another_level {
        return;
    }
    let draft = Draft::open(source.as_ref()).unwrap_or_else(|report| {
        world.trigger(Notice::bad(format!("{report}\nThis is the last good version.")));
        let level = world.get_resource::<Run>().map_or_else(meadow, |run| Level::clone(&run.level));
        Draft::of(level, source.as_ref().map(|source| source.path.clone()).unwrap_or_default())
    });
    world.resource_mut::<Viewport>().fits |= source.is_none();
    change_draft(world, Departure::Open(Box::new(draft)));
}

/// Opens the editor on a draft, from another screen.
pub(super) fn enter_with(world: &mut World, departure: Departure) {
    // With a source, the editor would open the level that was being played.
    world.resource_mut::<Session>().source = None;
    world.resource_mut::<Viewport>().fits = true;
    change_draft(world, departure);
    world.trigger(Action::Go(Screen::Editor, Menu::None));
}

/// Replaces the open draft, if any. Asks first, unless the store holds all of its work.
fn change_draft(world: &mut World, departure: Departure) {
    world.resource_scope(|world, mut autosave: Mut<Autosave>| {
        let is_safe = world.get_resource::<Draft>().is_none_or(|earlier| autosave.put_by(earlier));
        let draft = match departure {
            Departure::Open(draft) if is_safe => {
                autosave.has_looked = false;
                *draft
            }
            Departure::Resume(stored) if is_safe => {
                autosave.take_up(stored.file, &stored.draft);
                stored.draft
            }
            _ => return world.insert_resource(Asking(Some(Question::Discard(departure)))),
        };
        world.resource_mut::<Toolbox>().deselect();
        world.insert_resource(draft);
    });
}

fn open_stored(action: On<Action>, mut commands: Commands, autosave: Res<Autosave>) {
    let Action::Draft(number) = *action else { return };
    match autosave.numbered(number) {
        Some(stored) => commands.queue(|world: &mut World| enter_with(world, Departure::Resume(Box::new(stored)))),
        None => commands.trigger(Action::Go(Screen::Editor, Menu::None)),
    }
}

fn reflect(world: &mut World) {
    let now = world.resource::<Time<Real>>().elapsed_secs();
    world.resource_scope(|world, mut mirror: Mut<Mirror>| {
        let mut draft = world.resource_mut::<Draft>();
        if mirror.shown.is_some_and(|shown| shown.0 == draft.revision()) {
            if mirror.due.take_if(|due| now >= *due).is_some() {
                mirror.problems = draft.level().warnings();
            }
            return;
        }
        let (width, height) = (draft.level().map.width(), draft.level().map.height());
        let (outline, is_small) =
            (digest(&format!("{width} {height} {:?}", draft.fields())), width * height <= PROMPT_CELLS);
        mirror.problems = draft.level().errors();
        mirror.due = mirror.problems.is_empty().then_some(if is_small { now } else { now + PAUSE });

        let level = Arc::new(showable(draft.level().clone()));
        let earlier = mirror.shown.replace((draft.revision(), outline));
        if !is_small && earlier.is_some_and(|shown| shown.1 == outline) {
            repaint(world, &level);
            replan(world);
        } else {
            begin(world, level, Vec::new());
        }
    });
}

/// The level without the things that are off the map, which a run cannot start with. They stay listed as problems.
fn showable(mut level: Level) -> Level {
    let on_map = |cell| level.map.get(cell).is_some();
    level.portals.retain(|portal| on_map(portal.from) && on_map(portal.to));
    level.patrols.retain(|patrol| patrol.stops.iter().all(|&stop| on_map(stop)));
    level.townsfolk.retain(|group| group.stops.iter().all(|&stop| on_map(stop)));
    level.gates.retain(|gate| on_map(gate.at));
    level.convoys.retain(|convoy| on_map(convoy.depot) && convoy.to.is_none_or(on_map));
    level.captain = level.captain.filter(|&post| on_map(post));
    level
}

fn mark_problems(mut canvas: ResMut<Canvas>, mirror: Res<Mirror>) {
    for (cell, problem) in mirror.problems.iter().filter_map(|problem| Some((problem.cell?, problem))) {
        canvas.brackets(
            Depth::Air,
            [cell, cell],
            if problem.message.severity == Severity::Error { palette::RED } else { palette::GOLD },
        );
        canvas.picture(Depth::Air, cell.centre() + Vec2::new(0.5, -0.5), Picture::WARNING);
    }
}
