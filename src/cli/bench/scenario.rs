//! Benchmark scenarios: Moving AI's version 1, and version 2 with its changing maps.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    rc::Rc,
    str::FromStr,
};

use crate::{
    level::{Document, Form, Level, Map, Message, Report, moving_ai_block},
    nav::{Cell, Grid},
};

pub(super) struct Scenario {
    pub level: Level,
    pub steps: Vec<Step>,
}

pub(super) enum Step {
    /// A patch to the map, with the cell of its top left corner.
    Patch(Rc<Map>, Cell),
    Query(Query),
}

#[derive(Clone, Copy)]
pub(super) struct Query {
    pub start: Cell,
    pub goal: Cell,
    /// The expected length, or `None` if there is no route.
    pub length: Option<f64>,
}

/// The fields of one row of a version 1 scenario.
struct Row<'a> {
    map: &'a str,
    size: [&'a str; 2],
    trip: [&'a str; 5],
}

impl<'a> Row<'a> {
    fn read(document: &Document, line: &'a str) -> Result<Self, Report> {
        let [bucket, _, .., width, height, x, y, to_x, to_y, length] = line.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return Err(fault(
                document,
                line,
                "a row is bucket, map, width, height, start x and y, goal x and y, and length",
            ));
        };
        // The map's name may have spaces in it.
        let map = line[bucket.len()..width.as_ptr().addr() - line.as_ptr().addr()].trim();
        Ok(Self { map, size: [width, height], trip: [x, y, to_x, to_y, length] })
    }
}

fn lines(document: &Document) -> impl Iterator<Item = &str> {
    document.text.lines().map(str::trim).filter(|line| !line.is_empty())
}

fn fault(document: &Document, part: &str, cause: impl Into<String>) -> Report {
    Message::error(cause).on(&document.text, part).in_file(&document.name)
}

fn number<T: FromStr>(document: &Document, word: &str) -> Result<T, Report> {
    word.parse().map_err(|_| fault(document, word, "this is not a number of the right kind"))
}

impl Scenario {
    pub fn read(path: &Path) -> Result<Self, Report> {
        let document = Document::read(path)?;
        let header = lines(&document).next().unwrap_or(&document.text);
        let scenario = match header.split_whitespace().collect::<Vec<_>>()[..] {
            ["version", "1" | "1.0"] => Self::version_1(&document, path)?,
            ["version", "2" | "2.0"] => Self::version_2(&document, path)?,
            _ => return Err(fault(&document, header, "a scenario begins with `version 1` or `version 2`")),
        };
        if scenario.queries() == 0 {
            return Err(Message::error("the scenario has no queries").in_file(document.name));
        }
        Ok(scenario)
    }

    fn version_1(document: &Document, path: &Path) -> Result<Self, Report> {
        let rows: Vec<_> = lines(document).skip(1).map(|line| Row::read(document, line)).collect::<Result<_, _>>()?;
        let file = map_file(path, rows.first().map(|row| row.map));
        let level = Document::read(&file)?.level(Form::of(&file)?)?;
        let (width, height) = (level.map.width(), level.map.height());
        let step = |&Row { size: [across, down], trip, .. }: &Row| {
            if (number(document, across)?, number(document, down)?) != (width, height) {
                let cause =
                    format!("this row is for a map of {across} x {down}, but {} is {width} x {height}", file.display());
                return Err(fault(document, across, cause));
            }
            query(document, &level.map, trip, false)
        };
        Ok(Self { steps: rows.iter().map(step).collect::<Result<_, _>>()?, level })
    }

    fn version_2(document: &Document, path: &Path) -> Result<Self, Report> {
        let mut lines = lines(document).skip(1);
        let header = lines
            .by_ref()
            .take_while(|&line| line != "commands")
            .filter_map(|line| line.split_once(char::is_whitespace));
        let header: BTreeMap<_, _> = header.map(|(name, value)| (name, value.trim())).collect();
        let field = |name| {
            header
                .get(name)
                .copied()
                .ok_or_else(|| Message::error(format!("the header has no `{name}`")).in_file(&document.name))
        };
        let side = |name| {
            let (word, most) = (field(name)?, Grid::MAX_SIDE);
            let side = word.parse().ok().filter(|side| (1..=most).contains(side));
            side.ok_or_else(|| {
                fault(document, word, format!("the {name} must be a whole number from 1 to the limit of {most}"))
            })
        };
        let level = Level::new("", Map::filled(side("width")?, side("height")?, '.'));
        let patches = read_patches(&Document::read(&path.with_file_name(field("patch")?))?)?;
        let (costs, octile) = header.get("cost").map_or(Ok((1, 0)), |names| octile_column(document, names))?;

        let step = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["Q", _, x, y, to_x, to_y, ref lengths @ ..] if lengths.len() >= costs => {
                query(document, &level.map, [x, y, to_x, to_y, lengths[octile]], true)
            }
            ["P", _, which, x, y] => {
                let patch = patches
                    .get(&number(document, which)?)
                    .ok_or_else(|| fault(document, which, "there is no such patch"))?;
                Ok(Step::Patch(Rc::clone(patch), cell(document, &level.map, x, y)?))
            }
            _ => Err(fault(
                document,
                line,
                "a command is `P bucket patch x y`, or `Q bucket x y x y` and a length for each cost",
            )),
        };
        Ok(Self { steps: lines.map(step).collect::<Result<_, _>>()?, level })
    }

    pub fn queries(&self) -> usize {
        self.steps.iter().filter(|step| matches!(step, Step::Query(_))).count()
    }

    /// Keeps `limit` evenly spaced queries, and every patch.
    pub fn thin(&mut self, limit: usize) {
        let total = self.queries();
        let limit = limit.min(total);
        let (mut kept, mut indices) = ((0..limit).map(|i| (2 * i + 1) * total / (2 * limit)).peekable(), 0..);
        self.steps.retain(|step| {
            matches!(step, Step::Patch(..)) || indices.next().is_some_and(|index| kept.next_if_eq(&index).is_some())
        });
    }
}

fn cell(document: &Document, map: &Map, x: &str, y: &str) -> Result<Cell, Report> {
    let cell = Cell::new(number(document, x)?, number(document, y)?);
    map.get(cell)
        .map(|_| cell)
        .ok_or_else(|| fault(document, x, format!("{cell} is off the {} x {} map", map.width(), map.height())))
}

fn query(document: &Document, map: &Map, words: [&str; 5], may_be_unreachable: bool) -> Result<Step, Report> {
    let [x, y, to_x, to_y, word] = words;
    let (start, goal) = (cell(document, map, x, y)?, cell(document, map, to_x, to_y)?);
    let length = match number(document, word)? {
        length @ 0.0..f64::INFINITY => Some(length),
        -1.0 if may_be_unreachable => None,
        _ if may_be_unreachable => {
            return Err(fault(document, word, "a length is a number from 0 up, or -1 for no route"));
        }
        _ => return Err(fault(document, word, "a length is a number from 0 up")),
    };
    Ok(Step::Query(Query { start, goal, length }))
}

/// How many costs a `cost` line lists, and the index of `octile`, the cost that Escort's routes have.
fn octile_column(document: &Document, line: &str) -> Result<(usize, usize), Report> {
    let mut words = line.split_whitespace();
    let (count, names): (_, Vec<_>) = (number(document, words.next().unwrap_or(line))?, words.collect());
    if names.len() != count {
        return Err(fault(document, line, format!("this says {count} costs, but names {}", names.len())));
    }
    let octile = names.iter().position(|name| name.eq_ignore_ascii_case("octile"));
    Ok((
        count,
        octile.ok_or_else(|| fault(document, line, "none of these costs is `octile`, the one that routes have"))?,
    ))
}

/// A scenario's map file: the one named after the scenario, or else the one that its rows name, which is less reliable.
fn map_file(scenario: &Path, named: Option<&str>) -> PathBuf {
    let stem = scenario.with_extension("");
    let own = if Form::of(&stem).is_ok() { stem } else { stem.with_added_extension("map") };
    let names = named.into_iter().flat_map(|name| [name, name.rsplit(['/', '\\']).next().unwrap_or(name)]);
    let others = names.map(|name| scenario.with_file_name(name));
    std::iter::once(own.clone()).chain(others).find(|file| file.is_file()).unwrap_or(own)
}

fn read_patches(document: &Document) -> Result<BTreeMap<u32, Rc<Map>>, Report> {
    let (mut lines, mut patches) = (lines(document), BTreeMap::new());
    while let Some(line) = lines.next() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["type" | "patches", _] => {}
            ["patch", which] => {
                let map =
                    moving_ai_block(&document.text, &mut lines).map_err(|message| message.in_file(&document.name))?;
                patches.insert(number(document, which)?, Rc::new(map));
            }
            _ => return Err(fault(document, line, "expected `patch N`")),
        }
    }
    Ok(patches)
}
