//! A search over the joint steps of a jam's bodies: lazy constraints addition (Okumura, "LaCAM", 2023).
//!
//! Priority inheritance proposes each next placing. Whenever a placing comes round again, one more of its bodies'
//! choices is fixed beforehand, until every joint step from it has been tried. So the search finds an escape if there
//! is one.

use std::{cmp::Reverse, collections::VecDeque, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    BodyId, Maps, Mover, Place,
    guide::{Guide, Table},
    joint_step::{Choice, JointStep, Member},
};
use crate::nav::Cost;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Seeker {
    pub id: BodyId,
    pub guide: Option<Arc<Guide>>,
    /// The most cost that the body may have left to go when the escape ends, or `None` if it may end anywhere.
    pub most: Option<Cost>,
}

impl Seeker {
    fn is_done(&self, place: Place) -> bool {
        self.most.is_none_or(|most| {
            self.guide.as_ref().and_then(|guide| guide.get(place)).is_some_and(|entry| entry.plain <= most)
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Placing {
    places: Vec<Place>,
    /// The steps for which each body has been away from where it must end. The longest away ranks highest.
    ages: Vec<u32>,
    /// The joint steps that are still to be tried, each as the next places of the highest ranking bodies.
    untried: VecDeque<Vec<Place>>,
    successors: Vec<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Search {
    seekers: Vec<Seeker>,
    placings: Vec<Placing>,
    known: Table<Vec<Place>, usize>,
    stack: Vec<usize>,
    choices: usize,
    /// The choices that the search may make before it gives up.
    most_choices: usize,
    /// Whether the bodies may go where there is no way back. That is safe only in an escape that takes all to their ends.
    may_enter_traps: bool,
}

pub(super) enum Outcome {
    /// The bodies' places after each joint step.
    Escape(Vec<Vec<Place>>),
    Failed,
}

impl Search {
    pub fn new(seekers: Vec<Seeker>, places: Vec<Place>, may_enter_traps: bool, most_choices: usize) -> Self {
        let ages = (0..places.len()).map(|index| u32::from(index == 0)).collect();
        let first = Placing { places: places.clone(), ages, untried: [Vec::new()].into(), successors: Vec::new() };
        Self {
            seekers,
            placings: vec![first],
            known: Table::from_iter([(places, 0)]),
            stack: vec![0],
            choices: 0,
            most_choices,
            may_enter_traps,
        }
    }

    /// Searches until there is an outcome or the budget is spent.
    pub fn run(&mut self, mover: &Mover, maps: &Maps, budget: &mut u64) -> Option<Outcome> {
        while let Some(&number) = self.stack.last().filter(|_| self.choices < self.most_choices) {
            let placing = &mut self.placings[number];
            if self.seekers.iter().zip(&placing.places).all(|(seeker, &place)| seeker.is_done(place)) {
                return Some(Outcome::Escape(self.shortest_escape_to(number)));
            }
            if *budget == 0 {
                return None;
            }
            let Some(fixed) = placing.untried.pop_front() else {
                self.stack.pop();
                continue;
            };
            (*budget, self.choices) = (
                budget.saturating_sub(self.seekers.len() as u64 * super::CHOICE_WORK),
                self.choices + self.seekers.len(),
            );
            if let Some(places) = self.step_from(mover, maps, number, &fixed) {
                self.visit(number, places);
            }
        }
        Some(Outcome::Failed)
    }

    /// The bodies' places after one joint step, in which the first few choices are fixed. Also queues each way of
    /// fixing one more choice, to be tried later.
    fn step_from(&mut self, mover: &Mover, maps: &Maps, number: usize, fixed: &[Place]) -> Option<Vec<Place>> {
        let (placing, seekers) = (&mut self.placings[number], &self.seekers);
        let mut order: Vec<_> = (0..seekers.len()).collect();
        order.sort_by_key(|&index| (Reverse(placing.ages[index]), seekers[index].guide.is_none()));
        let member =
            |&index: &usize| Member::new(seekers[index].id, placing.places[index], seekers[index].guide.clone(), true);
        // Of the bodies outside the jam, only resting ones are obstacles. Travelling ones will have moved on, or can be
        // pushed.
        let is_barred = |id: BodyId, place: Place| {
            let is_outsider =
                |owner: BodyId| mover.bodies[owner].is_resting() && seekers.iter().all(|seeker| seeker.id != owner);
            mover.is_walled(id, place)
                || place.covered(mover.bodies[id].size).any(|cell| mover.claims[cell].owner.is_some_and(is_outsider))
        };
        let mut joint =
            JointStep::new(mover, maps, order.iter().map(member).collect(), &is_barred, self.choices as u64);
        (joint.may_enter_traps, joint.is_imagined) = (self.may_enter_traps, true);
        for (index, &to) in fixed.iter().enumerate() {
            let Member { id, at, .. } = joint.members[index];
            let choice =
                if to == at { Choice::Stay } else { Choice::Step(maps.step_between(&mover.bodies[id], at, to)?) };
            joint.force(index, choice).then_some(())?;
        }
        if let Some(&Member { id, at, .. }) = joint.members.get(fixed.len()) {
            let (body, with) = (&mover.bodies[id], |to| [fixed, &[to]].concat());
            maps.steps_from(body, at, |step| {
                let is_allowed = self.may_enter_traps || !maps.is_trap(body, at, step.to);
                placing.untried.extend(is_allowed.then(|| with(step.to)));
            });
            placing.untried.push_back(with(at));
        }
        joint.decide_all(|_| true).then(|| {
            let mut places = placing.places.clone();
            order.iter().zip(&joint.members).for_each(|(&index, member)| places[index] = member.next_place());
            places
        })
    }

    fn visit(&mut self, from: usize, places: Vec<Place>) {
        let number = *self.known.entry(places.clone()).or_insert(self.placings.len());
        if number == self.placings.len() {
            let age =
                |((seeker, &place), age): ((&Seeker, &Place), &u32)| if seeker.is_done(place) { 0 } else { age + 1 };
            let ages = self.seekers.iter().zip(&places).zip(&self.placings[from].ages).map(age).collect();
            self.placings.push(Placing { places, ages, untried: [Vec::new()].into(), successors: Vec::new() });
        }
        if number != from && !self.placings[from].successors.contains(&number) {
            self.placings[from].successors.push(number);
            self.stack.push(number);
        }
    }

    /// The search does not find short escapes, so this takes the shortest chain of joint steps among all those that the
    /// search has seen.
    fn shortest_escape_to(&self, last: usize) -> Vec<Vec<Place>> {
        let (mut before, mut open) = (vec![None; self.placings.len()], VecDeque::from([0]));
        while let Some(from) = open.pop_front() {
            for &next in self.placings[from].successors.iter().filter(|&&next| next != 0) {
                open.extend(before[next].is_none().then_some(next));
                before[next].get_or_insert(from);
            }
        }
        let numbers = std::iter::successors(Some(last), |&number| before[number]).take_while(|&number| number != 0);
        let mut escape: Vec<_> = numbers.map(|number| self.placings[number].places.clone()).collect();
        escape.reverse();
        escape
    }
}
