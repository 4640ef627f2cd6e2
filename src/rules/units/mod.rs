//! Everyone who walks on the board, and what they do when they meet.

pub(super) mod bandits;
pub(super) mod convoys;
pub(super) mod crowd;
pub(super) mod guards;
pub(super) mod moods;
pub(super) mod posts;
pub(super) mod siege;
pub(super) mod townsfolk;
