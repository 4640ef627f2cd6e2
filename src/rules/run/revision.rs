//! Second thoughts: a player's command replaces one of the same tick that it makes pointless.

use crate::rules::{Command, Escort, Refusal, Run, Stamped};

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
        match command {
            Command::Post { at, .. } => before.job.post() == Some(at),
            Command::HandOver { convoy, .. } => (before.convoy, before.job.post()) == (convoy, None),
            _ => before.job.post().is_none() && command.undoes(self.plan[index].1),
        }
    }

    fn before_order(&self, command: Command) -> Option<&Escort> {
        self.before_orders.iter().find(|before| Some(before.number) == command.guard())
    }

    /// The plan as it would be if this command were given now.
    pub fn plan_with(&self, command: Command) -> Vec<Stamped> {
        let (mut plan, overruled) = (self.plan.clone(), self.overruled_by(command));
        overruled.inspect(|&index| _ = plan.remove(index));
        if self.would_undo(command) {
            return plan;
        }
        // With the earlier order gone, the guard is with his old convoy, and going back to that is free.
        let command = match (command, overruled.and(self.before_order(command))) {
            (Command::HandOver { guard, convoy }, Some(before)) if before.convoy == convoy => Command::Recall { guard },
            _ => command,
        };
        plan.insert(plan.partition_point(|stamped| stamped.0 <= self.tick), Stamped(self.tick, command));
        plan
    }

    /// Corrects the verdict on a command, given that the command takes the place of any that it overrules.
    pub fn as_revision(&self, command: Command, verdict: Result<(), Refusal>) -> Result<(), Refusal> {
        let frees_an_order = self.overruled_by(command).is_some_and(|index| self.plan[index].1.uses_a_piece());
        match verdict {
            Err(Refusal::Taken(_)) => verdict,
            _ if self.would_undo(command) => Ok(()),
            Err(Refusal::NoOrders) if frees_an_order => Ok(()),
            verdict => verdict,
        }
    }
}
