//! Writes a level's changes into its text, and leaves the rest as its author typed it.

use std::ops::Range;

use super::{
    Document, Form, Level,
    syntax::{Container, Item},
};

/// `text` with what differs in `level` rewritten. Comments, order and layout stay.
pub(crate) fn patched(text: &str, level: &Level) -> String {
    let parse = |text: &str| Document { name: String::new(), text: text.to_owned() }.parse(Form::Ron).ok();
    let (Some(old), new) = (parse(text).map(|old| old.to_ron()), level.to_ron()) else { return level.to_ron() };
    let mut patch = Patch { texts: [text, &old, &new], edits: Vec::new() };
    patch.value([text, &old, &new].map(|text| 0..text.len()));
    patch.edits.sort_by_key(|edit| (edit.0.start, edit.0.end));

    let (mut result, mut copied) = (String::new(), 0);
    for (gone, added) in patch.edits {
        result.extend([&text[copied..gone.start.max(copied)], &added]);
        copied = copied.max(gone.end);
    }
    result += &text[copied..];
    // If the patched text does not read back as the level, give up the author's layout and use the tidy text.
    if parse(&result).as_ref() == Some(level) { result } else { new }
}

/// Compares the tidy texts of the old and the new level, and edits the author's text where they differ.
struct Patch<'a> {
    /// The author's text, the old level's tidy text and the new level's.
    texts: [&'a str; 3],
    edits: Vec<(Range<usize>, String)>,
}

impl Patch<'_> {
    fn value(&mut self, [typed, old, new]: [Range<usize>; 3]) {
        let [text, old_text, new_text] = self.texts;
        if old_text[old.clone()] == new_text[new.clone()] {
            return;
        }
        let containers = Container::at(text, typed.clone())
            .zip(Container::at(old_text, old.clone()))
            .zip(Container::at(new_text, new.clone()));
        match containers {
            Some(((own, was), now)) if old_text[old.start..=was.open] == new_text[new.start..=now.open] => {
                if was.entries.iter().chain(&now.entries).any(|entry| entry.key.is_some()) {
                    self.fields(&own, &was, &now);
                } else {
                    self.items(&own, &was, &now);
                }
            }
            _ => self.edits.push((typed, new_text[new].to_owned())),
        }
    }

    fn fields(&mut self, own: &Container, was: &Container, now: &Container) {
        let (mut previous, mut added) = (None, Vec::new());
        for entry in &now.entries {
            let key = entry.key.as_deref().unwrap_or_default();
            match (own.get(key), was.get(key)) {
                (Some(typed), Some(old)) => self.value([typed, old, entry].map(|entry| entry.value.clone())),
                (Some(typed), None) => {
                    self.edits.push((typed.value.clone(), self.texts[2][entry.value.clone()].to_owned()));
                }
                // A default that the author left out, and that still holds.
                (None, Some(old)) if self.texts[1][old.value.clone()] == self.texts[2][entry.value.clone()] => {}
                (None, _) => added.push((previous, entry)),
            }
            previous = own.get(key).or(previous);
        }
        for run in added.chunk_by(|a, b| a.0.map(|entry| entry.start) == b.0.map(|entry| entry.start)) {
            self.insert(own, run[0].0, run.iter().map(|added| added.1));
        }
        let gone = was.entries.iter().filter_map(|old| old.key.as_deref()).filter(|key| now.get(key).is_none());
        gone.filter_map(|key| own.get(key)).for_each(|entry| self.remove(entry));
    }

    fn items(&mut self, own: &Container, was: &Container, now: &Container) {
        let is_same =
            |(old, new): &(&Item, &Item)| self.texts[1][old.value.clone()] == self.texts[2][new.value.clone()];
        let head = was.entries.iter().zip(&now.entries).take_while(is_same).count();
        let tail = was.entries[head..].iter().rev().zip(now.entries[head..].iter().rev()).take_while(is_same).count();
        let [old_end, new_end] = [was, now].map(|list| list.entries.len() - tail);
        let paired = old_end.min(new_end);
        for ((typed, old), new) in own.entries.iter().zip(&was.entries).zip(&now.entries).take(paired).skip(head) {
            self.value([typed, old, new].map(|entry| entry.value.clone()));
        }
        own.entries.iter().take(old_end).skip(paired).for_each(|entry| self.remove(entry));
        self.insert(
            own,
            paired.checked_sub(1).and_then(|last| own.entries.get(last)),
            now.entries[paired..new_end].iter(),
        );
    }

    /// Inserts entries, each on a line of its own if the neighbouring entry has one.
    fn insert<'e>(&mut self, own: &Container, after: Option<&Item>, entries: impl Iterator<Item = &'e Item>) {
        let [text, _, new_text] = self.texts;
        let entries: Vec<_> = entries.map(|entry| &new_text[entry.start..entry.value.end]).collect();
        if entries.is_empty() {
            return;
        }
        let indent = after.or(own.entries.first()).and_then(|neighbour| indent_before(text, neighbour.start));
        let gap = indent.map_or(" ".to_owned(), |indent| format!("\n{indent}"));
        let (at, joined) = (after.map_or(own.open + 1, |entry| entry.end), entries.join(&format!(",{gap}")));
        let lacks_comma = after.is_some_and(|entry| entry.end == entry.value.end);
        if lacks_comma {
            self.edits.push((at..at, ",".to_owned()));
        }
        // A comment at the end of a line stays with that line.
        let at = indent.and_then(|_| end_of_line(text, at)).unwrap_or(at);
        let comma = if lacks_comma || own.entries.is_empty() { "" } else { "," };
        let added = if after.is_none() && indent.is_none() {
            format!("{joined}{}", comma.replace(',', ", "))
        } else {
            format!("{gap}{joined}{comma}")
        };
        self.edits.push((at..at, added));
    }

    /// Removes an entry, and its line if nothing else is on the line. Comments stay.
    fn remove(&mut self, entry: &Item) {
        let text = self.texts[0];
        let (before, after) =
            (text[..entry.start].trim_end_matches([' ', '\t']), text[entry.end..].trim_start_matches([' ', '\t']));
        let gone = match before.strip_suffix('\n').filter(|_| after.starts_with('\n')) {
            Some(earlier) => earlier.len()..text.len() - after.len(),
            None if entry.end == entry.value.end && !before.ends_with('\n') => before.len()..entry.end,
            None => entry.start..text.len() - after.len(),
        };
        self.edits.push((gone, String::new()));
    }
}

/// The blank that a line begins with, if nothing else is before `at` on it.
fn indent_before(text: &str, at: usize) -> Option<&str> {
    let before = text[..at].trim_end_matches([' ', '\t']);
    before.ends_with('\n').then(|| &text[before.len()..at])
}

/// Where the line ends, if no more than a comment is left on it.
fn end_of_line(text: &str, at: usize) -> Option<usize> {
    let rest = text[at..].lines().next()?;
    (rest.trim().is_empty() || rest.trim_start().starts_with("//")).then_some(at + rest.len())
}
