use std::{io::Write, path::PathBuf};

use super::{Failure, Verdict, level_arg::LevelArg};
use crate::level::Link;

#[derive(clap::Args)]
pub(super) struct Share {
    #[command(flatten)]
    level: LevelArg,
    /// Put this replay in too
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Print a link to the site at this address, in place of the bare code
    #[arg(long, value_name = "URL")]
    site: Option<String>,
}

impl Share {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict, Failure> {
        let (_, level, replay) = self.level.with_replay(self.replay.as_deref())?;
        let plan = replay.map(|replay| replay.to_ron());
        let site = self.site.as_deref().and_then(|site| site.split('#').next());
        writeln!(out, "{}", Link { level: level.to_ron(), plan }.encode(site)?)?;
        Ok(Verdict::Done)
    }
}
