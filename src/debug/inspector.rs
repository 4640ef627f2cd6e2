//! Choosing an agent, and saying what it is doing and why.

use std::fmt::Write;

use bevy::prelude::*;

use super::{
    Overlay,
    overlay::{Notes, is_on},
    pen::Pen,
};
use crate::{
    nav::Reason,
    nav::Source,
    plugin::{Agent, AgentState, Journey, Position},
    rules::{Band, Bandit, Captain, Cart, Escort, Run},
    view::{FrameSystems, Gait, Pointer, Shortcuts, Viewport, palette},
};

pub(super) fn plugin(app: &mut App) {
    let has_kinds = |run: Option<Res<Run>>| run.is_some_and(|run| !run.level.kinds.is_empty());
    let needs_selection = || {
        let is_by_kind = is_on(Overlay::Ground).or_else(is_on(Overlay::Regions));
        let is_by_agent = is_on(Overlay::Inspector).or_else(is_on(Overlay::Search)).or_else(is_on(Overlay::Heuristic));
        is_by_agent.or_else(is_by_kind.and_then(has_kinds))
    };
    app.add_systems(Update, select.after(FrameSystems::Aim).before(FrameSystems::Act).run_if(needs_selection()))
        .add_systems(
            PostUpdate,
            (circle.run_if(needs_selection()), describe.run_if(is_on(Overlay::Inspector))).in_set(FrameSystems::Paint),
        );
}

#[derive(Component)]
#[component(storage = "SparseSet")]
pub(super) struct Selected;

fn select(
    mut commands: Commands,
    (mut pointer, viewport): (ResMut<Pointer>, Res<Viewport>),
    keys: Res<Shortcuts>,
    agents: Query<(Entity, &Gait, &Journey, Option<&Cart>)>,
    present: Option<Single<Entity, With<Selected>>>,
) {
    let present = present.map(Single::into_inner);
    let clicked = pointer.point.filter(|_| pointer.tapped).and_then(|point| {
        let in_reach = agents.iter().filter(|agent| agent.1.at.distance(point) < 0.7_f32.max(8.0 / viewport.tile()));
        in_reach.min_by_key(|agent| agent.1.at.distance(point).to_bits()).map(|agent| agent.0)
    });
    let next = (present.is_none() || keys.has(KeyCode::KeyN)).then(|| {
        let busy = agents.iter().filter(|agent| agent.2.goal().is_some());
        let mut order: Vec<_> = busy.map(|agent| (agent.3.map_or(usize::MAX, |cart| cart.index), agent.0)).collect();
        order.sort_unstable();
        order.iter().skip_while(|other| Some(other.1) != present).nth(1).or(order.first()).map(|next| next.1)
    });
    // A second click on the selected agent is left to the game, so that a cart can still be held.
    if let Some(chosen) = clicked.or(next.flatten()).filter(|&chosen| Some(chosen) != present) {
        if clicked.is_some() {
            pointer.point = None;
        }
        if let Some(old) = present {
            commands.entity(old).try_remove::<Selected>();
        }
        commands.entity(chosen).try_insert(Selected);
    }
}

fn circle(mut pen: Pen, viewport: Res<Viewport>, gait: Single<&Gait, With<Selected>>) {
    pen.ring(gait.at, 0.9_f32.max(9.0 / viewport.tile()), 24, palette::WHITE);
}

fn state_in_words(state: AgentState) -> String {
    match state {
        AgentState::NoRoute(reason) => format!("Stopped: {reason}"),
        AgentState::Waiting => "Waiting for a route".to_owned(),
        AgentState::InPortal => "In a portal".to_owned(),
        AgentState::OutOfPlace => "Waiting for its place in formation".to_owned(),
        AgentState::InFormation => "In formation".to_owned(),
        AgentState::AsNearAsPossible => "As near as it can get".to_owned(),
        plain => format!("{plain:?}"),
    }
}

pub(super) fn reason_in_words(reason: Reason) -> &'static str {
    match reason {
        Reason::Ordered => "a new goal",
        Reason::Blocked => "its line was blocked",
        Reason::Dearer => "its line got dearer",
        Reason::Shortcut => "a shortcut may have opened",
        Reason::Detoured => "it was on a repaired line",
        Reason::Displaced => "it was moved",
        Reason::Crowded => "others were in its way",
        Reason::CutOff => "it lost sight of its place",
    }
}

fn describe(
    mut notes: ResMut<Notes>,
    agent: Option<
        Single<
            (&Agent, &Position, &Journey, Option<&Cart>, Option<&Band>, (Has<Bandit>, Has<Escort>, Has<Captain>)),
            With<Selected>,
        >,
    >,
) {
    let Some((agent, position, journey, cart, band, roles)) = agent.map(Single::into_inner) else {
        notes.insert(Overlay::Inspector, "Click an agent.".to_owned());
        return;
    };
    let who = match (cart, band, roles) {
        (Some(cart), ..) => format!("Cart {}, with {} crates,", cart.index + 1, cart.crates),
        (_, Some(band), _) => format!("Band {}", band.index + 1),
        (.., (true, ..)) => "A bandit".to_owned(),
        (.., (_, true, _)) => "An escort".to_owned(),
        (.., (.., true)) => "The captain".to_owned(),
        _ => "A traveller".to_owned(),
    };
    let mut note = format!("{who} at {}\n{}", position.cell(), state_in_words(journey.state()));
    if let Some(goal) = journey.goal() {
        let left = journey.remaining_cost();
        let _ = write!(note, "\nBound for {goal}: cost {left:.1}, or {:.1} s", left / f64::from(agent.speed));
    }
    match journey.excess_bound() {
        Some(bound) if bound > 0.0 => _ = write!(note, "\nAt most {bound:.2} above the cheapest"),
        Some(_) => note += "\nKnown to be the cheapest",
        None => {}
    }
    if let Some(answer) = journey.last_answer() {
        let source = match answer.source {
            Source::Search => format!("a search of {} nodes", answer.expanded),
            Source::Cache => "the cache, or a field shared with others".to_owned(),
            Source::Map => "a look at the map".to_owned(),
        };
        let _ = write!(note, "\nLast asked because: {}\nAnswered by {source}", reason_in_words(answer.reason));
    }
    notes.insert(Overlay::Inspector, note + "\nClick another agent, or press N.");
}
