//! The subcommands that open the window.

use std::{path::PathBuf, sync::Arc};

use bevy::prelude::*;

use super::{
    Failure, Verdict,
    level_arg::{LevelArg, ReadingArgs, read_playable},
    sim::{CrowdArg, may_record},
};
use crate::{
    app,
    debug::{self, Overlay, Overlays},
    editor,
    level::{Campaign, Report, Source},
    session::Mode,
    view::{Screen, open_campaign},
};

#[derive(clap::Args)]
pub(super) struct Play {
    #[command(flatten)]
    level: LevelArg,
    /// Watch this replay
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Save the run as a replay when it ends or the window closes
    #[arg(long, value_name = "FILE", conflicts_with = "replay")]
    record: Option<PathBuf>,
    #[command(flatten)]
    crowd: CrowdArg,
    /// Start with these overlays on
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', ignore_case = true)]
    overlay: Vec<Overlay>,
}

#[derive(clap::Args)]
pub(super) struct Open {
    /// A level file of any form, the name of a built-in level, or a shared link
    level: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingArgs,
}

impl Play {
    pub fn run(&self) -> Result<Verdict, Failure> {
        if Source::new(&self.level.level).built_in().is_none() && Campaign::is_at(&self.level.level) {
            let campaign = Campaign::open(&self.level.level)?;
            return show(Screen::Title, |world| open_campaign(world, campaign));
        }
        let (source, level, replay) = self.level.with_replay(self.replay.as_deref())?;
        let (level, replay) = (Arc::new(level), replay.map(|replay| replay.commands).unwrap_or_default());
        may_record(self.record.as_deref())?;
        let mode = if self.replay.is_some() { Mode::Watching } else { Mode::for_shared(&replay) };
        let script = self.crowd.command(&level)?.into_iter().chain(replay).collect();
        show(Screen::Play, |world| {
            world.insert_resource(self.overlay.iter().copied().collect::<Overlays>());
            crate::view::play(world, Some(source), mode, level, script);
            world.resource_mut::<crate::view::Recording>().path.clone_from(&self.record);
        })
    }
}

impl Open {
    fn source(&self) -> Result<Option<Source>, Report> {
        self.level.as_deref().map(|level| Ok(self.reading.resolve(level)?.0)).transpose()
    }

    pub fn edit(&self) -> Result<Verdict, Failure> {
        let opening = editor::Opening::of(self.source()?.as_ref())?;
        show(Screen::Editor, |world| opening.begin(world))
    }

    pub fn lab(&self) -> Result<Verdict, Failure> {
        let lab = self.source()?.map(|source| read_playable(&source)).transpose()?.map(debug::Lab::new);
        show(Screen::Lab, |world| world.insert_resource(lab.unwrap_or_default()))
    }
}

pub(super) fn title() -> Result<Verdict, Failure> {
    show(Screen::Title, |_| {})
}

fn show(screen: Screen, set_up: impl FnOnce(&mut World)) -> Result<Verdict, Failure> {
    let no_window = |cause: String| {
        // On Windows, a game started from its icon has no terminal, so the error goes in a message box.
        #[cfg(windows)]
        if std::os::windows::io::AsRawHandle::as_raw_handle(&std::io::stderr()).is_null() {
            let _ = <winsafe::HWND as winsafe::prelude::Handle>::NULL.MessageBox(
                &cause,
                "Escort",
                winsafe::co::MB::ICONERROR,
            );
        }
        Failure::Other(format!("{cause}; `escort sim LEVEL` plays a level with no window"))
    };
    let mut app = app::assemble(screen).map_err(no_window)?;
    set_up(app.world_mut());
    Ok(if app.run().is_success() { Verdict::Done } else { Verdict::BadInput })
}
