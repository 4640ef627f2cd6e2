mod driver;
mod monkey;
mod screens;
mod storage;

use super::{
    Draft, area,
    things::{self, Kind},
    tools::{Tool, Toolbox},
};
use crate::{
    dice::Dice,
    level::{Document, Form, Gate, Level, Map, Source, builtin},
    nav::{Area, Cell, Portal},
    rules::Solver,
};

fn blank() -> Draft {
    Draft::of(Level::new("Blank", Map::filled(5, 3, '.')), "blank.ron".into())
}

fn stroke(draft: &mut Draft, toolbox: &mut Toolbox, tool: Tool, from: (i32, i32), to: (i32, i32)) -> String {
    toolbox.tool = tool;
    toolbox.press(draft, from.into());
    toolbox.drag_to(draft, to.into());
    toolbox.release(draft);
    draft.settle();
    picture(draft)
}

fn picture(draft: &Draft) -> String {
    draft.level().map.rows.iter().map(String::from_iter).collect::<Vec<_>>().join("/")
}

#[test]
fn each_stroke_is_one_step_of_undo_and_redo() {
    let (draft, toolbox) = (&mut blank(), &mut Toolbox::default());
    assert_eq!(stroke(draft, toolbox, Tool::Brush, (2, 0), (2, 2)), "..#../..#../..#..");
    toolbox.symbol = '~';
    assert_eq!(stroke(draft, toolbox, Tool::Fill, (4, 1), (4, 1)), "..#~~/..#~~/..#~~");
    assert_eq!(stroke(draft, toolbox, Tool::Rectangle, (1, 1), (0, 0)), "~~#~~/~~#~~/..#~~");
    (0..2).for_each(|_| draft.undo());
    assert_eq!(picture(draft), "..#../..#../..#..");
    draft.redo();
    assert_eq!(picture(draft), "..#~~/..#~~/..#~~");
    (0..9).for_each(|_| draft.undo());
    assert!(!draft.has_unsaved_changes());
}

#[test]
fn a_gate_makes_its_own_gap_in_a_wall() {
    let (draft, toolbox) = (&mut blank(), &mut Toolbox::default());
    stroke(draft, toolbox, Tool::Brush, (2, 0), (2, 2));
    assert_eq!(stroke(draft, toolbox, Tool::Place(Kind::Gate), (2, 1), (2, 1)), "..#../...../..#..");
    assert!(draft.level().errors().is_empty());
}

#[test]
fn things_are_placed_moved_and_removed() {
    let (draft, toolbox) = (&mut blank(), &mut Toolbox::default());
    stroke(draft, toolbox, Tool::Place(Kind::Portal), (0, 0), (4, 0));
    stroke(draft, toolbox, Tool::Select, (4, 0), (4, 2));
    assert_eq!(draft.level().portals, [Portal::new(Cell::new(0, 0), Cell::new(4, 2))]);
    for x in 1..4 {
        stroke(draft, toolbox, Tool::Place(Kind::Patrol), (x, 1), (x, 1));
    }
    stroke(draft, toolbox, Tool::Select, (2, 1), (2, 1));
    things::remove(draft.edit(), toolbox.selected.unwrap());
    assert_eq!(draft.level().patrols[0].stops, [Cell::new(1, 1), Cell::new(3, 1)]);
}

const BY_HAND: &str = r#"#![enable(implicit_some)]
// Mine
Level(
  version: 1, name: "Gué", /* the /* inner */ name */
  king: Some((4, 0)),   // he waits here
  map: [
    "..>.#", // north
    "....." // south
  ],
  convoys: [
    // the first
    (depot: (0, 0), crates: 2),
    (speed: 2, depot: (0,1)) // the last
  ],
  gates: [(name: "a", at: (1, 1), locked: true)], events: [(at: 3, what: OpenGate("a"))]
)
"#;

fn by_hand() -> Draft {
    Draft::open(Some(&Source::holding(Document { name: "a.ron".to_owned(), text: BY_HAND.to_owned() }))).unwrap()
}

#[test]
fn an_edit_changes_only_its_own_text() {
    let edits: [(fn(&mut Level), &str, &str); 6] = [
        (|level| level.map.set(Cell::new(0, 1), '~'), r#""....." //"#, r#""~...." //"#),
        (|level| level.convoys[1].depot.x = 2, "(0,1)", "(2,1)"),
        (|level| level.convoys[0].escorts = 4, "crates: 2)", "crates: 2, escorts: 4)"),
        (|level| level.gates[0].locked = false, ", locked: true", ","),
        (|level| _ = level.convoys.remove(0), "\n    (depot: (0, 0), crates: 2),", ""),
        (|level| level.captain = Some(Cell::new(1, 0)), "waits here", "waits here\n  captain: (1, 0),"),
    ];
    for (edit, old, new) in edits {
        let mut draft = by_hand();
        edit(draft.edit());
        assert_eq!(draft.text(), BY_HAND.replace(old, new));
    }
}

#[test]
fn any_run_of_edits_keeps_the_notes_and_undone_gives_back_the_same_bytes() {
    let tools = [Tool::Brush, Tool::Rectangle, Tool::Fill, Tool::Select, Tool::Area, Tool::Area]
        .into_iter()
        .chain(Kind::ALL.map(Tool::Place));
    let tools: Vec<_> = tools.collect();
    for seed in 0..60 {
        let (dice, draft, toolbox) = (&mut Dice::new(seed), &mut by_hand(), &mut Toolbox::default());
        for _ in 0..25 {
            let [from, to] = [(); 2].map(|()| dice.cell(&draft.level().map));
            let area = Area::between(from, to);
            match dice.below(12) {
                0 => area::flip(area, draft.edit(), dice.below(2) == 0),
                1 => area::clear(area, draft.edit()),
                2 => toolbox.paste(draft, area::copy(area, by_hand().level()), Some(to)),
                3 => draft.reframe(Area::between(Cell::new(from.x - 2, from.y - 1), Cell::new(from.x + 3, from.y + 1))),
                4 => draft.edit().name.push(dice.pick(&['"', 'é', 'è', '\n', '\\']).unwrap()),
                5 => toolbox.selected.into_iter().for_each(|handle| things::remove(draft.edit(), handle)),
                _ => _ = stroke(draft, toolbox, dice.pick(&tools).unwrap(), from.into(), to.into()),
            }
            draft.settle();
            let text = draft.text();
            assert!(text.contains("// Mine") && text.contains("/* inner */"), "seed {seed}: {text}");
            assert_eq!(&Document { name: String::new(), text }.parse(Form::Ron).unwrap(), draft.level());
        }
        let last = draft.text();
        (0..25).for_each(|_| draft.undo());
        assert_eq!(
            (draft.text().as_str(), draft.level(), draft.has_unsaved_changes()),
            (BY_HAND, by_hand().level(), false)
        );
        (0..25).for_each(|_| draft.redo());
        assert_eq!(draft.text(), last);
    }
}

#[test]
fn an_area_is_moved_flipped_and_pasted_with_its_things() {
    let (draft, toolbox) = (&mut by_hand(), &mut Toolbox::default());
    stroke(draft, toolbox, Tool::Area, (0, 0), (2, 1));
    assert_eq!(stroke(draft, toolbox, Tool::Area, (0, 0), (1, 1)), "...>#/.....");
    let area = toolbox.area.unwrap();
    area::flip(area, draft.edit(), true);
    assert_eq!((picture(draft).as_str(), draft.level().convoys[0].depot), (".<..#/.....", Cell::new(3, 0)));

    area::reframe(draft.edit(), Area::between(Cell::new(0, -2), Cell::new(4, 1)));
    let clip = area::copy(area::moved(area, Cell::new(0, 2)), draft.level());
    toolbox.paste(draft, clip, Some(Cell::default()));
    let level = draft.level();
    assert_eq!(
        (picture(draft).as_str(), level.king, level.convoys.len()),
        ("<..../...../.<..#/.....", Some(Cell::new(4, 2)), 4)
    );
    assert_eq!((level.gates[1].at, level.events[1].what.gate()), (Cell::new(1, 1), Some("a 2")));
}

#[test]
fn whatever_is_pasted_from_a_built_in_level_the_draft_opens_again() {
    for (seed, name) in (0..).zip(builtin::campaign()) {
        let (dice, level) = (&mut Dice::new(seed), Source::new(name).read().unwrap());
        let ends = level.convoys.iter().filter_map(|convoy| Some([convoy.depot, level.destination(convoy)?]));
        let mut draft = Draft::open(None).unwrap();
        for [from, to] in ends.chain([(); 4].map(|()| [dice.cell(&level.map), dice.cell(&level.map)])) {
            area::paste(draft.edit(), area::copy(Area::between(from, to), &level), Cell::new(1, 1));
            let source = Source::holding(Document { name: "a.ron".to_owned(), text: draft.text() });
            assert!(Draft::open(Some(&source)).is_ok(), "{name}: {}", draft.text());
        }
    }
}

#[test]
fn pasted_gates_keep_names_of_their_own() {
    let (mut level, mut clip) = (by_hand().level().clone(), by_hand().level().clone());
    clip.gates.push(Gate { name: "a 2".to_owned(), ..clip.gates[0].clone() });
    area::paste(&mut level, clip, Cell::default());
    assert_eq!(level.gates.iter().map(|gate| gate.name.as_str()).collect::<Vec<_>>(), ["a", "a 3", "a 2"]);
    assert_eq!(level.events[1].what.gate(), Some("a 3"));
}

#[test]
#[ignore = "it takes about an hour"]
fn the_solver_wins_each_lesson_and_its_mirror_image_and_no_level_under_par() {
    let wins = |level: &Level, pieces: u32, runs: u32| {
        let mut solver = Solver::new(level, pieces, 2).unwrap();
        while !(solver.is_done() || solver.best.loses_nothing()) && solver.runs < runs {
            solver.step();
        }
        println!("{} with {pieces}: {}", level.name, solver.progress());
        solver.best.loses_nothing()
    };
    let mut faults = Vec::new();
    for name in builtin::campaign() {
        let level = Source::new(name).read().unwrap();
        if level.has_townsfolk() {
            continue;
        }
        let (par, mut mirrored) = (level.goal.unwrap().par, level.clone());
        area::flip(level.map.cells().fold(Area::of(Cell::default()), Area::with), &mut mirrored, true);
        // An exam has more commands than the solver can put together.
        let is_lost = level.parts.is_empty() && !(wins(&level, par, 60_000) && wins(&mirrored, par, 60_000));
        faults.extend(is_lost.then(|| format!("{name} is lost")));
        faults.extend((par > 0 && wins(&level, par - 1, 60_000)).then(|| format!("{name} is won under par")));
    }
    assert_eq!(faults, Vec::<String>::new());
}

#[test]
fn an_unknown_symbol_is_a_problem_to_mend_in_a_level_and_a_refusal_in_bare_rows() {
    let open = |text: &str| Draft::open(Some(&Source::holding(Document::pasted(text).unwrap())));
    let draft = open(r#"(version: 1, name: "", map: [".w."])"#).unwrap();
    assert_eq!(draft.level().errors().iter().map(|problem| problem.cell).collect::<Vec<_>>(), [Some(Cell::new(1, 0))]);
    assert!(open("hello").is_err());
}

#[test]
fn a_paste_never_makes_a_table_too_long_to_read() {
    let (ford, mut draft) = (Source::new("ford").read().unwrap(), blank());
    draft.edit().terrain.extend(('\u{4e00}'..).take(1000).map(|symbol| (symbol, ford.terrain[&'w'])));
    area::paste(draft.edit(), area::copy(Area::of(Cell::new(7, 12)), &ford), Cell::default());
    let source = Source::holding(Document { name: "a.ron".to_owned(), text: draft.text() });
    assert_eq!(picture(&Draft::open(Some(&source)).unwrap()), "w..../...../.....");
}

fn opened(text: &str) -> Draft {
    Draft::open(Some(&Source::holding(Document { name: "a.ron".to_owned(), text: text.to_owned() }))).unwrap()
}

#[test]
fn each_rows_comments_stay_with_it_however_the_map_is_cropped_or_grown() {
    let styles: [fn(&str, i32) -> String; 3] = [
        |row, y| format!("  \"{row}\", // row {y}\n"),
        |row, y| format!("  \"{row}\", /* row {y} */\n"),
        |row, y| format!("{}  \"{row}\",\n", if y > 0 { format!("  // row {y}\n") } else { String::new() }),
    ];
    for style in styles {
        let level = |width, rows: std::ops::RangeInclusive<i32>| {
            let row = ".".repeat(width);
            let line = |y| if (0..4).contains(&y) { style(&row, y) } else { format!("  \"{row}\",\n") };
            format!("(version: 1, name: \"\", map: [ // all\n{}])", rows.map(line).collect::<String>())
        };
        for (top, bottom) in (-2..6).flat_map(|top| (top..6).map(move |bottom| (top, bottom))) {
            for width in [2, 3] {
                let mut draft = opened(&level(3, 0..=3));
                draft.reframe(Area::between(Cell::new(0, top), Cell::new(width as i32 - 1, bottom)));
                assert_eq!(draft.text(), level(width, top..=bottom));
                draft.undo();
                assert_eq!(draft.text(), level(3, 0..=3));
            }
        }
    }
}

#[test]
fn clearing_an_area_takes_the_comments_of_its_things_and_leaves_each_other_on_its_own() {
    let level = |gates: &[usize]| {
        let lines = gates.iter().map(|gate| format!("  (at: ({gate}, {})), // gate {gate}\n", gate % 2));
        format!("(version: 1, name: \"\", map: [\".....\", \".....\"], gates: [\n{}])", lines.collect::<String>())
    };
    for (y, left) in [(0, &[1, 3][..]), (1, &[0, 2, 4])] {
        let mut draft = opened(&level(&[0, 1, 2, 3, 4]));
        area::clear(Area::between(Cell::new(0, y), Cell::new(4, y)), draft.edit());
        assert_eq!(draft.text(), level(left));
    }
}
