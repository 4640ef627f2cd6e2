//! The `escort` command: arguments and printing, one file a subcommand.

mod bench;
mod check;
mod convert;
mod failure;
mod generate;
mod level_arg;
mod method_arg;
mod output;
#[cfg(feature = "rules")]
mod puzzle;
mod route;
#[cfg(feature = "rules")]
mod share;
#[cfg(feature = "rules")]
mod sim;
#[cfg(feature = "rules")]
mod sim_timings;
#[cfg(feature = "rules")]
mod solve;
#[cfg(feature = "desktop")]
mod window;

use std::{
    io::{BufWriter, Write},
    process::ExitCode,
};

use clap::{Parser, Subcommand};

use {failure::Failure, output::Output};

const EXAMPLES: &str = "\
Examples:
  escort                                    open the game
  escort play my-level.ron                  play a level, reloading it whenever it is saved
  escort convert ford -o my-level.ron       save a built-in level as a file to edit
  escort route ford --from 2,9 --to 30,9    draw the cheapest route as text
  escort gen caves --size 80x40 --seed 7    print a generated level

Exit status: 0 done, 1 a clean \"no\" (no route, a lost level, a wrong length), 2 bad input or usage.";

/// A small game about changing the cheapest route, and the exact pathfinder under it
#[derive(Parser)]
#[command(name = "escort", version, after_help = EXAMPLES, arg_required_else_help = !cfg!(feature = "desktop"))]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Open a level, or a campaign of your own, at once
    #[cfg(feature = "desktop")]
    Play(window::Play),
    /// Open the level editor, on a file that need not exist yet
    #[cfg(feature = "desktop")]
    Edit(window::Open),
    /// Watch two searches side by side
    #[cfg(feature = "desktop")]
    Lab(window::Open),
    /// Play a level with no window
    #[cfg(feature = "rules")]
    Sim(sim::Sim),
    /// Look for a three-star plan with the fewest pieces
    #[cfg(feature = "rules")]
    Solve(solve::Solve),
    /// Make a puzzle and its three-star plan from a seed
    #[cfg(feature = "rules")]
    Puzzle(puzzle::Puzzle),
    /// Print a code that holds a level, to paste into the game or the site
    #[cfg(feature = "rules")]
    Share(share::Share),
    /// Report everything that is wrong with levels
    Check(check::Check),
    /// Find the cheapest route, or many from a script
    Route(route::Route),
    /// Time the searches on a benchmark scenario, or run an experiment
    Bench(bench::Bench),
    /// Generate a level from a seed
    Gen(generate::Generate),
    /// Write a level of any form, or a built-in one, as RON
    Convert(convert::Convert),
}

/// How a command that ran to its end came out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Done = 0,
    No = 1,
    BadInput = 2,
}

impl Verdict {
    fn yes_if(condition: bool) -> Self {
        if condition { Self::Done } else { Self::No }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let command = Arguments::parse().command;
    let may_be_endless = matches!(&command, Some(Command::Route(route)) if route.is_script());
    let mut out = BufWriter::new(Output { stops_when_unread: may_be_endless });
    let result = match command {
        #[cfg(feature = "desktop")]
        None => window::title(),
        #[cfg(not(feature = "desktop"))]
        None => Ok(Verdict::BadInput),
        #[cfg(feature = "desktop")]
        Some(Command::Play(play)) => play.run(),
        #[cfg(feature = "rules")]
        Some(Command::Sim(sim)) => sim.run(&mut out),
        #[cfg(feature = "desktop")]
        Some(Command::Edit(open)) => open.edit(),
        #[cfg(feature = "desktop")]
        Some(Command::Lab(open)) => open.lab(),
        #[cfg(feature = "rules")]
        Some(Command::Share(share)) => share.run(&mut out),
        #[cfg(feature = "rules")]
        Some(Command::Solve(solve)) => solve.run(&mut out),
        #[cfg(feature = "rules")]
        Some(Command::Puzzle(puzzle)) => puzzle.run(&mut out),
        Some(Command::Check(check)) => check.run(&mut out),
        Some(Command::Route(route)) => route.run(&mut out),
        Some(Command::Bench(bench)) => bench.run(&mut out),
        Some(Command::Gen(generate)) => generate.run(&mut out),
        Some(Command::Convert(convert)) => convert.run(&mut out),
    };
    let flushed = out.flush();
    let verdict = result.and_then(|verdict| Ok(flushed.map(|()| verdict)?)).unwrap_or_else(Failure::tell);
    ExitCode::from(verdict as u8)
}
