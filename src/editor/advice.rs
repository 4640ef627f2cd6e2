//! A level's problems in a maker's words. The checks speak of the file, and the editor of its own buttons.

use crate::level::{
    Problem,
    Step::{Column, Field},
};

/// What is wrong, without the marks that set off a field's name in the file.
pub(super) fn fault(problem: &Problem) -> String {
    let parts = problem.message.text.split('`').zip([false, true].into_iter().cycle());
    parts.map(|(part, is_field)| if is_field { part.replace('_', " ") } else { part.to_owned() }).collect()
}

/// What to do about it.
pub(super) fn remedy(problem: &Problem) -> &str {
    let is_misplaced = ["is off the", "is on solid", "is no place", "in a gateway"]
        .iter()
        .any(|words| problem.message.text.contains(words));
    match problem.path[..] {
        _ if is_misplaced => "paint open ground there, or move it with Select, or find it under Everything on the map",
        [Field("convoys")] => "choose + King, and click where he should sit",
        [Field("goal"), Field("crates")] => "change the goal's crates on the right, or add some with + Convoy",
        [Field("map"), _, Column(_)] => "paint over it, or add it under Ground of your own",
        [.., Field("kind")] => "select it and choose its kind, or add one under Kinds of walker",
        [Field("gates"), _, Field("locked")] => "clear Only events work it, or open it with + Event",
        [Field("events"), _, Field("what" | "when")] if problem.cell.is_none() => {
            "find the event under Everything on the map, and choose again"
        }
        _ => problem.message.hint.as_deref().unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::{Document, Form};

    #[test]
    fn no_problem_that_the_editor_lists_is_put_in_the_files_syntax() {
        let (mut count, mut named_king) = (0, false);
        for fields in [
            "convoys: [(depot: (0, 0))]",
            "king: (1, 1), captain: (9, 0), gates: [(at: (1, 0))], goal: (crates: 0, seconds: 5)",
            r#"king: (2, 0), convoys: [(depot: (0, 0), kind: "ox")], tuning: (lie_low: -1), goal: (crates: 9, seconds: 5)"#,
            r#"events: [(at: 1, what: OpenGate("a")), (at: 1, when: Delivery(convoy: 3), what: OpenGate("b"))]"#,
            "king: (2, 2), convoys: [(depot: (0, 2))], gates: [(at: (1, 2), locked: true, open: false)], events: [(at: 1, what: Clear(from: (0, 0), to: (0, 0)))]",
        ] {
            let text = format!(r#"(version: 1, name: "", map: [".#.", ".#.", "..."], {fields})"#);
            let level = Document { name: String::new(), text }.parse(Form::Ron).unwrap();
            for problem in if level.errors().is_empty() { level.warnings() } else { level.errors() } {
                let words = format!("{}: {}", fault(&problem), remedy(&problem));
                assert!(!words.contains(['`', '_', '[']) && !words.contains("(x, y)"), "{words}");
                (count, named_king) = (count + 1, named_king || words.contains("+ King"));
            }
        }
        assert!(count >= 12 && named_king, "{count}");
    }
}
