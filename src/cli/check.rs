use std::{io::Write, path::PathBuf};

use super::{Failure, Verdict, failure::show, level_arg::resolve};

#[derive(clap::Args)]
pub(super) struct Check {
    /// Files of any form, names of built-in levels, or shared links
    #[arg(required = true, value_name = "LEVEL")]
    levels: Vec<PathBuf>,
}

impl Check {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict, Failure> {
        let mut verdict = Verdict::Done;
        for path in &self.levels {
            let checked = resolve(path).and_then(|(source, _)| {
                let (document, form) = source.document()?;
                let level = document.level(form)?;
                Ok((document.report(form, level.warnings()), level, source.path))
            });
            match checked {
                Ok((warnings, level, path)) => {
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
