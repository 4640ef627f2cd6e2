//! What each band decides to do next.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{guards::Guards, posts, siege};
use crate::{
    nav::{Cell, Grid, Kind},
    plugin::{Agent, AgentState, Destination, Journey, NavMap, Position},
    rules::{Band, Board, Cart, Incident, IncidentKind, Job, Mood, Odds, Run, middle},
};

/// How near a band must be to a cart to stop it.
const ROBBING_REACH: f32 = 1.0;
/// A band on its way home slips past a post, unless its route comes this near to the post.
const PASSING_REACH: f32 = 1.5;
/// The seconds that a band with no route waits before it tries again.
const THINKING_TIME: f64 = 1.0;

/// What a band can see and touch.
#[derive(SystemParam)]
pub(in crate::rules) struct Surroundings<'w, 's> {
    commands: Commands<'w, 's>,
    run: Res<'w, Run>,
    board: ResMut<'w, Board>,
    map: Res<'w, NavMap>,
    carts: Query<'w, 's, (Entity, &'static mut Cart, &'static Position, &'static Kind)>,
    guards: Guards<'w, 's>,
}

/// A band's position, journey and kind.
#[derive(Clone, Copy)]
struct OnFoot<'a> {
    position: &'a Position,
    journey: &'a Journey,
    kind: &'a Kind,
}

impl OnFoot<'_> {
    fn middle(self) -> Vec2 {
        middle(self.position, Some(self.kind))
    }
}

pub(in crate::rules) fn update_bands(
    mut around: Surroundings,
    mut bands: Query<(Entity, &mut Band, &mut Agent, &Position, &Journey, &Kind)>,
) {
    let mut bands: Vec<_> = bands.iter_mut().collect();
    bands.sort_by_key(|band| band.1.index);
    for (entity, mut band, mut agent, position, journey, kind) in bands {
        let before = band.mood;
        band.mood = around.next_mood(&mut band, OnFoot { position, journey, kind });

        let hurries = band.mood.quarry().is_some() || band.mood == Mood::Retreating;
        let speed = (band.spec.speed * if hurries { around.run.level.tuning.chase_pace } else { 1.0 }) as f32;
        let stands = matches!(band.mood, Mood::Robbing { .. } | Mood::Forcing { .. } | Mood::Cornered);
        agent.reborrow().map_unchanged(|agent| &mut agent.speed).set_if_neq(speed);
        agent.map_unchanged(|agent| &mut agent.held).set_if_neq(stands);
        if let Some(goal) = around.goal_of(&band)
            && (journey.goal() != Some(goal) || !is_same_sort(before, band.mood))
        {
            around.commands.entity(entity).insert(Destination::new(goal));
        }
    }
}

fn is_same_sort(one: Mood, other: Mood) -> bool {
    std::mem::discriminant(&one) == std::mem::discriminant(&other)
}

/// The bands' alarm. In a chase it also notes when the quarry was last in view, as each skipped tick would have.
pub(in crate::rules) fn alarm(
    around: Surroundings,
    mut bands: Query<(&mut Band, &Agent, &Position, &Journey, &Kind)>,
    agents: Query<&Agent, With<Cart>>,
) -> u32 {
    let (now, board, mut until) = (around.run.tick, &around.board, u32::MAX);
    for (mut band, agent, position, journey, kind) in &mut bands {
        let walker = OnFoot { position, journey, kind };
        let mut wake_in = |ticks: u32| until = until.min(now.saturating_add(ticks));
        let is_stuck = matches!(journey.state(), AgentState::NoRoute(_));
        let goal = around.goal_of(&band);
        let has_news = goal.is_some_and(|goal| journey.goal() != Some(goal) || journey.state() == AgentState::Arrived)
            || around.post_ahead(&band, walker).is_some_and(|_| goal.is_some())
            || (band.mood.is_watchful() && now >= band.baffled_until && around.spot(&band, walker.middle()).is_some());
        if has_news || (is_stuck && matches!(band.mood, Mood::Storming { .. })) {
            return now;
        }
        let is_baffled = now < band.baffled_until;
        let timers = [band.mood.until(), (is_baffled || (is_stuck && goal.is_some())).then_some(band.baffled_until)];
        timers.into_iter().flatten().for_each(|tick| wake_in(tick.saturating_sub(now)));

        let next = match band.mood {
            Mood::Chasing { cart, .. } | Mood::Robbing { cart, .. } => Some(around.press_on(&band, walker, cart)),
            Mood::Forcing { .. } | Mood::Cornered => Some(around.stand_off(&band, walker)),
            Mood::Storming { piece, .. } | Mood::Breaking { piece, .. } if board.piece(piece).is_none() => return now,
            _ => None,
        };
        match next {
            Some(next) if !is_same_sort(next, band.mood) => return now,
            Some(next) => (band.mood, ()) = (next, wake_in(1)),
            None => {}
        }
        for (entity, cart, at, size) in around.carts.iter().filter(|_| band.mood.is_watchful()) {
            let gap = middle(at, Some(size)).distance(walker.middle()) - band.spec.sight as f32;
            if cart.has_left && cart.crates > 0 {
                wake_in(board.ticks_to_close(gap, agents.get(entity).into_iter().chain([agent])));
            }
        }
        for (post, _) in board.posts().filter(|post| post.1.is_manned && goal.is_some()) {
            wake_in(board.ticks_to_close(post.centre().distance(walker.middle()) - Board::POST_MARGIN, [agent]));
        }
    }
    until
}

impl Surroundings<'_, '_> {
    fn goal_of(&self, band: &Band) -> Option<Cell> {
        match band.mood {
            Mood::Patrolling => Some(band.spec.stops[band.next_stop]),
            Mood::Retreating => Some(band.spec.stops[0]),
            Mood::Storming { from, .. } => Some(from),
            Mood::Chasing { cart, .. } => self.carts.get(cart).ok().map(|cart| cart.2.cell()),
            _ => None,
        }
    }

    fn grid(&self, kind: &Kind) -> &Grid {
        self.map.get(self.map.tilemap(), kind).or(self.map.single().ok()).expect("a run has a map").grid()
    }

    fn tell(&mut self, what: IncidentKind, at: Cell) {
        self.commands.trigger(Incident(what, at));
    }

    fn next_mood(&mut self, band: &mut Band, walker: OnFoot) -> Mood {
        let (now, tuning, OnFoot { position, journey, kind }) = (self.run.tick, self.run.level.tuning, walker);
        if let Some(post) = self.post_ahead(band, walker).filter(|_| self.goal_of(band).is_some()) {
            let odds = self.odds_at_post(band, post);
            self.tell(IncidentKind::Met { convoy: None, odds }, post);
            return match band.mood {
                _ if !odds.guards_win => Mood::Forcing { post, until: self.run.after(tuning.forcing) },
                Mood::Retreating => Mood::Cornered,
                _ => Mood::Retreating,
            };
        }
        let alert = now >= band.baffled_until;
        if let Some((cart, convoy, at)) =
            (alert && band.mood.is_watchful()).then(|| self.spot(band, walker.middle())).flatten()
        {
            self.tell(IncidentKind::Spotted { convoy }, at);
            return Mood::Chasing { cart, gives_up: self.run.after(tuning.patience) };
        }
        let arrived = journey.state() == AgentState::Arrived;
        let stuck_short_of = journey.goal().filter(|_| matches!(journey.state(), AgentState::NoRoute(_)));

        match (band.mood, stuck_short_of) {
            (mood @ (Mood::Patrolling | Mood::Retreating | Mood::Chasing { .. }), Some(goal)) if alert => {
                siege::way_through(&self.board, self.grid(kind), position.cell(), goal).unwrap_or_else(|| {
                    band.baffled_until =
                        self.run.after(if mood.quarry().is_some() { tuning.lie_low } else { THINKING_TIME });
                    band.usual_mood()
                })
            }
            (Mood::Chasing { cart, .. } | Mood::Robbing { cart, .. }, _) => self.go_for(band, walker, cart),
            (Mood::Forcing { post, until }, _) if now >= until && self.stand_off(band, walker) == band.mood => {
                let guard = self.board.posts().find(|found| found.0 == post).map_or(0, |found| found.1.guard);
                self.tell(IncidentKind::Forced { guard }, post);
                self.commands.queue(move |world: &mut World| posts::order(world, guard, None, Job::Beside));
                band.usual_mood()
            }
            (Mood::Forcing { .. } | Mood::Cornered, _) => self.stand_off(band, walker),
            (Mood::Asleep { until }, _) if now >= until => {
                self.tell(IncidentKind::BandWoke, position.cell());
                Mood::Patrolling
            }
            (Mood::Patrolling, _) if arrived => Mood::Resting { until: self.run.after(band.spec.rest) },
            (Mood::Retreating, _) if arrived => {
                (band.has_loot, band.next_stop) = (false, 0);
                Mood::Hiding { until: self.run.after(tuning.lie_low) }
            }
            (Mood::Resting { until } | Mood::Hiding { until }, _) if now >= until => {
                band.next_stop = (band.next_stop + 1) % band.spec.stops.len();
                Mood::Patrolling
            }
            (Mood::Storming { .. }, Some(_)) => band.usual_mood(),
            (Mood::Storming { piece, .. } | Mood::Breaking { piece, .. }, _) if self.board.piece(piece).is_none() => {
                band.usual_mood()
            }
            (Mood::Storming { piece, .. }, _) if arrived => {
                Mood::Breaking { piece, until: self.run.after(tuning.breaking) }
            }
            (Mood::Breaking { piece, until }, _) if now >= until => {
                self.board.wreck_piece(&mut self.commands, piece);
                self.tell(IncidentKind::Smashed, piece);
                band.usual_mood()
            }
            (mood, _) => mood,
        }
    }

    /// The nearest laden cart in sight, with its convoy and its cell.
    fn spot(&self, band: &Band, eye: Vec2) -> Option<(Entity, usize, Cell)> {
        let carts =
            self.carts.iter().map(|(entity, cart, position, kind)| (entity, cart, middle(position, Some(kind))));
        carts
            .filter(|(_, cart, at)| cart.has_left && cart.crates > 0 && self.board.in_view(eye, *at, band.spec.sight))
            .min_by_key(|(_, cart, at)| (eye.distance(*at).to_bits(), cart.index))
            .map(|(entity, cart, at)| (entity, cart.index, Cell::containing(at)))
    }

    fn strength_near(&self, point: Vec2, quarry: Option<Entity>) -> u32 {
        let cart_at = |convoy| {
            let (entity, _, position, _) = self.carts.iter().find(|cart| cart.1.index == convoy)?;
            Some((position.on_line(), Some(entity) == quarry))
        };
        self.guards.strength_near(point, &self.board, cart_at)
    }

    fn odds_at_cart(&self, band: &Band, walker: OnFoot) -> Odds {
        let (guards, bandits) = (self.strength_near(walker.middle(), band.mood.quarry()), band.spec.bandits);
        Odds { guards, bandits, guards_win: guards > bandits }
    }

    fn odds_at_post(&self, band: &Band, post: Cell) -> Odds {
        let (guards, bandits) = (self.strength_near(post.centre(), band.mood.quarry()), band.spec.bandits);
        Odds { guards, bandits, guards_win: guards >= bandits }
    }

    /// The nearest post that a band is closing on, over ground that the post watches.
    fn post_ahead(&self, band: &Band, walker: OnFoot) -> Option<Cell> {
        let here = walker.middle();
        let is_homeward = matches!(band.mood, Mood::Retreating | Mood::Cornered);
        let is_ahead = |&post: &Cell| {
            let ways = walker.journey.ahead().map(|next| next.point - walker.position.on_line());
            let mut route = walker.journey.route().into_iter().flat_map(crate::nav::Route::cells);
            // A smoothed line may graze ground that its route keeps off.
            (!is_homeward || post.centre().distance(here) <= PASSING_REACH + walker.kind.to_middle())
                && ways
                    .into_iter()
                    .find(|way| way.length() > 0.01)
                    .is_some_and(|way| way.dot(post.centre() - here) > 0.0)
                && route.any(|place| {
                    walker
                        .kind
                        .cells_under(place)
                        .any(|cell| self.board.posts_watching(cell).any(|other| other == post))
                })
        };
        let posts = self.board.posts_watching(Cell::containing(here)).filter(is_ahead);
        posts.min_by_key(|&post| (post.centre().distance(here).to_bits(), post))
    }

    /// The next mood of a band that is forcing a post or cornered by one, apart from any timer running out.
    fn stand_off(&self, band: &Band, walker: OnFoot) -> Mood {
        let holds = |post: Cell| self.odds_at_post(band, post).guards_win;
        match band.mood {
            Mood::Forcing { post, .. } if !self.board.posts_watching(post).any(|other| other == post) => {
                band.usual_mood()
            }
            Mood::Forcing { post, .. } if holds(post) => Mood::Retreating,
            Mood::Cornered if !self.post_ahead(band, walker).is_some_and(holds) => Mood::Retreating,
            mood => mood,
        }
    }

    /// Takes the next step of a chase or a robbery.
    fn go_for(&mut self, band: &mut Band, walker: OnFoot, quarry: Entity) -> Mood {
        let (next, odds) = (self.press_on(band, walker, quarry), self.odds_at_cart(band, walker));
        let Ok((_, mut cart, position, _)) = self.carts.get_mut(quarry) else { return next };
        let convoy = cart.index;
        let incident = match (band.mood, next) {
            (Mood::Robbing { until, .. }, Mood::Robbing { .. }) if self.run.tick >= until => {
                (cart.crates, band.has_loot) = (cart.crates - 1, true);
                self.commands.trigger(Incident(IncidentKind::Robbed { convoy }, position.cell()));
                return Mood::Retreating;
            }
            (Mood::Chasing { .. }, Mood::Robbing { .. }) | (_, Mood::Retreating) => {
                IncidentKind::Met { convoy: Some(convoy), odds }
            }
            _ => return next,
        };
        self.commands.trigger(Incident(incident, position.cell()));
        next
    }

    /// The next mood of a band that is chasing or robbing a cart, apart from the robbery being completed.
    fn press_on(&self, band: &Band, walker: OnFoot, quarry: Entity) -> Mood {
        if self.odds_at_cart(band, walker).guards_win {
            return Mood::Retreating;
        }
        let Some((_, _, position, size)) = self.carts.get(quarry).ok().filter(|cart| cart.1.crates > 0) else {
            return Mood::Patrolling;
        };
        let (tuning, kind, here, there) =
            (self.run.level.tuning, walker.kind, walker.middle(), middle(position, Some(size)));
        let reach = ROBBING_REACH + size.to_middle() + kind.to_middle();
        let nothing_between = || {
            crate::nav::pieces(here - kind.to_middle(), there).all(|(cell, _)| self.grid(kind).ground(cell).is_open())
        };
        match band.mood {
            Mood::Chasing { .. } if here.distance(there) <= reach && nothing_between() => {
                Mood::Robbing { cart: quarry, until: self.run.after(tuning.robbery) }
            }
            Mood::Chasing { .. } if self.board.in_view(here, there, band.spec.sight) => {
                Mood::Chasing { cart: quarry, gives_up: self.run.after(tuning.patience) }
            }
            Mood::Chasing { gives_up, .. } if self.run.tick >= gives_up => Mood::Patrolling,
            mood => mood,
        }
    }
}

impl Band {
    /// The mood that the band goes back to when a chase, siege or stand-off is over.
    fn usual_mood(&self) -> Mood {
        if self.has_loot { Mood::Retreating } else { Mood::Patrolling }
    }
}
