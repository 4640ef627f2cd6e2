//! The selected agent's last search. Searches are recorded only while this overlay is on.

use bevy::prelude::*;

use super::{
    Overlay, Overlays,
    explored::{Explored, SCAN},
    inspector::Selected,
    overlay::{Notes, is_on},
    pen::Pen,
    subject::Subject,
};
use crate::{
    lab::{Method, Searcher},
    nav::{Request, Route, Trace},
    plugin::{Agent, Journey, NavSettings, Position, SearchTrace},
    rules::Traveller,
    view::{FrameSystems, Pointer, palette},
};

pub(super) fn plugin(app: &mut App) {
    app.add_observer(record_newcomer)
        .add_systems(
            Update,
            choose_recorded
                .after(FrameSystems::Act)
                .run_if(resource_changed::<Overlays>.or_else(is_on(Overlay::Search))),
        )
        .add_systems(PostUpdate, draw.in_set(FrameSystems::Paint).run_if(is_on(Overlay::Search)));
}

fn record_newcomer(
    added: On<Add, Agent>,
    mut commands: Commands,
    overlays: Res<Overlays>,
    crowd: Query<(), With<Traveller>>,
) {
    if overlays.on.contains(&Overlay::Search) && !crowd.contains(added.entity) {
        commands.entity(added.entity).try_insert(SearchTrace::default());
    }
}

/// Turns the recording of searches on or off for each agent. In a crowd, only the selected traveller is recorded.
fn choose_recorded(
    mut commands: Commands,
    overlays: Res<Overlays>,
    agents: Query<(Entity, Has<SearchTrace>, Has<Traveller>, Has<Selected>), With<Agent>>,
) {
    for (entity, is_recorded, is_in_crowd, is_selected) in &agents {
        match (is_recorded, overlays.on.contains(&Overlay::Search) && (is_selected || !is_in_crowd)) {
            (false, true) => _ = commands.entity(entity).try_insert(SearchTrace::default()),
            (true, false) => _ = commands.entity(entity).try_remove::<SearchTrace>(),
            _ => {}
        }
    }
}

#[derive(Default)]
struct Shown {
    /// The agent, its request, and whether the search shown is the one that really ran.
    subject: Option<(Entity, Request, bool)>,
    explored: Explored,
    searcher: Searcher,
}

fn draw(
    (mut pen, mut notes, mut shown): (Pen, ResMut<Notes>, Local<Shown>),
    (map, settings, pointer): (Subject, Res<NavSettings>, Res<Pointer>),
    agent: Option<Single<(Entity, &Position, &Journey, Ref<SearchTrace>), With<Selected>>>,
) {
    let Some(grid) = map.map().map(|map| map.grid()) else { return };
    let subject = agent.as_deref().and_then(|(entity, position, journey, recorded)| {
        let real = recorded
            .request
            .filter(|request| request.algorithm == settings.algorithm && Some(request.goal) == journey.goal());
        let start = journey.route().map_or(position.cell(), Route::start);
        let again = Request { algorithm: settings.algorithm, ..Request::new(start, journey.goal()?) };
        let is_searchable = [again.start, again.goal].iter().all(|&end| grid.ground(end).is_open());
        Some((*entity, real.or(is_searchable.then_some(again))?, real.is_some()))
    });
    let Some(((_, request, is_real), agent)) = subject.zip(agent) else {
        notes.insert(Overlay::Search, "Click an agent that has a goal, or press N for the next.".to_owned());
        return;
    };
    if std::mem::replace(&mut shown.subject, subject) != subject || agent.3.is_changed() {
        let mut trace = if is_real { agent.3.trace.clone() } else { Trace::default() };
        if !is_real {
            shown.searcher.search(grid, Method::from(request.algorithm), request, &mut trace);
        }
        shown.explored = Explored::new(trace);
        shown.explored.seek(usize::MAX);
        pen.mix_wash(grid, shown.explored.colours());
    }

    let explored = &shown.explored;
    pen.show_wash(Overlay::Search);
    pen.lines(explored.scans(), SCAN);
    pen.lines(pen.cells_in_close_up().filter_map(|cell| explored.tick_at(cell)), palette::INK);
    if let Some((cell, words)) = pointer.cell().and_then(|cell| Some((cell, explored.describe(cell)?))) {
        pen.canvas.label(cell.centre() + Vec2::Y * 1.6, words, palette::SKY);
    }
    let provenance = if is_real {
        "This is the search that ran."
    } else {
        "No such search was recorded, so this one was run to show you."
    };
    let (name, counts) = (request.algorithm.name(), explored.counts());
    notes.insert(Overlay::Search, format!("{name}: {counts}.\n{provenance}\nClick another agent, or press N."));
}
