//! Maps from Tiled, LDtk and CSV. Each is read into [`Layers`] of labelled cells, and rules say what ground those are.

mod candidates;
mod csv;
mod files;
mod ground;
mod layers;
mod ldtk;
mod marking;
mod rule;
mod shape;
mod suspects;
#[cfg(test)]
mod tests;
mod tiled;
mod walls;

use serde::{Deserialize, de::IgnoredAny};

pub(crate) use {
    candidates::Candidate,
    layers::{Layers, TileImage},
    rule::{Matcher, Rule},
};

use super::{Document, Form, Message, read::json};

/// The user's options for an import.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Options {
    pub rules: Vec<Rule>,
    /// Which of an LDtk project's levels, if not the first.
    pub level: Option<String>,
}

/// Reads a map from another editor, or returns `None` for a form that is not made of layers.
pub(super) fn read(document: &Document, form: Form, options: &Options) -> Option<Result<Layers, Message>> {
    let layers = match if form == Form::Json { json_form(&document.text) } else { form } {
        Form::Ldtk => ldtk::read(document, options.level.as_deref()),
        Form::TiledJson | Form::Tmx => tiled::read(document),
        Form::Csv => csv::read(&document.text),
        _ => return None,
    };
    Some(layers.and_then(Layers::countable).and_then(Layers::with_suspects))
}

/// Tells a `.json` file's form by its top-level keys.
fn json_form(text: &str) -> Form {
    #[derive(Deserialize)]
    struct Keys {
        maze: Option<IgnoredAny>,
        defs: Option<IgnoredAny>,
        layers: Option<IgnoredAny>,
    }
    match json(text) {
        Ok(Keys { maze: None, defs: Some(_), .. }) => Form::Ldtk,
        Ok(Keys { maze: None, layers: Some(_), .. }) => Form::TiledJson,
        _ => Form::Json,
    }
}
