//! What a name in another editor's map says about walls.

const WALL: &str = "wall walls collision collisions collide collides collider colliders collidable colliding \
    solid solids blocked blocking blocker blockers obstacle obstacles impassable unwalkable";
/// Words that may stand beside a wall word without casting doubt on it. `ge` is Grid Engine's prefix.
const NEUTRAL: &str = "is has ge and the all layer tile tiles map grid object objects box boxes shape shapes rect \
    mask static outer inner outside inside interior exterior main stone brick";
const DECORATION: &str = "shadow shadows shade deco decor decors decoration decorations decal decals detail details \
    art light lights lighting paint painting paintings texture textures";
const NEGATION: &str = "no non not";
const SIDE: &str = "up down left right top bottom north south east west";
/// What may be blocked, other than the way.
const SENSE: &str = "sight vision view sound audio bullet bullets projectile projectiles";
const WALKABLE: &str = "walkable passable";
const GROUND: &str = "walkable passable floor path empty open";
const CLIMBABLE: &str = "ladder ladders stairs";

/// How plainly a label marks walls. Where a label is given two markings, the later variant holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Marking {
    Silent,
    Wall,
    /// May mark walls, so the user is asked.
    Unclear,
    /// Has a custom class whose defaults could not be read, and may mark walls by those.
    Undefined,
    /// Blocks from some sides only, which no ground does.
    OneSided,
}

impl Marking {
    pub fn of_name(name: &str) -> Self {
        let words = words(name);
        let has = |list| words.iter().any(|word| is_in(list, word));
        if has(WALKABLE) && has(NEGATION) {
            Self::Unclear
        } else if !has(WALL) || has(NEGATION) || has(DECORATION) {
            Self::Silent
        } else if words.iter().all(|word| is_in(WALL, word) || is_in(NEUTRAL, word)) {
            Self::Wall
        } else {
            Self::Unclear
        }
    }

    /// An object's class says what the object is, so a sign or a door may be named after a wall and not be one.
    pub fn of_object(name: &str, class: &str) -> Self {
        let is_something_else = words(class).iter().any(|word| !is_in(WALL, word) && !is_in(NEUTRAL, word));
        match Self::of_name(name) {
            Self::Wall if is_something_else => Self::Unclear,
            marking => marking,
        }
    }

    pub fn of_property(name: &str) -> Self {
        let words = words(name);
        match Self::of_name(name) {
            Self::Unclear if words.iter().any(|word| is_in(SIDE, word)) => Self::OneSided,
            _ if words.concat().contains("oneway") => Self::OneSided,
            marking => marking,
        }
    }

    /// A member of a class-typed property, such as `physics.solid`, is judged by its own name, unless the names
    /// before it change the sense, as in `shadow.solid` or `top.solid`.
    pub fn of_member(path: &str, name: &str) -> Self {
        let is_qualified = || words(path).iter().any(|word| is_in(SENSE, word));
        match (Self::of_property(name), Self::of_property(path)) {
            (Self::Wall, Self::Unclear) if !is_qualified() => Self::Wall,
            (Self::Wall, Self::Silent) | (Self::Silent, Self::Wall) => Self::Unclear,
            (own, whole) => own.max(whole),
        }
    }
}

/// A property's value, if it is true or false in any of the ways that people type those.
pub(super) fn truth(value: &str) -> Option<bool> {
    let is_any = |words: &[&str]| words.iter().any(|word| value.trim().eq_ignore_ascii_case(word));
    is_any(&["true", "1", "yes"]).then_some(true).or(is_any(&["false", "0", "no", "none", ""]).then_some(false))
}

/// Whether a property of this name says, by being false, that the way is shut.
pub(super) fn shuts_if_false(name: &str) -> bool {
    says_only(&[WALKABLE, "open"], name)
}

/// Whether the name is made of words from these lists, and of neutral ones.
fn says_only(lists: &[&str], name: &str) -> bool {
    let (words, is_listed) = (words(name), |word: &String| lists.iter().any(|list| is_in(list, word)));
    words.iter().any(is_listed) && words.iter().all(|word| is_listed(word) || is_in(NEUTRAL, word))
}

/// Whether the name is about where one can walk, as `Walkable` is.
pub(super) fn is_walkable(name: &str) -> bool {
    says_only(&[WALKABLE], name)
}

/// Whether the name could be that of all the open ground in a map.
pub(super) fn is_ground(name: &str) -> bool {
    says_only(&[GROUND], name)
}

/// Whether the name plainly says that something can be walked on.
pub(super) fn is_passable(name: &str) -> bool {
    says_only(&[GROUND, CLIMBABLE], name)
}

/// Whether the name is one for decoration, for open ground, or for what is not a wall.
pub(super) fn is_named_open(name: &str) -> bool {
    let words = words(name);
    let has = |list| words.iter().any(|word| is_in(list, word));
    is_passable(name) || says_only(&[DECORATION], name) || (has(WALL) && (has(DECORATION) || has(NEGATION)))
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The first few words in lower case, split at anything but a letter and at the humps of camel case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for symbol in name.chars().take(100) {
        if symbol.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(symbol);
    }
    spaced
        .split(|symbol: char| !symbol.is_alphabetic())
        .filter(|word| !word.is_empty())
        .take(8)
        .map(str::to_lowercase)
        .collect()
}
