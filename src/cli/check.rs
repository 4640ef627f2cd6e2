use std::{
    io::Write,
    path::{Path, PathBuf},
};

use super::{
    Failure, Verdict,
    failure::show,
    level_arg::{ReadingArgs, read},
};
use crate::level::{Campaign, Report, Source, printable};

#[derive(clap::Args)]
pub(super) struct Check {
    /// Files of any form, campaigns, names of built-in levels, or shared links
    #[arg(required = true, value_name = "LEVEL")]
    levels: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    reading: ReadingArgs,
}

impl Check {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict, Failure> {
        let mut verdict = Verdict::Done;
        for source in self.levels.iter().flat_map(|path| self.sources(path)) {
            let checked = source.and_then(|source| {
                let (level, (document, form)) = (read(&source)?, source.document()?);
                let warnings = level.warnings();
                Ok((warnings.len(), document.report(form, warnings), level, source.path))
            });
            match checked {
                Ok((count, warnings, level, path)) => {
                    show(&warnings);
                    let remark = match count {
                        0 => String::new(),
                        1 => ", 1 warning".to_owned(),
                        count => format!(", {count} warnings"),
                    };
                    let fails = self.strict && count > 0;
                    verdict = verdict.max(Verdict::yes_if(!fails));
                    let word = if fails { "failed" } else { "ok" };
                    writeln!(
                        out,
                        "{}: {word}, {} x {}{remark}",
                        printable(&path.to_string_lossy()),
                        level.map.width(),
                        level.map.height()
                    )?;
                    out.flush()?;
                }
                Err(errors) => {
                    show(&errors);
                    verdict = Verdict::BadInput;
                }
            }
        }
        Ok(verdict)
    }

    fn sources(&self, path: &Path) -> Vec<Result<Source, Report>> {
        if Source::new(path).built_in().is_some() || !Campaign::is_at(path) {
            return vec![self.reading.resolve(path).map(|resolved| resolved.0)];
        }
        Campaign::open(path)
            .map_or_else(|report| vec![Err(report)], |campaign| campaign.levels().cloned().map(Ok).collect())
    }
}
