use std::{io::Write, path::PathBuf};

use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder, available_parallelism};

use super::{
    Failure, Verdict,
    level_arg::{OutputArg, unwritable},
    sim::may_record,
};
use crate::{
    level::write,
    rules::{Grade, PuzzleMaker, Replay, Simulation},
};

#[derive(clap::Args)]
pub(super) struct Puzzle {
    /// One release gives the same puzzle for a seed on any system
    #[arg(long, value_name = "N")]
    seed: u64,
    #[arg(long, default_value = "medium", ignore_case = true)]
    grade: Grade,
    #[command(flatten)]
    output: OutputArg,
    /// Save the three-star plan as a replay
    #[arg(long, value_name = "REPLAY")]
    solution: Option<PathBuf>,
}

impl Puzzle {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict, Failure> {
        may_record(self.solution.as_deref())?;
        // No pool threads: the solver plays whole runs on threads of its own.
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(0).build());
        let puzzle = PuzzleMaker::new(self.seed, self.grade, available_parallelism()).finish();
        self.output.write(&puzzle.level, out)?;
        if let Some(path) = &self.solution {
            // The level has just been written, perhaps under this very name.
            may_record(Some(path))?;
            let mut simulation = Simulation::new(puzzle.level, puzzle.solution);
            simulation.play_until(u32::MAX);
            write::replace(path, Replay::record(simulation.world()).to_ron())
                .map_err(|error| unwritable(path, &error))?;
        }
        Ok(Verdict::Done)
    }
}
