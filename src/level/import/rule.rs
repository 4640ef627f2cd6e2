//! The rules of `--ground`, and how they are written.

use std::{collections::BTreeMap, fmt, str::FromStr};

use crate::level::{Legend, report::printable};

const MOST_NAME_BYTES: usize = 200;

/// Picks out some of a map's cells.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Matcher {
    All,
    Empty,
    /// A layer or a group, by name or class.
    Layer(String),
    /// An object or an entity, by name or class.
    Object(String),
    /// The class of a Tiled tile.
    Class(String),
    /// An IntGrid value on one layer, as `LAYER/NAME`.
    Value(String),
    Property(String),
    /// The whole of a tile that has collision shapes.
    Shape,
    /// Like `Shape`, but of a tile larger than a cell only what lies under the shapes.
    Footprint,
    /// The first and last of a range of tile numbers.
    Tiles(u32, u32),
}

impl Matcher {
    pub(super) fn tile(number: u32) -> Self {
        Self::Tiles(number, number)
    }

    pub(super) fn name(&self) -> &str {
        match self {
            Self::Layer(name) | Self::Object(name) | Self::Class(name) | Self::Value(name) | Self::Property(name) => {
                name
            }
            _ => "",
        }
    }

    /// The matcher with its name as messages print it, so that a flag copied from a message matches.
    pub(super) fn as_printed(&self) -> Self {
        let mut printed = self.clone();
        if let Self::Layer(name) | Self::Object(name) | Self::Class(name) | Self::Value(name) | Self::Property(name) =
            &mut printed
        {
            *name = printable(&name[..name.floor_char_boundary(MOST_NAME_BYTES)]);
        }
        printed
    }

    /// The matcher's rank in lists, which give the broadest sorts first.
    pub(super) fn sort_order(&self) -> u8 {
        match self {
            Self::All | Self::Empty | Self::Layer(_) => 0,
            Self::Value(_) => 1,
            Self::Object(_) => 2,
            Self::Class(_) => 3,
            Self::Property(_) => 4,
            Self::Shape | Self::Footprint => 5,
            Self::Tiles(..) => 6,
        }
    }

    /// Whether a rule with this matcher applies to cells that carry `label`.
    pub(super) fn accepts(&self, label: &Self) -> bool {
        match (self, label) {
            (Self::Tiles(first, last), Self::Tiles(number, _)) => (first..=last).contains(&number),
            _ => self == label,
        }
    }

    /// The flag that gives these cells a ground, quoted for a shell.
    pub(super) fn flag(&self, symbol: char) -> String {
        let rule = format!("{self}={symbol}");
        if rule.chars().all(|symbol| symbol.is_alphanumeric() || "_-./:=#".contains(symbol)) {
            format!("--ground {rule}")
        } else if rule.contains(['"', '$', '`', '\\', '!']) {
            format!("--ground '{}'", rule.replace('\'', r"'\''"))
        } else {
            format!("--ground \"{rule}\"")
        }
    }
}

impl fmt::Display for Matcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keyword = match self {
            Self::All => return f.write_str("all"),
            Self::Empty => return f.write_str("empty"),
            Self::Shape => return f.write_str("shape"),
            Self::Footprint => return f.write_str("footprint"),
            Self::Tiles(first, last) if first == last => return write!(f, "tile:{first}"),
            Self::Tiles(first, last) => return write!(f, "tile:{first}-{last}"),
            Self::Layer(_) => "layer",
            Self::Object(_) => "object",
            Self::Class(_) => "class",
            Self::Value(_) => "value",
            Self::Property(_) => "property",
        };
        write!(f, "{keyword}:{}", self.as_printed().name())
    }
}

/// A matcher and the map symbol for its cells, written as `layer:walls=#`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rule(pub Matcher, pub char);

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
            ("footprint", "") => Matcher::Footprint,
            ("layer", name) => Matcher::Layer(name.to_owned()),
            ("object", name) => Matcher::Object(name.to_owned()),
            ("class", name) => Matcher::Class(name.to_owned()),
            ("value", name) => Matcher::Value(name.to_owned()),
            ("property", name) => Matcher::Property(name.to_owned()),
            ("tile", numbers) => {
                let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
                let range = first.parse().ok().zip(last.parse().ok()).filter(|(first, last)| first <= last);
                let (first, last) = range.ok_or("give a whole number or a rising range, such as tile:7 or tile:7-9")?;
                Matcher::Tiles(first, last)
            }
            _ => {
                let named = "layer:, object:, class:, value: or property: and a name";
                return Err(format!("a rule is all, empty, shape, footprint, tile:N, tile:A-B, or {named}"));
            }
        };
        Ok(Self(matcher.as_printed(), symbol))
    }
}
