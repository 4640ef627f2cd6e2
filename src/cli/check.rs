use std::{io::Write, path::PathBuf};

use super::{Failure, Verdict, failure::show};
use crate::level::Document;

#[derive(clap::Args)]
pub(super) struct Check {
    /// Files of any form, or names of built-in levels
    #[arg(required = true, value_name = "LEVEL")]
    levels: Vec<PathBuf>,
}

impl Check {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict, Failure> {
        let mut verdict = Verdict::Done;
        for path in &self.levels {
            let checked = Document::of_level(path).and_then(|(document, form)| {
                let level = document.level(form)?;
                Ok((document.report(form, level.warnings()), level))
            });
            match checked {
                Ok((warnings, level)) => {
                    show(&warnings);
                    let remark = match warnings.messages.len() {
                        0 => String::new(),
                        1 => ", 1 warning".to_owned(),
                        count => format!(", {count} warnings"),
                    };
                    writeln!(out, "{}: ok, {} x {}{remark}", path.display(), level.map.width(), level.map.height())?;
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
}
