//! A set of agents, as a bit for each.

use super::AgentId;

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct AgentSet(Vec<u64>);

impl AgentSet {
    pub fn insert(&mut self, agent: AgentId) {
        self.set(agent, true);
    }

    pub fn set(&mut self, agent: AgentId, is_in: bool) {
        let (word, bit) = (agent.index() / 64, agent.index() % 64);
        self.0.resize(self.0.len().max(word + 1), 0);
        self.0[word] = self.0[word] & !(1 << bit) | u64::from(is_in) << bit;
    }

    pub fn contains(&self, agent: AgentId) -> bool {
        self.0.get(agent.index() / 64).is_some_and(|word| word >> (agent.index() % 64) & 1 == 1)
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// The agents, in order of id.
    pub fn iter(&self) -> impl Iterator<Item = AgentId> {
        members(self.0.iter().copied())
    }
}

/// The agents whose bits are set in these words.
fn members(words: impl Iterator<Item = u64>) -> impl Iterator<Item = AgentId> {
    words.enumerate().flat_map(|(group, word)| ones(word).map(move |bit| AgentId((group * 64 + bit) as u32)))
}

fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}
