//! Townsfolk: solid people on their errands, and the carts that stop for them.

use bevy::prelude::*;

use crate::{
    dice::Dice,
    level::{Level, legs},
    nav::{Cell, Kind, Line, Route},
    plugin::{Agent, AgentState, Destination, InSnapshot, Journey, NavMap, Position, Registration, Solid},
    rules::{Board, Cart, Incident, IncidentKind, Run, middle},
};

/// People make for any cell this near to a stop, in tiles, so that they do not all want the same one.
const SQUARE: i32 = 2;
/// A person this near to the cell that they are making for turns for the next stop.
const NEAR_ENOUGH: f32 = 1.0;
/// A cart's way is a circle of this radius, this far ahead of the cart's edge: just beyond its ring of guards.
const WAY_RADIUS: f32 = 1.2;
const WAY_AHEAD: f32 = 2.5;
/// The seconds for which its way must have been clear before a cart goes on.
const SETTLING: f64 = 1.0;

pub(in crate::rules) fn alarm(run: Res<Run>) -> u32 {
    if run.level.has_townsfolk() { 0 } else { u32::MAX }
}

pub(in crate::rules) fn plugin(app: &mut App) {
    app.add_plugins((Registration::component::<Person>("person"), Registration::component::<GivesWay>("gives way")));
}

#[derive(Component, Clone, serde::Serialize)]
#[require(InSnapshot)]
pub(crate) struct Person {
    /// The index of the person's entry in the level's list of townsfolk.
    pub group: usize,
    number: u32,
    next_stop: usize,
    dice: Dice,
}

/// Marks a cart that stops for townsfolk.
#[derive(Component, Clone, Default, serde::Serialize)]
pub(crate) struct GivesWay {
    /// The tick at which the cart may go on.
    pub until: u32,
}

/// For each group of townsfolk, the lines of the legs that can be walked on the present map.
pub(crate) fn errand_lines(level: &Level, map: &NavMap) -> Vec<Vec<Line>> {
    let Ok(map) = map.single() else { return Vec::new() };
    let lines = |stops| {
        let mut navigator = map.navigator().clone();
        let line = |(from, to)| navigator.route(from, to).ok().map(|route| Line::new(navigator.grid(), &route));
        legs(stops).filter_map(line).collect()
    };
    level.townsfolk.iter().map(|group| lines(&group.stops)).collect()
}

impl Person {
    fn destination(&mut self, board: &Board) -> Destination {
        let stop = board.level.townsfolk[self.group].stops[self.next_stop];
        let around =
            Cell::rectangle(Cell::new(stop.x - SQUARE, stop.y - SQUARE), Cell::new(stop.x + SQUARE, stop.y + SQUARE));
        let is_by_stop =
            |cell: &Cell| board.tile(*cell).ground.is_open() && board.in_view(stop.centre(), cell.centre(), 3.0);
        Destination::new(self.dice.pick(&around.filter(is_by_stop).collect::<Vec<_>>()).unwrap_or(stop))
    }
}

/// Spreads each group evenly along its round, so that the streets are full from the start.
pub(in crate::rules) fn spawn(world: &mut World, level: &Level) {
    let mut number = 0;
    for (group, spec) in level.townsfolk.iter().enumerate() {
        let Ok(map) = world.resource::<NavMap>().single() else { return };
        let (mut navigator, mut round) = (map.navigator().clone(), Vec::new());
        for (leg, (from, to)) in legs(&spec.stops).enumerate() {
            let cells = navigator.route(from, to).as_ref().map_or(vec![from], |route| Route::cells(route).collect());
            round.extend(cells.into_iter().map(|cell| (cell, (leg + 1) % spec.stops.len())));
        }
        for rank in 0..spec.people as usize {
            let (start, next_stop) = round[rank * round.len() / spec.people as usize];
            let mut person = Person { group, number, next_stop, dice: Dice::new(number.into()) };
            let destination = person.destination(world.resource());
            let agent = Agent::with_speed(spec.speed as f32);
            world.spawn((person, agent, Solid::default(), Position::at(start), destination));
            number += 1;
        }
    }
}

/// Sends each person on to their next stop on reaching one, or on finding no way to it.
pub(in crate::rules) fn send_on(
    (run, board): (Res<Run>, Res<Board>),
    mut people: Query<(&mut Person, &Position, &Journey, &mut Destination)>,
) {
    for (mut person, position, journey, mut destination) in &mut people {
        // People who have stopped take turns to think again, each once a second.
        let has_stopped = matches!(journey.state(), AgentState::Arrived | AgentState::NoRoute(_) | AgentState::Blocked);
        let is_there = position.point().distance(destination.cell.centre()) < NEAR_ENOUGH;
        let stops = run.level.townsfolk[person.group].stops.len();
        if (is_there && stops > 1) || (has_stopped && (person.number + run.tick).is_multiple_of(60)) {
            person.next_stop = (person.next_stop + 1) % stops;
            *destination = person.destination(&board);
        }
    }
}

pub(in crate::rules) fn give_way(
    mut commands: Commands,
    (run, board): (Res<Run>, Res<Board>),
    mut carts: Query<(&Cart, &mut GivesWay, &Position, &Journey, &Kind)>,
    people: Query<&Position, With<Person>>,
) {
    let mut carts: Vec<_> = carts.iter_mut().filter(|cart| cart.0.has_left).collect();
    carts.sort_by_key(|cart| cart.0.index);
    for (cart, mut gives_way, position, journey, kind) in carts {
        let (mut way, mut left) = (position.on_line(), WAY_AHEAD + kind.to_middle());
        for next in journey.ahead().take_while(|next| !next.hop) {
            let from = std::mem::replace(&mut way, next.point);
            way = from.move_towards(way, left);
            left = (left - from.distance(way)).max(0.0);
        }
        let (way, radius) = (way + kind.to_middle(), f64::from(WAY_RADIUS + kind.to_middle()));
        if people.iter().any(|person| board.in_view(way, person.point(), radius)) {
            // One wait is recorded once, though the cart may creep on between passers-by.
            if gives_way.until == 0 || run.tick > gives_way.until + crate::rules::ticks(SETTLING) {
                let at = Cell::containing(middle(position, Some(kind)));
                commands.trigger(Incident(IncidentKind::HeldUp { convoy: cart.index }, at));
            }
            gives_way.until = run.after(SETTLING);
        }
    }
}
