//! The arguments that several subcommands share: a level to read, and a file to write.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use clap::{Args, ValueEnum};

use super::{Failure, Verdict, failure::say};
use crate::{
    level::{
        Document, Form, Level, Link, Message, Report, Source,
        import::{Options, Rule},
        write,
    },
    nav::Movement,
};

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Directions {
    Eight,
    Four,
}

impl From<Directions> for Movement {
    fn from(directions: Directions) -> Self {
        match directions {
            Directions::Eight => Self::Eight,
            Directions::Four => Self::Four,
        }
    }
}

#[derive(Args)]
pub(super) struct ReadingArgs {
    /// Move in this many directions, whatever the level says
    #[arg(long, ignore_case = true)]
    movement: Option<Directions>,
    /// What a Tiled, LDtk or CSV map's tiles mean. RULE is all, empty, shape, footprint, tile:N, tile:A-B,
    /// layer:NAME, object:NAME, class:NAME, value:LAYER/NAME or property:NAME; later ones win
    #[arg(long, value_name = "RULE=SYMBOL")]
    ground: Vec<Rule>,
    /// Which level of an LDtk project [default: the first]
    #[arg(long, value_name = "NAME")]
    ldtk_level: Option<String>,
}

impl ReadingArgs {
    /// The level that an argument names or holds, and the plan that came with it.
    pub fn resolve(&self, argument: &Path) -> Result<(Source, Option<Document>), Report> {
        let (source, plan) = match argument.to_str().filter(|text| Form::of(argument).is_err() && Link::is_in(text)) {
            Some(link) => Link::decode(link)?.unpack(),
            None => (Source::new(argument), None),
        };
        let mut source = source.moving(self.movement.map(Movement::from));
        source.import = Options { rules: self.ground.clone(), level: self.ldtk_level.clone() };
        Ok((source, plan))
    }
}

#[derive(Args)]
pub(super) struct LevelArg {
    /// A .ron, .map, .txt, .json, .tmx, .tmj, .ldtk or .csv file, the name of a built-in level, or a shared link
    pub level: PathBuf,
    #[command(flatten)]
    reading: ReadingArgs,
}

impl LevelArg {
    pub fn source_and_plan(&self) -> Result<(Source, Option<Document>), Report> {
        self.reading.resolve(&self.level)
    }

    pub fn read(&self) -> Result<Level, Report> {
        read(&self.source_and_plan()?.0)
    }
}

/// Reads the level, and tells the user how a map from another editor was taken.
pub(super) fn read(source: &Source) -> Result<Level, Report> {
    let (level, notes) = source.read_with_notes()?;
    for note in &notes {
        say(format_args!("note: {}: {note}", source.path.display()));
    }
    Ok(level)
}

#[cfg(feature = "rules")]
pub(super) fn read_playable(source: &Source) -> Result<Level, Report> {
    source.playable(read(source)?)
}

#[derive(Args)]
pub(super) struct OutputArg {
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

impl OutputArg {
    pub fn write(&self, level: &Level, out: &mut impl Write) -> Result<Verdict, Failure> {
        match &self.output {
            Some(path) if Form::of(path).is_ok_and(|form| form != Form::Ron) => {
                let message = Message::error("a level is written as RON, and would not be read back under this name");
                return Err(message.hint("end the name in .ron").in_file(path.display().to_string()).into());
            }
            Some(path) => write_file(path, &level.to_ron(), self.force)?,
            None => out.write_all(level.to_ron().as_bytes())?,
        }
        Ok(Verdict::Done)
    }
}

/// Replaces a file only if the user passed `--force`.
pub(super) fn write_file(path: &Path, text: &str, force: bool) -> Result<(), Report> {
    let written = if force { write::replace(path, text) } else { write::create(path, text) };
    written.map_err(|error| unwritable(path, &error))
}

pub(super) fn unwritable(path: &Path, error: &io::Error) -> Report {
    let message = match error.kind() {
        io::ErrorKind::AlreadyExists => Message::error("the file already exists").hint("pass --force to replace it"),
        _ => Message::error(format!("cannot write the file: {error}")),
    };
    message.in_file(path.display().to_string())
}
