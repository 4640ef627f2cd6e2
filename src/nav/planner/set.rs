//! A set of agents, as a bit for each.

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::AgentId;

/// A snapshot holds the ids, since the size of the set's own blocks differs between platforms.
#[derive(Clone, Default)]
pub(super) struct AgentSet(FixedBitSet);

impl Serialize for AgentSet {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.ones().collect::<Vec<_>>().serialize(to)
    }
}

impl<'de> Deserialize<'de> for AgentSet {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Vec::<usize>::deserialize(from).map(|ids| Self(ids.into_iter().collect()))
    }
}

impl AgentSet {
    pub fn set(&mut self, agent: AgentId, is_in: bool) {
        self.0.grow(agent.index() + 1);
        self.0.set(agent.index(), is_in);
    }

    pub fn insert(&mut self, agent: AgentId) {
        self.set(agent, true);
    }

    pub fn contains(&self, agent: AgentId) -> bool {
        self.0.contains(agent.index())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_clear()
    }

    /// The agents, in order of id.
    pub fn iter(&self) -> impl Iterator<Item = AgentId> {
        self.0.ones().map(|index| AgentId(index as u32))
    }
}
