use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Document, Form, Level, Message, Problem, Report, TextStyle, builtin,
    import::{self, Layers, Options},
};
use crate::nav::Movement;

/// The most cells a side that the game opens: each tile is an entity.
pub(crate) const MAX_PLAYED_SIDE: u32 = 1024;

/// Where a level comes from, so that it can be read again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Source {
    /// A file, or the name of a built-in level.
    pub path: PathBuf,
    /// Overrides the level's own movement.
    pub movement: Option<Movement>,
    pub import: Options,
    /// The text of a level that came with no file, whose `path` is only a name.
    held: Option<(Arc<str>, TextStyle)>,
    /// The text of the solution, if one came with a held level.
    solution: Option<Arc<str>>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), movement: None, import: Options::default(), held: None, solution: None }
    }

    pub fn holding(document: Document) -> Self {
        Self { held: Some((document.text.into(), TextStyle::default())), ..Self::new(document.name) }
    }

    pub fn solved_by(self, replay: &str) -> Self {
        Self { solution: Some(replay.into()), ..self }
    }

    /// A file that came with a name and no path, as in a browser.
    pub fn of_bytes(name: String, bytes: &[u8]) -> Result<Self, Report> {
        let Document { name, text } = Document::from_reader(name, bytes)?;
        Ok(Self { held: Some((text.into(), TextStyle::decode(bytes).1)), ..Self::new(name) })
    }

    /// The encoding and line ends that the level came in.
    pub fn style(&self) -> TextStyle {
        let of_file = || Some(TextStyle::decode(&std::fs::read(self.file()?).ok()?).1);
        self.held.as_ref().map(|held| held.1).or_else(of_file).unwrap_or_default()
    }

    pub fn moving(self, movement: Option<Movement>) -> Self {
        Self { movement, ..self }
    }

    pub fn built_in(&self) -> Option<&'static str> {
        builtin::names().find(|name| self.held.is_none() && Path::new(name) == self.path)
    }

    pub fn file(&self) -> Option<&Path> {
        (self.held.is_none() && self.built_in().is_none()).then_some(&self.path)
    }

    pub fn document(&self) -> Result<(Document, Form), Report> {
        let Some((text, _)) = &self.held else { return Document::of_level(&self.path) };
        Ok((Document { name: self.path.display().to_string(), text: text.to_string() }, Form::of(&self.path)?))
    }

    /// The text of the level's solution: for a file, the one of the same name in `solutions/` beside it.
    pub fn solution(&self) -> Option<Document> {
        let beside = |path: &Path| Document::read(&path.with_file_name("solutions").join(path.file_name()?)).ok();
        let held = self.solution.as_ref().map(|text| Document { name: "solution".to_owned(), text: text.to_string() });
        held.or_else(|| builtin::solution(self.built_in()?)).or_else(|| beside(self.file()?))
    }

    /// The source's layers, if it is a map from another editor.
    pub fn layers(&self) -> Option<Result<Layers, Report>> {
        let (document, form) = self.document().ok()?;
        Some(import::read(&document, form, &self.import)?.map_err(|message| message.in_file(&document.name)))
    }

    pub fn read(&self) -> Result<Level, Report> {
        Ok(self.read_with_notes()?.0)
    }

    /// The level, and what the user should be told about how a map from another editor was read.
    pub fn read_with_notes(&self) -> Result<(Level, Vec<String>), Report> {
        self.read_excusing(|_| false)
    }

    fn read_excusing(&self, is_excused: impl Fn(&Problem) -> bool) -> Result<(Level, Vec<String>), Report> {
        let (document, form) = self.document()?;
        let (level, notes) = document.import(form, &self.import)?;
        let errors = level.errors();
        if !errors.iter().all(is_excused) {
            return Err(document.report(form, errors));
        }
        Ok((Level { movement: self.movement.unwrap_or(level.movement), ..level }, notes))
    }

    /// Like [`Self::read`], within the limit of what the game can open.
    pub fn read_playable(&self) -> Result<Level, Report> {
        self.playable(self.read()?)
    }

    /// Like [`Self::read_playable`], but lets through the faults that the editor can show and mend.
    pub fn read_draft(&self) -> Result<Level, Report> {
        // An unknown symbol can be painted over. But in bare rows it shows that the text is no map at all.
        let is_ron = Form::of(&self.path).is_ok_and(|form| form == Form::Ron);
        self.playable(self.read_excusing(|problem| problem.is_of_a_draft() || (is_ron && problem.cell.is_some()))?.0)
    }

    /// Whether the level cannot be played, but only for faults that the editor can mend.
    pub fn is_half_made(&self) -> bool {
        self.read().is_err() && self.read_draft().is_ok()
    }

    pub fn playable(&self, level: Level) -> Result<Level, Report> {
        let (width, height) = (level.map.width(), level.map.height());
        if width.max(height) > MAX_PLAYED_SIDE {
            let text = format!(
                "the map is {width} x {height}, past the game's limit of {MAX_PLAYED_SIDE} x {MAX_PLAYED_SIDE}"
            );
            let message = Message::error(text).hint("`route`, `check` and `bench` take larger maps");
            return Err(message.in_file(self.path.display().to_string()));
        }
        Ok(level)
    }
}
