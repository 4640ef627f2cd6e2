//! The flags that choose a way of searching.

use super::Failure;
use crate::lab::{Heuristic, Method, OpenListKind, Strategy};

#[derive(clap::Args)]
#[command(next_help_heading = "How to search")]
pub(super) struct MethodArg {
    /// The first five are exact, unless --heuristic or --weight spoils them [default: auto]
    #[arg(long, ignore_case = true)]
    algo: Option<Strategy>,
    /// For astar, jps, bidirectional and greedy [default: distance]
    #[arg(long, ignore_case = true)]
    heuristic: Option<Heuristic>,
    /// Multiply the heuristic by this, from 1 to 10
    #[arg(long, value_parser = weight)]
    weight: Option<f64>,
    /// Let the weight fall to 1 with depth
    #[arg(long, requires = "weight")]
    decay: bool,
    /// For those four and dijkstra [default: engine]
    #[arg(long, ignore_case = true)]
    open_list: Option<OpenListKind>,
}

fn weight(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|weight| (1.0..=10.0).contains(weight)).ok_or("use a number from 1 to 10")
}

impl MethodArg {
    pub fn is_given(&self) -> bool {
        self.algo.is_some()
    }

    pub fn method(&self) -> Result<Method, Failure> {
        let plain = Method::of(self.algo.unwrap_or_default());
        let wants_heuristic = self.heuristic.is_some() || self.weight.is_some();
        if (wants_heuristic && !plain.strategy.takes_heuristic())
            || (self.open_list.is_some() && !plain.strategy.takes_open_list())
        {
            return Err(Failure::Other(format!(
                "{} does not take those options: try --algo astar",
                plain.strategy.name()
            )));
        }
        Ok(Method {
            heuristic: self.heuristic.unwrap_or(plain.heuristic),
            weight: self.weight.unwrap_or(plain.weight),
            decays: self.decay,
            open_list: self.open_list.unwrap_or(plain.open_list),
            ..plain
        })
    }
}
