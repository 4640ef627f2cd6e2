//! Reloads the level when its file is saved.
//!
//! It looks at the path five times a second. A watch on the file itself would be lost when an
//! editor saves by renaming, and would never fire on some network drives.

use std::{path::PathBuf, sync::Arc, time::Duration};

use bevy::{prelude::*, time::common_conditions::on_real_timer};

use super::{Mode, Session, begin};
use crate::{
    level::{Level, Report, Source},
    platform::Stamp,
    rules::Run,
    view::{Menu, Notice, Screen, Stage},
};

pub(super) fn plugin(app: &mut App) {
    let is_due = in_state(Screen::Play).and_then(on_real_timer(Duration::from_millis(200)));
    app.init_resource::<Watcher>()
        .add_systems(Update, reload.in_set(Stage::Act).run_if(is_due))
        .add_systems(OnExit(Screen::Play), |mut watcher: ResMut<Watcher>| *watcher = default());
}

#[derive(Resource, Default)]
pub(in crate::view) struct Watcher {
    seen: Option<(PathBuf, Option<Stamp>)>,
    is_read: bool,
    /// What is wrong with the file as it stands.
    pub fault: Option<Report>,
}

impl Watcher {
    /// The level, if the file has changed and then been left alone since the last look.
    fn look(&mut self, source: &Source) -> Option<Level> {
        let now = source.file().map(|path| (path.to_owned(), Stamp::of(path)));
        if now != self.seen {
            (self.seen, self.is_read) = (now, false);
            return None;
        }
        if std::mem::replace(&mut self.is_read, true) {
            return None;
        }
        let read = source.read_playable();
        self.fault = read.as_ref().err().cloned();
        read.ok()
    }
}

fn reload(world: &mut World) {
    let session = world.resource::<Session>();
    let Some(source) = session.source.clone().filter(|_| session.mode != Mode::Watching) else { return };
    let Some(level) = world.resource_mut::<Watcher>().look(&source) else { return };
    let run = world.resource::<Run>();
    if level != *run.level {
        begin(world, Arc::new(level), run.plan.clone());
        world.resource_mut::<NextState<Menu>>().set(Menu::None);
        world.trigger(Notice::plain("Reloaded"));
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn every_way_of_saving_reloads_twice_over_and_a_broken_save_is_reported() {
        let folder = tempfile::tempdir().unwrap();
        let (path, spare) = (folder.path().join("a.ron"), folder.path().join("a.tmp"));
        let in_place = |text: &str| fs::write(&path, text).unwrap();
        let by_rename = |text: &str| fs::write(&spare, text).and_then(|()| fs::rename(&spare, &path)).unwrap();
        let anew = |text: &str| fs::remove_file(&path).and_then(|()| fs::write(&path, text)).unwrap();
        let (source, mut watcher) = (Source::new(&path), Watcher::default());

        let ways: [&dyn Fn(&str); 6] = [&in_place, &by_rename, &by_rename, &anew, &anew, &in_place];
        for (count, save) in ways.into_iter().enumerate() {
            let name = count.to_string();
            // The second save has the same length, and comes within the same tick of the file system's clock.
            save("(version: 1, name: \"x\", map: [\"..\"])");
            let written = path.metadata().unwrap().modified().unwrap();
            assert!([(); 2].map(|()| watcher.look(&source))[1].is_some());
            save(&format!("(version: 1, name: {name:?}, map: [\"..\"])"));
            fs::File::options().write(true).open(&path).unwrap().set_modified(written).unwrap();
            let looks = [(); 3].map(|()| watcher.look(&source).map(|level| level.name));
            assert_eq!((looks, watcher.fault.is_some()), ([None, Some(name), None], false));

            save("(version: 1, name: \"half");
            assert_eq!([(); 2].map(|()| watcher.look(&source)), [None, None]);
            assert!(watcher.fault.as_ref().unwrap().to_string().contains("a.ron:1:"));
        }
    }
}
