//! Makes puzzles in the background, today's among them, and opens each when it is ready.

use std::{sync::Arc, time::Duration};

use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, available_parallelism, futures::check_ready},
};

use super::{Action, lifecycle::play_afresh};
use crate::{
    level::{Document, Level, Source},
    platform::{self, Instant},
    rules::{Grade, Puzzle, PuzzleMaker, Replay, Stage},
    session::{Mode, Session},
    view::Menu,
};

/// Daily puzzle 1 is for this day, counted from the start of 1970: 1 January 2026.
const FIRST_DAY: u64 = 20_454;
const DAILY_KEY: &str = "daily ";
/// How long the maker works between frames.
const SLICE: Duration = Duration::from_millis(40);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Puzzles>()
        .add_observer(begin)
        .add_systems(Update, go_on.run_if(in_state(Menu::Making)))
        .add_systems(OnExit(Menu::Making), |mut puzzles: ResMut<Puzzles>| puzzles.making = None);
}

/// Which puzzle to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PuzzleId {
    /// The day's puzzle with this number, which is also its seed.
    Daily(u64),
    Random(Grade),
}

impl PuzzleId {
    /// A day begins at midnight in UTC, so that everyone has the same puzzle at once.
    fn of_time(seconds: u64) -> Self {
        Self::Daily((seconds / 86_400 + 1).saturating_sub(FIRST_DAY))
    }

    pub fn today() -> Self {
        Self::of_time(platform::now())
    }

    /// The key that the puzzle's stars are saved under, if they are.
    pub fn key(self) -> Option<String> {
        if let Self::Daily(number) = self { Some(format!("{DAILY_KEY}{number}")) } else { None }
    }

    pub fn is_key(key: &str) -> bool {
        key.strip_prefix(DAILY_KEY).is_some_and(|number| number.parse::<u32>().is_ok())
    }
}

#[derive(Resource, Default)]
pub(in crate::view) struct Puzzles {
    making: Option<(PuzzleId, Task<Result<Puzzle, PuzzleMaker>>)>,
    /// How far the puzzle that is being made has got.
    pub stage: Stage,
    /// The latest puzzle of each sort.
    made: Vec<(PuzzleId, Source)>,
}

impl Puzzles {
    /// The open level's id, if it is a puzzle that was made here.
    pub fn id_of(&self, session: &Session) -> Option<PuzzleId> {
        let source = session.source.as_ref().filter(|_| session.mode != Mode::Testing)?;
        self.made.iter().find(|made| made.1 == *source).map(|made| made.0)
    }
}

fn work(mut maker: PuzzleMaker) -> Task<Result<Puzzle, PuzzleMaker>> {
    AsyncComputeTaskPool::get().spawn(async move {
        let began = Instant::now();
        while began.elapsed() < SLICE {
            if let Some(puzzle) = maker.step() {
                return Ok(puzzle);
            }
        }
        Err(maker)
    })
}

fn begin(action: On<Action>, mut commands: Commands, mut puzzles: ResMut<Puzzles>, time: Res<Time<Real>>) {
    let Action::Puzzle(id) = *action else { return };
    let (seed, grade) = match id {
        PuzzleId::Daily(_) if let Some((_, source)) = puzzles.made.iter().find(|made| made.0 == id).cloned() => {
            return commands.queue(|world: &mut World| open(world, source));
        }
        PuzzleId::Daily(number) => (number, Grade::Medium),
        PuzzleId::Random(grade) => (platform::now() * 1000 + u64::from(time.elapsed().subsec_millis()), grade),
    };
    puzzles.making = Some((id, work(PuzzleMaker::new(seed, grade, available_parallelism()))));
    puzzles.stage = default();
    commands.trigger(Action::Show(Menu::Making));
}

fn go_on(mut commands: Commands, mut puzzles: ResMut<Puzzles>) {
    let Some((id, done)) = puzzles.making.as_mut().and_then(|(id, task)| Some((*id, check_ready(task)?))) else {
        return;
    };
    match done {
        Err(maker) => (puzzles.stage, puzzles.making) = (maker.stage, Some((id, work(maker)))),
        Ok(Puzzle { level, solution }) => {
            let name = match id {
                PuzzleId::Daily(number) => format!("Daily puzzle {number}: {}", level.name),
                PuzzleId::Random(grade) => format!("{grade:?} puzzle: {}", level.name),
            };
            let document = Document { name: "puzzle.ron".to_owned(), text: Level { name, ..level }.to_ron() };
            let source = Source::holding(document).solved_by(&Replay::of_commands(solution).to_ron());
            puzzles.making = None;
            puzzles.made.retain(|made| made.0 != id);
            puzzles.made.push((id, source.clone()));
            commands.queue(|world: &mut World| open(world, source));
        }
    }
}

fn open(world: &mut World, source: Source) {
    let level = source.read().expect("a puzzle is a level with no errors");
    play_afresh(world, source, Mode::Playing, Arc::new(level), Vec::new());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_daily_puzzle_changes_at_midnight_in_utc() {
        let new_year_2027 = 1_798_761_600;
        assert_eq!([new_year_2027 - 1, new_year_2027].map(PuzzleId::of_time), [365, 366].map(PuzzleId::Daily));
        assert!(PuzzleId::is_key(&PuzzleId::Daily(366).key().unwrap()) && !PuzzleId::is_key("daily bread"));
    }
}
