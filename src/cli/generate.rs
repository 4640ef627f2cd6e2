use std::io::Write;

use super::{Failure, Verdict, level_arg::OutputArg};
use crate::{
    level::generate::{Kind, Recipe},
    nav::Grid,
};

#[derive(clap::Args)]
pub(super) struct Generate {
    #[arg(default_value = "countryside", ignore_case = true)]
    kind: Kind,
    /// Width and height, such as 64x40, or one number for a square
    #[arg(long, default_value = "48x28", value_parser = size)]
    size: (u32, u32),
    /// The same seed always gives the same level
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The share of cells that are walls, from 0 to 1; for `scatter` [default: 0.2]
    #[arg(long, value_parser = share)]
    density: Option<f64>,
    #[command(flatten)]
    output: OutputArg,
}

fn size(text: &str) -> Result<(u32, u32), String> {
    let (width, height) = text.split_once(['x', 'X', '×', ',']).unwrap_or((text, text));
    let side = |side: &str| side.trim().parse().ok().filter(|side| (1..=Grid::MAX_SIDE).contains(side));
    side(width)
        .zip(side(height))
        .ok_or_else(|| format!("write it as 64x40, with sides from 1 to the limit of {}", Grid::MAX_SIDE))
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("use a number from 0 to 1, such as 0.3 for 30%")
}

impl Generate {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict, Failure> {
        if self.density.is_some() && self.kind != Kind::Scatter {
            return Err(Failure::Other("--density is only for `scatter` maps".to_owned()));
        }
        let recipe = Recipe::new(self.kind, self.size.0, self.size.1, self.seed);
        self.output.write(&Recipe { density: self.density.unwrap_or(recipe.density), ..recipe }.level(), out)
    }
}
