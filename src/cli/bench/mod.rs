mod experiments;
mod runner;
mod scenario;
mod table;
mod trial;

use std::{io::Write, path::PathBuf};

use super::{Failure, Verdict, method_arg::MethodArg};
use crate::{
    lab::{Method, Strategy},
    level::limits,
};
use experiments::Experiment;
use runner::Contender;
use scenario::Scenario;

#[derive(clap::Args)]
pub(super) struct Bench {
    /// A scenario of version 1, with NAME.map beside NAME.map.scen, or of version 2
    #[arg(value_name = "FILE.scen", required_unless_present = "experiment")]
    scenario: Option<PathBuf>,
    /// Take this many queries, evenly spaced, and keep every edit
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Run a named experiment on generated maps instead
    #[arg(long, value_name = "NAME", ignore_case = true, conflicts_with_all = ["scenario", "limit", "algo"])]
    experiment: Option<Experiment>,
    /// The seed of the experiment's first map
    #[arg(long, default_value_t = 1, conflicts_with = "scenario")]
    seed: u32,
    /// The size of the crowd, in the experiments `storm`, `town`, `rally` and `flood`
    #[arg(long, value_name = "N", conflicts_with = "scenario", value_parser = clap::value_parser!(u32).range(1..=i64::from(*limits::AGENTS.end())))]
    agents: Option<u32>,
    /// Print one JSON object; for a scenario, that is of one algorithm and no baseline
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    method: MethodArg,
}

impl Bench {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict, Failure> {
        let method = self.method.method()?;
        let Some(path) = &self.scenario else {
            let table = self
                .experiment
                .ok_or_else(|| Failure::Other("name a scenario or an --experiment".to_owned()))?
                .run(self.seed.into(), self.agents);
            table.print(self.json, out)?;
            return Ok(Verdict::yes_if(table.total("wrong") == 0.0));
        };
        let mut scenario = Scenario::read(path)?;
        if let Some(limit) = self.limit {
            scenario.thin(limit as usize);
        }
        if self.json {
            let result = trial::run(&scenario, Contender::Ours(method));
            writeln!(out, "{}", serde_json::to_string(&result)?)?;
            return Ok(Verdict::yes_if(result.all.is_some_and(|all| all.wrong == 0)));
        }
        let all = [Strategy::Dijkstra, Strategy::Bidirectional, Strategy::Astar, Strategy::Jps, Strategy::Auto]
            .map(Method::of);
        let table = trial::compare(
            path.display().to_string(),
            &scenario,
            if self.method.is_given() { std::slice::from_ref(&method) } else { &all },
        );
        table.print(false, out)?;
        Ok(Verdict::yes_if(table.total("wrong") == 0.0))
    }
}
