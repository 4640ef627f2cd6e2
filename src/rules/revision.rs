//! Second thoughts: a player's command replaces one of the same tick that it makes pointless.

use super::{Command, Escort, Refusal, Run, Stamped};

impl Run {
    /// The index in the plan of a command of this tick that `command` would make pointless.
    pub fn overruled_by(&self, command: Command) -> Option<usize> {
        let stands =
            |stamped: &Stamped| stamped.0 == self.tick && command.overrules(stamped.1) && self.log.contains(stamped);
        self.plan.iter().rposition(stands)
    }

    /// Whether this command would merely undo another of this tick.
    fn would_undo(&self, command: Command) -> bool {
        let Some(index) = self.overruled_by(command) else { return false };
        let Some(before) = self.before_order(command) else { return command.undoes(self.plan[index].1) };
        let puts_back = match command {
            Command::Post { at, .. } => before.job.post() == Some(at),
            Command::HandOver { convoy, .. } => (before.convoy, before.job.post()) == (convoy, None),
            _ => before.job.post().is_none() && command.undoes(self.plan[index].1),
        };
        puts_back && !self.is_relied_on(index)
    }

    fn before_order(&self, command: Command) -> Option<&Escort> {
        self.before_orders.iter().find(|before| Some(before.number) == command.guard())
    }

    /// Whether this order of the plan clears a post for a later command of the same tick.
    fn is_relied_on(&self, index: usize) -> bool {
        let cleared = self.before_order(self.plan[index].1).and_then(|before| before.job.post());
        let mut later = self.plan[index + 1..].iter().take_while(|later| later.0 == self.tick);
        cleared.is_some() && later.any(|later| later.1.cell() == cleared)
    }

    /// The plan as it would be if this command were given now.
    pub fn plan_with(&self, command: Command) -> Vec<Stamped> {
        let (mut plan, overruled) = (self.plan.clone(), self.overruled_by(command));
        overruled.inspect(|&index| _ = plan.remove(index));
        if self.would_undo(command) {
            return plan;
        }
        let before = overruled.and(self.before_order(command));
        let recall = before.map(|before| Command::Recall { guard: before.number });
        // With the earlier order gone, the guard is with his old convoy, and going back to that is free.
        let is_recall =
            matches!(command, Command::HandOver { convoy, .. } if before.is_some_and(|before| before.convoy == convoy));
        let command = recall.filter(|_| is_recall).unwrap_or(command);
        let mut place = plan.partition_point(|stamped| stamped.0 <= self.tick);
        if let Some((index, recall)) = overruled.filter(|&index| self.is_relied_on(index)).zip(recall) {
            // When two guards change posts, one must leave his before either can take the other's.
            if command.cell().is_some_and(|at| self.before_orders.iter().any(|other| other.job.post() == Some(at))) {
                plan.insert(index, Stamped(self.tick, recall));
                place += 1;
            } else {
                place = index;
            }
        }
        plan.insert(place, Stamped(self.tick, command));
        plan
    }

    /// Corrects the verdict on a command, given that the command takes the place of any that it overrules.
    pub fn as_revision(&self, command: Command, verdict: Result<(), Refusal>) -> Result<(), Refusal> {
        let frees_an_order = self.overruled_by(command).is_some_and(|index| self.plan[index].1.uses_a_piece());
        match verdict {
            _ if self.would_undo(command) => Ok(()),
            Err(Refusal::NoOrders) if frees_an_order => Ok(()),
            verdict => verdict,
        }
    }
}
