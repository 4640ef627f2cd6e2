//! Named rows of numbers, as text or as JSON.

use std::io::Write;

use serde_json::{Map, json};

use crate::cli::Failure;

pub(super) struct Table {
    title: String,
    /// Each column's name and number of decimals.
    columns: Vec<(&'static str, usize)>,
    rows: Vec<(String, Vec<f64>)>,
}

impl Table {
    pub fn new(title: impl Into<String>, columns: &[(&'static str, usize)]) -> Self {
        Self { title: title.into(), columns: columns.to_vec(), rows: Vec::new() }
    }

    pub fn row(&mut self, name: impl Into<String>, values: &[f64]) {
        self.rows.push((name.into(), values.to_vec()));
    }

    /// Adds the rows of a table with the same columns, each with `suffix` after its name.
    pub fn append(&mut self, other: Self, suffix: &str) {
        self.rows.extend(other.rows.into_iter().map(|(name, values)| (name + suffix, values)));
    }

    pub fn total(&self, column: &str) -> f64 {
        let index = self.columns.iter().position(|other| other.0 == column);
        self.rows.iter().filter_map(|row| row.1.get(index?)).sum()
    }

    pub fn print(&self, as_json: bool, out: &mut impl Write) -> Result<(), Failure> {
        if as_json {
            let object = |(name, values): &(String, Vec<f64>)| {
                let numbers =
                    self.columns.iter().zip(values).map(|(column, value)| (column.0.to_owned(), json!(value)));
                numbers.chain([("name".to_owned(), json!(name))]).collect::<Map<_, _>>()
            };
            return Ok(writeln!(
                out,
                "{}",
                json!({ "title": self.title, "rows": self.rows.iter().map(object).collect::<Vec<_>>() })
            )?);
        }
        let indent = self.rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0);
        let width = |name: &str| name.len().max(8) + 2;
        write!(out, "{}\n{:indent$}", self.title, "")?;
        self.columns.iter().try_for_each(|(name, _)| write!(out, "{name:>0$}", width(name)))?;
        for (name, values) in &self.rows {
            write!(out, "\n{name:indent$}")?;
            self.columns
                .iter()
                .zip(values)
                .try_for_each(|(&(name, decimals), value)| write!(out, "{value:>0$.decimals$}", width(name)))?;
        }
        Ok(writeln!(out)?)
    }
}
