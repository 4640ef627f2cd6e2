//! Reviews a level by its winning plan: which commands and parts are not needed, and whether a duller or a random plan wins.

use std::sync::Arc;

use super::{
    Plan, luck,
    moves::{hastened, shortened},
    pieces_in,
    trial::PlanRunner,
};
use crate::{
    level::Level,
    rules::{Simulation, Stamped, seconds},
};

/// The most parts of a level that are tried for removal.
const MOST_PARTS: usize = 40;
const RANDOM_PLANS: u32 = 400;

#[derive(Clone, Debug, Default, serde::Serialize)]
pub(crate) struct Review {
    /// The commands that the solution still wins without, taken one at a time.
    pub spare_commands: Vec<String>,
    /// The parts of the level without any one of which the solution still wins, and its weaker forms still fail.
    pub spare_parts: Vec<String>,
    /// Descriptions of other winning plans that take much less thought.
    pub duller: Vec<String>,
    /// The number of parts past the limit, which were not tried.
    pub untried_parts: usize,
    /// The share of random plans with the solution's kinds of command that win, from 0 to 1.
    pub random_wins: f64,
}

fn runner(level: Level) -> PlanRunner {
    PlanRunner::new(Simulation::background(Arc::new(level)))
}

impl Review {
    /// Reviews `solution`, or returns `None` if it loses anything. `found` is the solver's own winning plan.
    pub fn of(level: &Level, solution: &[Stamped], found: Option<&[Stamped]>) -> Option<Self> {
        let mut whole = runner(level.clone());
        whole.wins(solution).then_some(())?;
        let (enough, mut failures): (Vec<Plan>, Vec<Plan>) = shortened(solution).partition(|plan| whole.wins(plan));
        failures.extend(hastened(solution).into_iter().filter(|plan| !whole.wins(plan)));
        failures.extend((!whole.wins(&[])).then(Vec::new));
        let is_spare = |stamped: &&Stamped| enough.iter().any(|plan| !plan.contains(stamped));
        let spare_commands = solution
            .iter()
            .filter(is_spare)
            .map(|Stamped(tick, command)| format!("{:.1} s: {command}", seconds(*tick)));

        let is_idle = |(_, without): &(String, Level)| {
            let mut runner = without.errors().is_empty().then(|| runner(without.clone()));
            runner
                .as_mut()
                .is_some_and(|runner| runner.wins(solution) && !failures.iter().any(|plan| runner.wins(plan)))
        };
        let spare_parts = parts(level).take(MOST_PARTS).filter(is_idle).map(|part| part.0).collect();

        let at_once: Vec<_> = solution.iter().map(|stamped| Stamped(0, stamped.1)).collect();
        let (par, found) = (level.goal.map_or(0, |goal| goal.par), found.unwrap_or(solution));
        let duller = [
            (found.is_empty(), "doing nothing".to_owned()),
            (
                pieces_in(found) < par && !found.is_empty(),
                format!("a plan with {} of the {par} pieces of par", pieces_in(found)),
            ),
            (
                (1..=solution.len() / 2).contains(&found.len()),
                format!("a plan with {} of its {} commands", found.len(), solution.len()),
            ),
            (at_once != solution && whole.wins(&at_once), "the same commands, all before the start".to_owned()),
        ];
        let duller = duller.into_iter().filter_map(|(wins, what)| wins.then_some(what)).collect();
        let untried_parts = parts(level).count().saturating_sub(MOST_PARTS);
        let random_wins = f64::from(luck::random_wins(&mut whole, solution, RANDOM_PLANS)) / f64::from(RANDOM_PLANS);
        Some(Self { spare_commands: spare_commands.collect(), spare_parts, duller, untried_parts, random_wins })
    }

    /// A line for each finding, or one to say that there is none, and one for the random plans.
    pub fn lines(&self) -> Vec<String> {
        let lists = [
            ("The solution does not need the command", &self.spare_commands),
            ("The solution does not depend on", &self.spare_parts),
            ("It is also won by", &self.duller),
        ];
        let mut lines: Vec<_> =
            lists.iter().flat_map(|(lead, items)| items.iter().map(move |item| format!("{lead} {item}."))).collect();
        lines.extend((self.untried_parts > 0).then(|| format!("Only the first {MOST_PARTS} parts were tried.")));
        if lines.is_empty() {
            lines.push("Every command and part is needed, and nothing duller was found.".to_owned());
        }
        lines.push(format!(
            "The same kinds of command, placed at random, win {:.1}% of the time.",
            100.0 * self.random_wins
        ));
        lines
    }
}

/// Each part's name, and the level without it.
fn parts(level: &Level) -> impl Iterator<Item = (String, Level)> {
    let part = |name: String, remove: &dyn Fn(&mut Level)| {
        let mut without = level.clone();
        remove(&mut without);
        (name, without)
    };
    let bands = level.patrols.iter().enumerate().map(move |(index, patrol)| {
        part(format!("the band at {}", patrol.stops[0]), &|level| _ = level.patrols.remove(index))
    });
    let gates = level.gates.iter().enumerate();
    let gates = gates
        .map(move |(index, gate)| part(format!("the gate at {}", gate.at), &|level| _ = level.gates.remove(index)));
    let portals = level.portals.iter().enumerate().map(move |(index, portal)| {
        part(format!("the portal at {}", portal.from), &|level| _ = level.portals.remove(index))
    });
    let events = (0..level.events.len())
        .map(move |index| part(format!("event {}", index + 1), &|level| _ = level.events.remove(index)));
    let deadlines = level.convoys.iter().enumerate().filter(|convoy| convoy.1.by.is_some()).map(move |(index, _)| {
        part(format!("the deadline of convoy {}", index + 1), &|level| level.convoys[index].by = None)
    });
    let captain = level.captain.into_iter().map(move |_| part("the captain".to_owned(), &|level| level.captain = None));
    bands.chain(gates).chain(portals).chain(events).chain(deadlines).chain(captain)
}
