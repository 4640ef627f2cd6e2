//! Checks on a level that parses: errors, and warnings about what its author probably did not mean.

mod game_fields;
mod ground;
mod trips;
mod warnings;

use std::{fmt::Display, ops::RangeInclusive};

use super::{Legend, Level, Message, Severity};
use crate::nav::Cell;

/// The most problems that one report lists.
const MOST_PROBLEMS: usize = 100;

/// One step of the path from a level's root to one of its values.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Field(&'static str),
    Index(usize),
    Symbol(char),
    /// An entry of a table, by the index of its name in sorted order.
    Name(usize),
    /// A cell of a map row.
    Column(usize),
}

use Step::{Field, Index};

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub message: Message,
    pub path: Vec<Step>,
    /// The cell that the problem is about, if there is one.
    pub cell: Option<Cell>,
}

impl Problem {
    /// Truncates `problems` to `MOST_PROBLEMS`, and returns a message that counts the rest.
    pub fn cut_short(problems: &mut Vec<Self>) -> Option<Message> {
        let (severity, more) = (problems.get(MOST_PROBLEMS)?.message.severity, problems.len() - MOST_PROBLEMS);
        problems.truncate(MOST_PROBLEMS);
        Some(Message { severity, ..Message::error(format!("and {more} more")) })
    }

    /// Whether the problem is normal in a half-made level: something is misplaced or does not add up.
    pub fn is_of_a_draft(&self) -> bool {
        match self.path[..] {
            [Field("map"), ..] => false,
            [Field("convoys" | "townsfolk")]
            | [Field("goal"), Field("crates")]
            | [Field("events"), _, Field("what" | "when")]
            | [.., Field("kind")] => true,
            _ => self.cell.is_some(),
        }
    }
}

/// The symbol of `row` that `path` names, or the whole row.
pub(super) fn narrow<'a>(row: &'a str, path: &[Step]) -> &'a str {
    let [Step::Column(column)] = *path else { return row };
    row.char_indices().nth(column).map_or(&row[row.len()..], |(start, symbol)| &row[start..start + symbol.len_utf8()])
}

impl Level {
    /// Everything that keeps the level from being used.
    pub fn errors(&self) -> Vec<Problem> {
        let mut checker = Checker::new(self, Severity::Error);
        checker.ground();
        checker.kinds();
        checker.game_fields();
        checker.problems
    }

    /// What is legal but suspect in a level with no errors.
    pub fn warnings(&self) -> Vec<Problem> {
        let mut checker = Checker::new(self, Severity::Warning);
        checker.suspects();
        checker.problems
    }
}

struct Checker<'a> {
    level: &'a Level,
    legend: Legend,
    severity: Severity,
    problems: Vec<Problem>,
}

/// The path to a field of one entry of a list.
fn entry(list: &'static str, index: usize, field: &'static str) -> [Step; 3] {
    [Field(list), Index(index), Field(field)]
}

impl<'a> Checker<'a> {
    fn new(level: &'a Level, severity: Severity) -> Self {
        Self { level, legend: level.legend(), severity, problems: Vec::new() }
    }

    fn note(&mut self, path: &[Step], cell: Option<Cell>, text: impl Into<String>, hint: impl Into<String>) {
        let message = Message { severity: self.severity, ..Message::error(text).hint(hint) };
        self.problems.push(Problem { message, path: path.to_vec(), cell });
    }

    fn in_range<T: PartialOrd + Display>(&mut self, path: &[Step], value: T, range: RangeInclusive<T>) {
        if !range.contains(&value) {
            let name = path.iter().rev().find_map(|step| if let Field(name) = step { Some(*name) } else { None });
            let name = name.unwrap_or("value");
            let is_number = value.partial_cmp(range.start()).is_some();
            let text = if is_number {
                format!("`{name}` is {value}, out of range")
            } else {
                format!("`{name}` is not a number")
            };
            self.note(path, None, text, format!("use a number from {} to {}", range.start(), range.end()));
        }
    }

    fn is_open(&self, cell: Cell) -> bool {
        self.legend.ground(self.level.map.get(cell)).is_open()
    }

    fn on_map(&mut self, path: &[Step], what: &str, cell: Cell) -> bool {
        let map = &self.level.map;
        let (width, height) = (map.width(), map.height());
        // An empty map has its own error, so no cell is also reported as off the map.
        let inside = |cell: Cell| width == 0 || ((cell.x as u32) < width && (cell.y as u32) < height);
        if !inside(cell) {
            let swapped = Cell::new(cell.y, cell.x);
            let hint = if inside(swapped) {
                format!("cells are (x, y), column first: swapping x and y gives {swapped}, which would fit")
            } else {
                format!("x runs from 0 to {} and y from 0 to {}", width - 1, height - 1)
            };
            self.note(path, Some(cell), format!("{what} at {cell} is off the {width} x {height} map"), hint);
        }
        inside(cell)
    }

    fn on_open_ground(&mut self, path: &[Step], what: &str, cell: Cell) {
        let tile = self.level.map.get(cell).and_then(|symbol| self.legend.get(symbol));
        if self.on_map(path, what, cell)
            && let Some(tile) = tile.filter(|tile| !tile.ground.is_open())
        {
            let swapped = Cell::new(cell.y, cell.x);
            let hint = if matches!(path, [Field("gates"), ..]) {
                "a gate stands in a gap: write open ground, such as '.', at that place in the map".to_owned()
            } else if self.is_open(swapped) {
                format!("move it to open ground; cells are (x, y), and swapping x and y gives {swapped}, which is open")
            } else {
                "move it to open ground; x and y count from 0 at the top left".to_owned()
            };
            self.note(path, Some(cell), format!("{what} at {cell} is on solid ground ({})", tile.look.name()), hint);
        }
    }
}
