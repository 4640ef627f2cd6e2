use std::io::Write;

use super::{
    Failure, Verdict,
    level_arg::{LevelArg, OutputArg},
};

#[derive(clap::Args)]
pub(super) struct Convert {
    #[command(flatten)]
    level: LevelArg,
    #[command(flatten)]
    output: OutputArg,
}

impl Convert {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict, Failure> {
        self.output.write(&self.level.read()?, out)
    }
}
