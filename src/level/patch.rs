//! Writes a level's changes into its text, and leaves the rest as its author typed it.

use std::ops::Range;

use super::{
    Document, Form, Level,
    syntax::{Container, Item, tokens},
};

/// `text` with what differs in `level` rewritten. Comments, order and layout stay.
pub(crate) fn patched(text: &str, level: &Level) -> String {
    let parse = |text: &str| Document { name: String::new(), text: text.to_owned() }.parse(Form::Ron).ok();
    let (Some(old), new) = (parse(text).map(|old| old.to_ron()), level.to_ron()) else { return level.to_ron() };
    let mut patch = Patch { texts: [text, &old, &new], edits: Vec::new() };
    patch.value([text, &old, &new].map(|text| 0..text.len()));
    let result = patch.applied();
    // If the patched text does not read back as the level, give up the author's layout and use the tidy text.
    if parse(&result).as_ref() == Some(level) { result } else { new }
}

/// Like [`patched`], for a level whose map has been cropped or extended so that it begins at row `top` of the text's.
/// Rows are often alike, so the two maps alone would not tell which row each comment belongs to.
pub(crate) fn reframed(text: &str, level: &Level, top: i32) -> String {
    let edited = |text: &str, edit: &dyn Fn(&mut Patch, &Container)| {
        let mut patch = Patch { texts: [text, "", ""], edits: Vec::new() };
        let fields = Container::at(text, 0..text.len());
        if let Some(rows) = fields.and_then(|fields| Container::at(text, fields.get("map")?.value.clone())) {
            edit(&mut patch, &rows);
        }
        patch.applied()
    };
    let (first, height) = (top.max(0) as usize, level.map.rows.len());
    let blank_rows = |count| std::iter::repeat_n("\"\"", count);
    let text = edited(text, &|patch, rows| patch.insert(rows, None, blank_rows((-top).max(0) as usize)));
    let text = edited(&text, &|patch, rows| {
        patch.insert(rows, rows.entries.last(), blank_rows((first + height).saturating_sub(rows.entries.len())));
    });
    let text = edited(&text, &|patch, rows| {
        let cropped = (0..rows.entries.len()).filter(|row| !(first..first + height).contains(row));
        cropped.for_each(|row| patch.remove_item(rows, row));
    });
    patched(&text, level)
}

/// Compares the tidy texts of the old and the new level, and edits the author's text where they differ.
struct Patch<'a> {
    /// The author's text, the old level's tidy text and the new level's.
    texts: [&'a str; 3],
    edits: Vec<(Range<usize>, String)>,
}

impl Patch<'_> {
    /// The author's text with the edits made.
    fn applied(mut self) -> String {
        self.edits.sort_by_key(|edit| (edit.0.start, edit.0.end));
        let (text, mut result, mut copied) = (self.texts[0], String::new(), 0);
        for (gone, added) in self.edits {
            result.extend([&text[copied..gone.start.max(copied)], &added]);
            copied = copied.max(gone.end);
        }
        result + &text[copied..]
    }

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
                } else if own.entries.len() == was.entries.len() {
                    self.items(&own, &was, &now);
                } else {
                    self.edits.push((typed, new_text[new].to_owned()));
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
            let new_text = self.texts[2];
            self.insert(own, run[0].0, run.iter().map(|(_, entry)| &new_text[entry.start..entry.value.end]));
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
        let [_, old_text, new_text] = self.texts;
        let (paired, mut next) = (old_end.min(new_end), head);
        for (index, new) in now.entries.iter().enumerate().take(paired).skip(head) {
            // In a list that has shrunk, each item is taken for the most alike of the old ones that it could be.
            let likeness =
                |&old: &usize| likeness(&old_text[was.entries[old].value.clone()], &new_text[new.value.clone()]);
            let old = (next..=index + old_end - paired).rev().max_by_key(likeness).unwrap_or(next);
            (next..old).for_each(|gone| self.remove_item(own, gone));
            self.value([&own.entries[old], &was.entries[old], new].map(|entry| entry.value.clone()));
            next = old + 1;
        }
        (next..old_end).for_each(|gone| self.remove_item(own, gone));
        let added = now.entries[paired..new_end].iter().map(|entry| &new_text[entry.value.clone()]);
        self.insert(own, own.entries[..paired].last(), added);
    }

    /// Inserts entries, each on a line of its own if the neighbouring entry has one.
    fn insert<'e>(&mut self, own: &Container, after: Option<&Item>, entries: impl Iterator<Item = &'e str>) {
        let (text, entries) = (self.texts[0], entries.collect::<Vec<_>>());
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

    /// Removes an item of a list. If it has a line to itself, the comments on that line and since the previous item go
    /// too. Those above the first item stay, since they may be about the whole list.
    fn remove_item(&mut self, list: &Container, index: usize) {
        let (text, item) = (self.texts[0], &list.entries[index]);
        let Some((indent, end)) = indent_before(text, item.start).zip(end_of_line(text, item.end)) else {
            return self.remove(item);
        };
        let after_previous = list.entries[..index].last().and_then(|previous| end_of_line(text, previous.end));
        self.edits.push((after_previous.unwrap_or(item.start - indent.len() - 1)..end, String::new()));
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

/// How many bytes two texts share at their starts and at their ends.
fn likeness(one: &str, other: &str) -> usize {
    let is_same = |(a, b): &(u8, u8)| a == b;
    one.bytes().zip(other.bytes()).take_while(is_same).count()
        + one.bytes().rev().zip(other.bytes().rev()).take_while(is_same).count()
}

/// The blank that a line begins with, if nothing else is before `at` on it.
fn indent_before(text: &str, at: usize) -> Option<&str> {
    let before = text[..at].trim_end_matches([' ', '\t']);
    before.ends_with('\n').then(|| &text[before.len()..at])
}

/// Where the line ends, if no more than a comment is left on it.
fn end_of_line(text: &str, at: usize) -> Option<usize> {
    let rest = text[at..].lines().next()?;
    // A block comment that goes on to the next line would hide the token that is put after this line.
    let probe = format!("{rest}\n,");
    (tokens(&probe, 0..probe.len()).next()?.start > rest.len()).then_some(at + rest.len())
}
