//! Errors in the game's part of a level.

use super::{
    Checker,
    Step::{self, Field, Index},
    entry,
};
use crate::{
    level::{
        Challenge, Trigger,
        limits::{AGENTS, BANDITS, CRATES, DISTANCES, DURATIONS, ESCORTS, PEOPLE, SPEEDS, TIMES},
    },
    nav::Cell,
};

impl Checker<'_> {
    pub(super) fn game_fields(&mut self) {
        let level = self.level;
        match level.king {
            Some(king) => self.on_open_ground(&[Field("king")], "the King", king),
            None if level.convoys.iter().all(|convoy| convoy.to.is_some()) => {}
            None => self.note(&[Field("convoys")], None, "there are convoys but no King", "add `king: (x, y)`"),
        }
        if let Some(captain) = level.captain {
            self.unit(&[Field("captain")], "the captain", captain, None);
        }
        self.goal();
        self.convoys();
        self.parts();
        self.patrols();
        self.townsfolk();
        self.gates();
        self.events();
        self.crowd();
        self.tuning();
    }

    fn kind(&mut self, path: &[Step], name: Option<&String>) {
        if let Some(name) = name.filter(|name| !self.level.kinds.contains_key(*name)) {
            let names: Vec<_> = self.level.kinds.keys().collect();
            let hint = if names.is_empty() {
                "define it under `kinds`".to_owned()
            } else {
                format!("the kinds are {names:?}")
            };
            self.note(path, None, format!("no kind is named {name:?}"), hint);
        }
    }

    fn has_room(&mut self, path: &[Step], what: &str, cell: Cell, kind: Option<&String>) {
        let Some((name, entry)) = kind.and_then(|name| self.level.kinds.get_key_value(name)) else {
            return self.on_open_ground(path, what, cell);
        };
        if self.on_map(path, what, cell) && !self.level.drawn_place(&self.legend, &entry.kind(), cell).is_open() {
            let hint = format!("it needs {0} x {0} cells that it can cross, with this one at the top left", entry.size);
            self.note(path, Some(cell), format!("{what} at {cell} is no place for a {name:?}"), hint);
        }
    }

    fn unit(&mut self, path: &[Step], what: &str, cell: Cell, kind: Option<&String>) {
        self.has_room(path, what, cell, kind);
        if self.level.gates.iter().any(|gate| gate.at == cell) {
            self.note(path, Some(cell), format!("{what} at {cell} is in a gateway"), "move it or the gate");
        }
    }

    fn goal(&mut self) {
        if let Some(Challenge::HomeBy(seconds)) = self.level.challenge {
            self.in_range(&[Field("challenge")], seconds, DURATIONS);
        }
        let Some(goal) = self.level.goal else { return };
        self.in_range(&[Field("goal"), Field("seconds")], goal.seconds, DURATIONS);
        let (path, carried) = ([Field("goal"), Field("crates")], self.level.crates());
        if goal.crates > carried {
            let text = format!("the goal is {} crates, but the convoys carry {carried}", goal.crates);
            self.note(&path, None, text, "lower the goal, or add crates or convoys");
        } else if goal.crates == 0 {
            self.note(&path, None, "the goal is no crates", "ask for at least one, or leave `goal` out for a sandbox");
        }
    }

    fn convoys(&mut self) {
        for (index, convoy) in self.level.convoys.iter().enumerate() {
            let (field, kind) = (|name| entry("convoys", index, name), convoy.kind.as_ref());
            self.unit(&field("depot"), "a convoy's depot", convoy.depot, kind);
            self.kind(&field("kind"), kind);
            match (convoy.to, self.level.king) {
                (Some(to), _) => self.has_room(&field("to"), "a convoy's destination", to, kind),
                (None, Some(king)) if kind.is_some() => self.has_room(&field("kind"), "the King", king, kind),
                (None, _) => {}
            }
            if let Some(by) = convoy.by {
                self.in_range(&field("by"), by, DURATIONS);
            }
            self.in_range(&field("leaves"), convoy.leaves, TIMES);
            self.in_range(&field("crates"), convoy.crates, CRATES);
            self.in_range(&field("escorts"), convoy.escorts, ESCORTS);
            self.in_range(&field("speed"), convoy.speed, SPEEDS);
        }
    }

    fn is_a_convoy(&mut self, path: &[Step], convoy: usize) {
        let count = self.level.convoys.len();
        if convoy >= count {
            self.note(path, None, format!("there is no convoy {convoy}"), format!("there are {count}, counted from 0"));
        }
    }

    fn parts(&mut self) {
        for (index, part) in self.level.parts.iter().enumerate() {
            self.is_a_convoy(&entry("parts", index, "convoy"), part.convoy);
        }
    }

    fn townsfolk(&mut self) {
        let mut total = 0_u32;
        for (index, folk) in self.level.townsfolk.iter().enumerate() {
            let field = |name| entry("townsfolk", index, name);
            if folk.stops.is_empty() {
                self.note(&field("stops"), None, "these townsfolk have no stops", "list at least one");
            }
            for (stop, &cell) in folk.stops.iter().enumerate() {
                self.unit(&[Field("townsfolk"), Index(index), Field("stops"), Index(stop)], "a stop", cell, None);
            }
            self.in_range(&field("people"), folk.people, PEOPLE);
            self.in_range(&field("speed"), folk.speed, SPEEDS);
            total = total.saturating_add(folk.people);
        }
        if total > *PEOPLE.end() && self.level.townsfolk.len() > 1 {
            let text = format!("there are {total} townsfolk, past the limit of {}", PEOPLE.end());
            self.note(&[Field("townsfolk")], None, text, "use fewer `people`");
        }
    }

    fn patrols(&mut self) {
        for (index, patrol) in self.level.patrols.iter().enumerate() {
            let field = |name| entry("patrols", index, name);
            if patrol.stops.is_empty() {
                self.note(&field("stops"), None, "a patrol has no stops", "list at least one: the first is its camp");
            }
            for (stop, &cell) in patrol.stops.iter().enumerate() {
                self.unit(
                    &[Field("patrols"), Index(index), Field("stops"), Index(stop)],
                    "a patrol's stop",
                    cell,
                    patrol.kind.as_ref(),
                );
            }
            self.kind(&field("kind"), patrol.kind.as_ref());
            self.in_range(&field("leaves"), patrol.leaves, TIMES);
            self.in_range(&field("bandits"), patrol.bandits, BANDITS);
            self.in_range(&field("sight"), patrol.sight, DISTANCES);
            self.in_range(&field("speed"), patrol.speed, SPEEDS);
            self.in_range(&field("rest"), patrol.rest, TIMES);
        }
    }

    fn gates(&mut self) {
        let gates = &self.level.gates;
        for (index, gate) in gates.iter().enumerate() {
            let field = |name| entry("gates", index, name);
            self.on_open_ground(&field("at"), "a gate", gate.at);
            self.in_range(&field("cooldown"), gate.cooldown, TIMES);
            for (name, seconds) in gate.cycle.iter().flat_map(|cycle| [("open", cycle.open), ("shut", cycle.shut)]) {
                self.in_range(&[Field("gates"), Index(index), Field("cycle"), Field(name)], seconds, DURATIONS);
            }
            if gates[..index].iter().any(|other| other.at == gate.at) {
                self.note(&field("at"), Some(gate.at), format!("two gates stand at {}", gate.at), "remove one");
            }
            if !gate.name.is_empty() && gates[..index].iter().any(|other| other.name == gate.name) {
                self.note(&field("name"), Some(gate.at), format!("two gates are named {:?}", gate.name), "rename one");
            }
        }
    }

    fn events(&mut self) {
        let names: Vec<_> =
            self.level.gates.iter().map(|gate| gate.name.as_str()).filter(|name| !name.is_empty()).collect();
        for (index, event) in self.level.events.iter().enumerate() {
            self.in_range(&entry("events", index, "at"), event.at, TIMES);
            let when = entry("events", index, "when");
            match event.when {
                Some(Trigger::Plate { at }) => _ = self.on_map(&when, "a plate", at),
                Some(Trigger::Delivery { convoy }) => self.is_a_convoy(&when, convoy),
                None => {}
            }
            for (name, corner) in ["from", "to"].into_iter().zip(event.what.area().into_iter().flatten()) {
                self.on_map(&[Field("events"), Index(index), Field("what"), Field(name)], "an event's corner", corner);
            }
            if let Some(name) = event.what.gate().filter(|name| !names.contains(name)) {
                let hint = if names.is_empty() {
                    "give a gate that `name`".to_owned()
                } else {
                    format!("the gates are {names:?}")
                };
                self.note(&entry("events", index, "what"), None, format!("no gate is named {name:?}"), hint);
            }
        }
    }

    fn crowd(&mut self) {
        let Some(crowd) = self.level.crowd else { return };
        self.in_range(&[Field("crowd"), Field("agents")], crowd.agents, AGENTS);
        self.in_range(&[Field("crowd"), Field("shared_goals")], crowd.shared_goals, 0..=1000);
        self.in_range(&[Field("crowd"), Field("speed")], crowd.speed, SPEEDS);
    }

    fn tuning(&mut self) {
        let tuning = self.level.tuning;
        for (name, value, range) in [
            ("escort_pace", tuning.escort_pace, SPEEDS),
            ("chase_pace", tuning.chase_pace, SPEEDS),
            ("captain_speed", tuning.captain_speed, SPEEDS),
            ("captain_strength", tuning.captain_strength.into(), 0.0..=99.0),
            ("guard_reach", tuning.guard_reach, DISTANCES),
            ("robbery", tuning.robbery, TIMES),
            ("patience", tuning.patience, TIMES),
            ("lie_low", tuning.lie_low, TIMES),
            ("breaking", tuning.breaking, TIMES),
            ("stone_reach", tuning.stone_reach, DISTANCES),
            ("fear", tuning.fear, 0.0..=100.0),
            ("forcing", tuning.forcing, TIMES),
        ] {
            self.in_range(&[Field("tuning"), Field(name)], value, range);
        }
    }
}
