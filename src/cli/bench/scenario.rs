//! Benchmark scenarios: Moving AI's version 1, and version 2 with its changing maps.

use std::{collections::BTreeMap, path::Path, rc::Rc, str::FromStr};

use crate::{
    level::{Document, Form, Level, Map, Message, Report, moving_ai_block},
    nav::{Cell, Grid},
};

pub(super) struct Scenario {
    pub level: Level,
    pub steps: Vec<Step>,
}

pub(super) enum Step {
    /// With its top left corner.
    Patch(Rc<Map>, Cell),
    Query(Query),
}

#[derive(Clone, Copy)]
pub(super) struct Query {
    pub start: Cell,
    pub goal: Cell,
    /// `None` if there is no route.
    pub length: Option<f64>,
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
        // The name in each row is unreliable.
        let map = path.with_extension("");
        let map = if map.extension().is_some() { map } else { map.with_extension("map") };
        let level = Document::read(&map)?.level(Form::of(&map)?)?;
        let step = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [_, _, .., _, _, x, y, to_x, to_y, length] => query(document, &level.map, [x, y, to_x, to_y, length]),
            _ => Err(fault(
                document,
                line,
                "a row is bucket, map, width, height, start x and y, goal x and y, and length",
            )),
        };
        Ok(Self { steps: lines(document).skip(1).map(step).collect::<Result<_, _>>()?, level })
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

        let step = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["Q", _, x, y, to_x, to_y, length, ..] => query(document, &level.map, [x, y, to_x, to_y, length]),
            ["P", _, which, x, y] => {
                let patch = patches
                    .get(&number(document, which)?)
                    .ok_or_else(|| fault(document, which, "there is no such patch"))?;
                Ok(Step::Patch(Rc::clone(patch), cell(document, &level.map, x, y)?))
            }
            _ => Err(fault(document, line, "a command is `P bucket patch x y` or `Q bucket x y x y length`")),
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

fn query(document: &Document, map: &Map, [x, y, to_x, to_y, length]: [&str; 5]) -> Result<Step, Report> {
    let (start, goal) = (cell(document, map, x, y)?, cell(document, map, to_x, to_y)?);
    Ok(Step::Query(Query {
        start,
        goal,
        length: Some(number(document, length)?).filter(|&length: &f64| length >= 0.0),
    }))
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
