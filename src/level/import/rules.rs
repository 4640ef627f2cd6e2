//! Rules that turn layers into ground, and the ones that are taken when none are given.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    str::FromStr,
};

use super::{EMPTY, Layer, Layers};
use crate::level::{Legend, Map, Message};

/// Names with one of these in them mark walls.
const WALL_WORDS: [&str; 17] = [
    "wall",
    "walls",
    "collision",
    "collisions",
    "collide",
    "collides",
    "collider",
    "colliders",
    "collidable",
    "solid",
    "solids",
    "blocked",
    "blocking",
    "blocker",
    "obstacle",
    "obstacles",
    "impassable",
];
/// Of each sort, a message lists this many.
const MOST_LISTED: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Matcher {
    All,
    Empty,
    Layer(String),
    Property(String),
    Shape,
    Tile(u32),
}

/// Written as `layer:walls=#`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rule(pub Matcher, pub char);

impl fmt::Display for Matcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("all"),
            Self::Empty => f.write_str("empty"),
            Self::Layer(name) => write!(f, "layer:{name:.40}"),
            Self::Property(name) => write!(f, "property:{name:.40}"),
            Self::Shape => f.write_str("shape"),
            Self::Tile(id) => write!(f, "tile:{id}"),
        }
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut symbols, legend) = (text.chars(), Legend::new(&BTreeMap::new()));
        let (symbol, rule) = symbols
            .next_back()
            .zip(symbols.as_str().strip_suffix('='))
            .ok_or("write it as RULE=SYMBOL, such as layer:walls=#")?;
        legend.get(symbol).ok_or_else(|| format!("the symbols are {}", legend.listing()))?;
        let matcher = match rule.split_once(':').unwrap_or((rule, "")) {
            ("all", "") => Matcher::All,
            ("empty", "") | ("tile", "-1") => Matcher::Empty,
            ("shape", "") => Matcher::Shape,
            ("layer", name) => Matcher::Layer(name.to_owned()),
            ("property", name) => Matcher::Property(name.to_owned()),
            ("tile", id) => Matcher::Tile(id.parse().map_err(|_| "a tile is a whole number, such as tile:7")?),
            _ => return Err("a rule is all, empty, shape, tile:N, layer:NAME or property:NAME".to_owned()),
        };
        Ok(Self(matcher, symbol))
    }
}

fn names_walls(name: &str) -> bool {
    let mut spaced = String::new();
    for symbol in name.chars() {
        let begins_word = symbol.is_uppercase() && spaced.ends_with(char::is_lowercase);
        spaced.extend(begins_word.then_some(' ').into_iter().chain([symbol]));
    }
    let has = |words: &[&str]| {
        spaced.to_lowercase().split(|symbol: char| !symbol.is_alphabetic()).any(|word| words.contains(&word))
    };
    has(&WALL_WORDS) && !has(&["no", "non", "not"])
}

impl Layer {
    fn is_tile(&self, tile: u32) -> bool {
        tile != EMPTY && Some(tile) != self.blank
    }

    /// Each number on it, with how many cells have it.
    fn tally(&self) -> BTreeMap<u32, usize> {
        let mut tally = BTreeMap::new();
        for run in self.tiles.chunk_by(|a, b| a == b).filter(|run| run[0] != EMPTY) {
            *tally.entry(run[0]).or_default() += run.len();
        }
        tally
    }

    /// All that a tile on this layer answers to.
    fn matchers(&self, tile: u32) -> BTreeSet<Matcher> {
        let about = self.about.get(&tile).cloned().unwrap_or_default();
        let properties = about.properties.into_iter().chain(self.properties.iter().cloned()).map(Matcher::Property);
        let of_a_tile = self
            .names
            .iter()
            .cloned()
            .map(Matcher::Layer)
            .chain(properties)
            .chain(about.has_shape.then_some(Matcher::Shape));
        let numbered = (tile != super::ldtk::PICTURE).then_some(Matcher::Tile(tile));
        of_a_tile.filter(|_| self.is_tile(tile)).chain(numbered).collect()
    }
}

impl Layers {
    /// Every layer, property, shape and tile that a rule could name, with its count of tiles: by sort, and then the commonest first.
    pub fn contents(&self) -> Vec<(Matcher, usize)> {
        let mut counts = BTreeMap::new();
        for layer in &self.stack {
            layer.names.iter().for_each(|name| _ = counts.entry(Matcher::Layer(name.clone())).or_insert(0));
            for (tile, count) in layer.tally() {
                layer.matchers(tile).into_iter().for_each(|matcher| *counts.entry(matcher).or_default() += count);
            }
        }
        let mut counts = Vec::from_iter(counts);
        let tiles = counts.partition_point(|count| !matches!(count.0, Matcher::Tile(_)));
        counts[tiles..].sort_by_key(|count| std::cmp::Reverse(count.1));
        counts
    }

    /// The rules that names and collision shapes suggest.
    pub fn guess(&self) -> Vec<Rule> {
        let is_named =
            |tile| self.stack.iter().any(|layer| layer.about.get(&tile).is_some_and(|about| names_walls(&about.name)));
        let marks_walls = |(matcher, count): &(Matcher, usize)| match matcher {
            Matcher::Layer(name) | Matcher::Property(name) => *count > 0 && names_walls(name),
            Matcher::Tile(tile) => is_named(*tile),
            _ => true,
        };
        self.contents().into_iter().filter(marks_walls).map(|(matcher, _)| Rule(matcher, '#')).collect()
    }

    /// Grass, with the rules applied in order.
    pub fn painted(&self, rules: &[Rule]) -> Map {
        // The last rule that matches a cell is the one that counts.
        let last = |is_met: &dyn Fn(&Matcher) -> bool| {
            rules.iter().rposition(|rule| is_met(&rule.0)).map(|index| index as u32)
        };
        let mut chosen = vec![(false, last(&|matcher| *matcher == Matcher::All)); self.width * self.height];
        for layer in &self.stack {
            let rule_for = |tile| {
                (
                    tile,
                    last(&{
                        let own = layer.matchers(tile);
                        move |matcher| own.contains(matcher)
                    }),
                )
            };
            let by_tile: BTreeMap<_, _> = layer.tally().into_keys().map(rule_for).collect();
            for (cell, &tile) in chosen.iter_mut().zip(&layer.tiles) {
                *cell = (cell.0 || layer.is_tile(tile), cell.1.max(by_tile.get(&tile).copied().flatten()));
            }
        }
        let empty = last(&|matcher| *matcher == Matcher::Empty);
        let symbol = |&(has_tile, rule): &(bool, Option<u32>)| {
            rule.max(empty.filter(|_| !has_tile)).map_or('.', |rule| rules[rule as usize].1)
        };
        Map { rows: chosen.chunks(self.width).map(|row| row.iter().map(symbol).collect()).collect() }
    }

    /// The map by these rules or, with none, by [`Self::guess`]. With it comes what the user should be told.
    pub fn map(&self, rules: &[Rule]) -> Result<(Map, Vec<String>), Message> {
        let (contents, mut notes) = (self.contents(), self.notes.clone());
        let guessed = if rules.is_empty() { self.guess() } else { Vec::new() };
        if rules.is_empty() && guessed.is_empty() {
            let text = notes
                .iter()
                .fold("nothing in this file marks walls".to_owned(), |text, note| format!("{text}; {note}"));
            return Err(Message::error(text)
                .hint(format!("say what does, as in --ground tile:N=#. It has {}", listing(&contents))));
        }
        if !guessed.is_empty() {
            let taken: Vec<_> = guessed.iter().take(MOST_LISTED).map(|rule| rule.0.to_string()).collect();
            notes.push(format!("took as walls: {}. To choose, use --ground or the editor", taken.join(", ")));
        }
        let is_idle = |rule: &&Rule| {
            !matches!(rule.0, Matcher::All | Matcher::Empty) && contents.iter().all(|known| known.0 != rule.0)
        };
        notes.extend(
            rules
                .iter()
                .filter(is_idle)
                .map(|rule| format!("{} matches nothing. The file has {}", rule.0, listing(&contents))),
        );
        Ok((self.painted(&[rules, &guessed].concat()), notes))
    }
}

fn listing(contents: &[(Matcher, usize)]) -> String {
    let sorts = contents.chunk_by(|a, b| std::mem::discriminant(&a.0) == std::mem::discriminant(&b.0));
    let entries: Vec<_> = sorts
        .flat_map(|sort| sort.iter().take(MOST_LISTED))
        .map(|(matcher, count)| format!("{matcher} ({count})"))
        .collect();
    if entries.is_empty() { "no tiles".to_owned() } else { entries.join(", ") }
}
