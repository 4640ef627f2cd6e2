//! Makes a puzzle from a seed.
//!
//! A plan is planted on new land a command at a time: a threat is added that the plan loses to, and then a command that
//! beats the threat. The puzzle is kept if the solver finds no plan with fewer pieces, and guessing does not win it.

mod finish;
mod plant;

use std::{
    fmt,
    ops::RangeInclusive,
    pin::Pin,
    sync::mpsc::{Receiver, channel},
};

use bevy::tasks::futures::now_or_never;

use super::Stamped;
use crate::{dice::Dice, level::Level};
use plant::Planter;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Grade {
    /// Two commands
    Easy,
    /// Three commands
    Medium,
    /// Four or five commands, and not all at the start
    Hard,
}

impl Grade {
    pub const ALL: [Self; 3] = [Self::Easy, Self::Medium, Self::Hard];

    /// How many commands the solution may have.
    pub fn commands(self) -> RangeInclusive<usize> {
        match self {
            Self::Easy => 2..=2,
            Self::Medium => 3..=3,
            Self::Hard => 4..=5,
        }
    }
}

/// How far the making of a puzzle has got.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stage {
    /// How many maps have been given up.
    dropped: u32,
    /// How many threats on the present map have an answer.
    planted: usize,
    is_checking: bool,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Valley {}: ", self.dropped + 1)?;
        if self.is_checking {
            f.write_str("checking that it is fair")
        } else {
            write!(f, "setting trap {}", self.planted + 1)
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Puzzle {
    pub level: Level,
    /// A plan that earns three stars, and needs each of its commands.
    pub solution: Vec<Stamped>,
}

/// A puzzle that is being made. The work is done in short steps, so that a browser's one thread can draw in between.
pub(crate) struct PuzzleMaker {
    work: Pin<Box<dyn Future<Output = Puzzle> + Send>>,
    stages: Receiver<Stage>,
    pub stage: Stage,
}

impl PuzzleMaker {
    /// The puzzle depends on the seed and the grade alone, and not on the number of threads.
    pub fn new(seed: u64, grade: Grade, threads: usize) -> Self {
        let (sender, stages) = channel();
        let work = async move {
            let (mut planter, mut dropped) =
                (Planter::new(Dice::new(seed.wrapping_mul(3).wrapping_add(grade as u64)), grade), 0);
            loop {
                let report = |planted, is_checking| _ = sender.send(Stage { dropped, planted, is_checking });
                if let Some(draft) = planter.plant(|planted| report(planted, false)).await {
                    report(draft.solution.len(), true);
                    if let Some(puzzle) = finish::vouched(draft, threads).await {
                        return puzzle;
                    }
                }
                dropped += 1;
            }
        };
        Self { work: Box::pin(work), stages, stage: Stage::default() }
    }

    /// Plays a few plans. Must not be called again once it has returned the puzzle.
    pub fn step(&mut self) -> Option<Puzzle> {
        let puzzle = now_or_never(&mut self.work);
        self.stage = self.stages.try_iter().last().unwrap_or(self.stage);
        puzzle
    }

    pub fn finish(mut self) -> Puzzle {
        loop {
            if let Some(puzzle) = self.step() {
                return puzzle;
            }
        }
    }
}
