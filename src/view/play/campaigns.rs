//! The campaigns in the menu: the built-in one, and those that the player has opened.

use std::path::PathBuf;

use bevy::prelude::*;
use serde::Deserialize;

use super::Progress;
use crate::{
    level::{Campaign, Source, write::RonWriter},
    platform::{Slot, Store},
    view::{Menu, Notice, Screen},
};

const VERSION: u32 = 1;
/// How many of the player's most recently opened campaigns the menu lists.
const MOST_LISTED: usize = 3;

pub(super) fn plugin(app: &mut App) {
    let mut slot = Slot::new(Store::open(), "campaigns.ron", "your list of campaigns");
    // A list that cannot be read is ignored here, and reported when the player next opens a campaign.
    let paths =
        slot.load(VERSION, |saved: &Saved| saved.version).ok().flatten().map(|saved| saved.paths).unwrap_or_default();
    let own = paths.iter().filter_map(|path| Campaign::open(path).ok()).take(MOST_LISTED);
    app.insert_resource(Campaigns { all: [Campaign::built_in()].into_iter().chain(own).collect(), shown: 0, slot });
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    version: u32,
    #[serde(default)]
    paths: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LevelId {
    pub campaign: usize,
    pub index: usize,
}

#[derive(Resource)]
pub(in crate::view) struct Campaigns {
    pub all: Vec<Campaign>,
    /// The index of the campaign that the menus offer.
    pub shown: usize,
    slot: Slot,
}

impl Campaigns {
    pub fn levels(&self, campaign: usize) -> impl Iterator<Item = LevelId> + use<> {
        (0..self.all[campaign].levels().count()).map(move |index| LevelId { campaign, index })
    }

    pub fn source(&self, level: LevelId) -> &Source {
        self.all[level.campaign].levels().nth(level.index).expect("ids come from this list")
    }

    pub fn key(&self, level: LevelId) -> String {
        self.all[level.campaign].key(self.source(level))
    }

    /// The key of every level in the menu.
    pub fn keys(&self) -> Vec<String> {
        self.all.iter().flat_map(|campaign| campaign.levels().map(|level| campaign.key(level))).collect()
    }

    pub fn find(&self, source: &Source) -> Option<LevelId> {
        let campaigns = [self.shown].into_iter().chain(0..self.all.len());
        campaigns.flat_map(|campaign| self.levels(campaign)).find(|&level| self.source(level) == source)
    }

    pub fn is_side_road(&self, level: LevelId) -> bool {
        self.all[level.campaign].is_side_road(self.source(level))
    }

    /// The next level on the main road.
    pub fn after(&self, level: LevelId) -> Option<LevelId> {
        self.levels(level.campaign).skip(level.index + 1).find(|&next| !self.is_side_road(next))
    }

    /// The level after the last one that was beaten, or else the first that was skipped.
    pub fn next_to_play(&self, campaign: usize, progress: &Progress) -> Option<LevelId> {
        let is_beaten = |level: &LevelId| progress.stars(&self.key(*level)) > 0;
        let last_beaten = self.levels(campaign).filter(is_beaten).last();
        last_beaten
            .and_then(|level| self.after(level))
            .or_else(|| self.levels(campaign).find(|level| !is_beaten(level)))
    }
}

/// Gives a campaign its place in the menu, and shows it there.
pub(crate) fn open_campaign(world: &mut World, campaign: Campaign) {
    let mut campaigns = world.resource_mut::<Campaigns>();
    campaigns.all.retain(|other| other.path != campaign.path);
    campaigns.all.insert(1, campaign);
    campaigns.all.truncate(1 + MOST_LISTED);
    campaigns.shown = 1;
    let paths = campaigns.all.iter().filter_map(|campaign| campaign.path.as_ref()?.to_str());
    if let Err(trouble) = campaigns.slot.save(&RonWriter::new(VERSION).list("paths", paths).finish()) {
        world.trigger(Notice::bad(trouble));
    }
    Screen::Title.show(world, Menu::Levels);
}
