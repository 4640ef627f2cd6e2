//! Properties as Tiled resolves them. An object's own come first, then its template's, its tile's and its class's.

use std::collections::{BTreeMap, HashSet};

use super::{
    model::{Property, Value},
    project::{Project, Search, Usage},
};
use crate::level::{
    Message,
    import::{
        Layers, Matcher,
        layers::PartId,
        marking::{Marking, is_named_open, is_walkable, truth},
    },
};

/// How deep classes may lie inside each other. A damaged project may have a class that contains itself.
const MAX_DEPTH: usize = 32;

/// A layer, an object or a tile.
pub(super) struct Holder<'a> {
    pub class: &'a str,
    /// The holder's own usage, and then any other under which it takes its class's defaults.
    pub usages: &'a [Usage],
    /// Lists of properties, of which the later override the earlier.
    pub properties: &'a [&'a [Property]],
}

pub(super) struct Resolver {
    project: Project,
    /// The classes with no definition, where a holder leaves unsaid whether it is a wall.
    undefined: HashSet<(Usage, Matcher)>,
    /// The usages for which some holder has a class and also says whether it is a wall.
    stated: HashSet<Usage>,
}

impl Resolver {
    pub fn new(project: Project, layers: &mut Layers) -> Result<Self, Message> {
        // A rule may name a member of a class that this map does not use.
        project.members().try_for_each(|member| layers.property(Layers::NOTHING, &member.name, "false"))?;
        Ok(Self { project, undefined: HashSet::new(), stated: HashSet::new() })
    }

    pub fn add(&mut self, holder: &Holder, part: PartId, layers: &mut Layers) -> Result<(), Message> {
        let is_placed = part != Layers::NOTHING;
        let defaults = self.project.defaults(holder.class, holder.usages).filter(|_| is_placed);
        let mut members = Members { project: &self.project, layers, part };
        let is_stated = members.add("", defaults.unwrap_or_default(), holder.properties, 0)?;
        let (class, usage) = (holder.class, holder.usages[0]);
        if class.is_empty() || defaults.is_some() || !is_placed {
            return Ok(());
        }
        if is_stated {
            self.stated.insert(usage);
        } else if Marking::of_name(class) == Marking::Silent && !is_named_open(class) {
            let sort = match usage {
                Usage::Layer => Matcher::Layer,
                Usage::Tile => Matcher::Class,
                Usage::Object | Usage::Property => Matcher::Object,
            };
            self.undefined.insert((usage, sort(class.to_owned())));
        }
        Ok(())
    }

    /// Makes a question of each class whose defaults may mark walls.
    pub fn doubt_undefined(&self, layers: &mut Layers) {
        // Most maps with no project use classes as mere names. One that also gives them wall properties may not.
        let is_doubtful = |usage| match self.project.search {
            Search::Found => false,
            Search::NoneNearby => self.stated.contains(usage),
            Search::Failed => true,
        };
        for (_, class) in self.undefined.iter().filter(|undefined| is_doubtful(&undefined.0)) {
            layers.raise(class, Marking::Undefined);
        }
    }
}

/// Records the properties of one part, down through the members of those that are classes.
struct Members<'a> {
    project: &'a Project,
    layers: &'a mut Layers,
    part: PartId,
}

impl Members<'_> {
    /// Returns whether any of the properties says, one way or the other, if the part is a wall.
    fn add(&mut self, prefix: &str, defaults: &[Property], set: &[&[Property]], depth: usize) -> Result<bool, Message> {
        if depth > MAX_DEPTH {
            return Err(Message::error(format!("the classes are nested deeper than the limit of {MAX_DEPTH} levels")));
        }
        let mut resolved = BTreeMap::new();
        for property in defaults.iter().chain(set.iter().copied().flatten()) {
            self.layers.spend_cells(1 + property.name.len())?;
            let (class, value) = resolved.entry(&*property.name).or_insert(("", &property.value));
            *value = &property.value;
            if !property.propertytype.is_empty() {
                *class = &property.propertytype;
            }
        }
        let mut is_stated = false;
        for (name, (class, value)) in resolved {
            let path = format!("{prefix}{name}");
            is_stated |= match value {
                Value::Members(set) => self.add_class(path, class, set, depth)?,
                Value::Other if self.project.defaults(class, &[Usage::Property]).is_some() => {
                    self.add_class(path, class, &[], depth)?
                }
                Value::Other => self.add_text(&path, name, "...")?,
                Value::Text(text) => self.add_text(&path, name, text)?,
            };
        }
        Ok(is_stated)
    }

    fn add_text(&mut self, path: &str, name: &str, text: &str) -> Result<bool, Message> {
        self.layers.member(self.part, path, name, text)?;
        Ok(truth(text).is_some() && (Marking::of_member(path, name) == Marking::Wall || is_walkable(name)))
    }

    fn add_class(&mut self, path: String, class: &str, set: &[Property], depth: usize) -> Result<bool, Message> {
        let defaults = self.project.defaults(class, &[Usage::Property]);
        let is_stated = self.add(&format!("{path}."), defaults.unwrap_or_default(), &[set], depth + 1)?;
        let marking = match defaults {
            None => Marking::Undefined,
            // Some games mark a wall by the mere presence of a class such as `Collider`.
            Some(_) if Marking::of_name(&path).max(Marking::of_name(class)) > Marking::Silent => Marking::Unclear,
            Some(_) => Marking::Silent,
        };
        // A member that says whether the part is a wall leaves no question about the class as a whole.
        let holder = if is_stated { Layers::NOTHING } else { self.part };
        self.layers.label(holder, Matcher::Property(path), marking)?;
        Ok(is_stated)
    }
}
