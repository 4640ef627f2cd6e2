use super::{
    generate::{Kind, Recipe},
    *,
};
use crate::{
    dice::Dice,
    nav::{Cell, Navigator},
};

const EVERYTHING: &str = include_str!("../../tests/v1/level.ron");
const FORMS: [(Form, &str); 4] = [
    (Form::Ron, EVERYTHING),
    (Form::MovingAi, "type octile\nheight 2\nwidth 3\nmap\n.@T\nGS.\n"),
    (Form::Rows, ".##\n...\n"),
    (Form::Json, "{\"maze\": [[0, 1, 1],\n[0, 0, 0]],\n\"start\": [0, 0], \"end\": [2, 1]}\n"),
];

fn read(form: Form, bytes: impl AsRef<[u8]>) -> Result<Level, Report> {
    Document::from_reader("a".to_owned(), bytes.as_ref())?.level(form)
}

fn with(fields: &str) -> String {
    format!("(version: 1, name: \"A\", map: [\"...#\", \"....\"],\n{fields})")
}

fn complaint(text: &str) -> String {
    read(Form::Ron, text).unwrap_err().to_string()
}

#[test]
fn the_other_forms_give_the_same_map() {
    for (form, text) in &FORMS[1..] {
        assert_eq!(read(*form, text).unwrap().map.rows, [['.', '#', '#'], ['.', '.', '.']]);
    }
    let maze = read(Form::Json, FORMS[3].1).unwrap();
    assert_eq!((maze.convoys[0].depot, maze.king), (Cell::new(0, 0), Some(Cell::new(2, 1))));
    assert_eq!(read(Form::Json, FORMS[3].1.replace('0', "0.0").replace('2', "2.0")).unwrap(), maze);
    assert!(read(Form::Json, FORMS[3].1.replace('2', "1.5")).unwrap_err().to_string().contains("1.5 is not a whole"));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for (form, text) in FORMS.map(|(form, text)| (form, text.replace("Frozen\"", "Gué 渡口\""))) {
        let utf16 =
            |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        let as_text = [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.trim_end().to_owned(),
            text.replace('\n', " \n") + "\n",
        ];
        for saved in
            as_text.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
        {
            assert_eq!(read(form, saved).unwrap(), read(form, &text).unwrap());
        }
    }
}

#[test]
fn ron_is_read_as_people_type_it() {
    let strict = with("terrain: {'f': (cost: 3.0)}, king: Some((1, 1))");
    let loose = format!("// Mine\nLevel{}", with("terrain: {'f': (cost: 3,),}, /* here */ king: (1, 1),"));
    assert_eq!(read(Form::Ron, loose).unwrap(), read(Form::Ron, strict).unwrap());
}

#[test]
fn each_fault_is_named_with_its_place() {
    for (fields, expected) in [
        ("kign: (1, 1)", "a:2:1: unknown field `kign` (the valid names are version, name,"),
        ("hint:\u{a0}\"Hello\"", "a:2:6: this is U+00A0, not a plain space"),
        ("\u{a0} king: (1, 1)", "a:2:1: this is U+00A0, not a plain space"),
        ("king: (1,\u{a0}1)", "a:2:10: this is U+00A0, not a plain space"),
        ("hint: “Hello”", "a:2:7: this is U+201C, not a plain \""),
        ("terrain: {‘f’: (cost: 2)}", "a:2:11: this is U+2018, not a plain '"),
        ("king: (3, 0)", "a:2:7: the King at (3, 0) is on solid ground"),
        ("king: (1, 2)", "swapping x and y gives (2, 1), which would fit"),
        ("terrain: {'f': (cost: 0)}", "a:2:23: `cost` is 0, out of range (use a number from 0.1 to 100)"),
        ("terrain: {'f': (cost: NaN)}", "a:2:23: `cost` is not a number"),
        ("terrain: {'f': (cost: 1), 'f': (cost: 2)}", "'f' is defined twice"),
        ("portals: [(from: (0, 0), to: (9, 9))]", "a:2:30: a portal at (9, 9) is off the 4 x 2 map"),
        ("events: [(at: 1, what: OpenGate(\"east\"))]", "a:2:24: no gate is named \"east\""),
        ("goal: (crates: 3, seconds: 9,\nking: (1, 1)", "a:2:7: this `(` is never closed (add the missing `)`)"),
        ("convoys: [\n  (depot: (0, 0),\n  (depot: (1, 0)),\n],", "a:3:3: this `(` is never closed"),
        ("hint: \"Hello,\nidea: \"You\",", "a:2:7: this text has no closing quote"),
        ("goal: (crates: 3, seconds: 60s)", "a:2:28: a number takes no unit (write 60)"),
        ("king: (1.5, 1)", "this must be a whole number"),
        ("convoys: [(depot: (0, 0), speed: 1,5)]", "expected the name of a field"),
        ("# Mine\nking: (1, 1)", "a:2:1: this is no comment in RON"),
        ("king: (1, 1)\nhint: \"\"", "expected a comma (one may be missing at the end of the line before)"),
        ("convoys: [(depot: (0, 0), crates: -1)]", "use a whole number from 1 to 99)"),
        ("convoys: [(depot: (0, 0))]", "a:2:10: there are convoys but no King"),
    ] {
        assert!(complaint(&with(fields)).contains(expected), "{}", complaint(&with(fields)));
    }
}

#[test]
fn every_problem_is_told_in_one_run() {
    let told = complaint("(version: 1, name: \"A\", map: [\n\"..?\",\n\"..\",\n\"...\"],\nking: (7, 7))");
    let places: Vec<_> = told.lines().map(|line| line.split(": ").next().unwrap()).collect();
    assert_eq!(places, ["a:2:4", "a:3:1", "a:5:7"]);
}

#[test]
fn a_newer_file_is_told_so_before_anything_else() {
    assert!(complaint("(dragons: [(1, 2)], version: 2, map: 7)").contains("version 2, newer than this release"));
}

#[test]
fn input_past_a_limit_is_refused_with_the_limit() {
    let wide = ".".repeat(4097);
    for (form, text, limit) in [
        (Form::Rows, wide.clone(), "4096"),
        (Form::Rows, ".\n".repeat(4097), "4096"),
        (Form::Ron, format!("(version: 1, name: \"\", map: [\"{wide}\"])"), "4096"),
        (Form::MovingAi, "type octile\nheight 999999999\nwidth 9\nmap\n.".to_owned(), "4096"),
        (Form::Json, format!("{{\"maze\": [[{}0]]}}", "0,".repeat(4096)), "4096"),
        (Form::Ron, with(&format!("convoys: [{}]", "(depot: (0, 0)),".repeat(1001))), "1000"),
    ] {
        assert!(read(form, text).unwrap_err().to_string().contains(&format!("limit of {limit}")));
    }
    let endless = Document::from_reader("a".to_owned(), std::io::repeat(b'.'));
    assert!(endless.err().unwrap().to_string().contains("64 MiB"));
    for form in [Form::Ron, Form::Json] {
        assert!(["(", "[", "(a:", "{\"maze\":"].iter().all(|opening| read(form, opening.repeat(100_000)).is_err()));
    }
}

#[test]
fn suspect_levels_are_warned_about() {
    let warning = |text: String| read(Form::Ron, text).unwrap().warnings().remove(0).message.text;
    let convoy = "king: (3, 1), convoys: [(depot: (0, 0))]";
    let lane = |more: &str| {
        format!(
            "(version: 1, name: \"\", map: [\"{}R.\"], king: (40, 0), convoys: [(depot: (0, 0))], {more})",
            ".".repeat(41)
        )
    };
    for (more, words) in [
        ("gates: [(at: (9, 0), locked: true)]", "nothing opens"),
        ("events: [(at: 2, what: Flood(from: (9, 0), to: (9, 0)))], stock: ()", "for good"),
        ("patrols: [(stops: [(5, 0), (42, 0)])]", "walled off"),
        (
            "goal: (crates: 3, seconds: 50), events: [(at: 51, what: Flood(from: (1, 0), to: (1, 0)))], stock: ()",
            "after the time limit",
        ),
        ("goal: (crates: 3, seconds: 1), stock: (roads: 8)", "cannot be met"),
        ("events: [(at: 2, what: Clear(from: (41, 0), to: (41, 0)))]", "does nothing"),
    ] {
        assert!(warning(lane(more)).contains(words), "{more}");
    }
    for harmless in [
        "events: [(at: 20, what: Flood(from: (9, 0), to: (9, 0)))]",
        "events: [(at: 2, what: Flood(from: (9, 0), to: (9, 0))), (at: 5, what: Clear(from: (8, 0), to: (9, 0)))]",
        "gates: [(name: \"a\", at: (9, 0), locked: true)], events: [(at: 2, what: OpenGate(\"a\"))]",
    ] {
        assert!(read(Form::Ron, lane(harmless)).unwrap().warnings().is_empty(), "{harmless}");
    }
    assert!(warning(with("portals: [(from: (0, 0), to: (3, 0))]")).contains("dormant"));
    assert!(warning(with(convoy).replace("\"....\"", "\"..#.\"")).contains("cannot reach the King"));
    assert!(warning(with(&format!("{convoy}, goal: (crates: 3, seconds: 2), stock: ()"))).contains("cannot be met"));
}

#[test]
fn saving_and_loading_keeps_any_level() {
    let (dice, everything) = (&mut Dice::new(1), read(Form::Ron, EVERYTHING).unwrap());
    let letters: Vec<_> = "\"'\\\n\r\t\0#/*(),é渡口اب🙂\u{feff}\u{fffd}a ".chars().collect();
    for seed in 0..200 {
        let mut words = || (0..dice.below(12)).filter_map(|_| dice.pick(&letters)).collect::<String>();
        let base = if seed % 2 == 0 { everything.clone() } else { Recipe::new(Kind::Countryside, 9, 7, seed).level() };
        let mut level = Level { name: words(), hint: words(), ..base };
        let symbol = dice.pick(&letters).filter(|&symbol| symbol != '#' && !symbol.is_control()).unwrap_or('x');
        level.terrain.insert(symbol, Terrain { cost: 0.1 + dice.fraction() * 99.0, look: None, stony: false });
        level.map.set(dice.cell(&level.map), symbol);
        assert_eq!(read(Form::Ron, level.to_ron()).unwrap(), level);
    }
}

#[test]
fn a_mutated_file_is_read_or_refused_and_never_panics() {
    let (dice, mut accepted) = (&mut Dice::new(2), 0);
    let scraps = ["", "-", "9999999999", "1e999", "\"", "(", "]", "é", "\n", "\r", "0", "/*", "'", "\\u{"];
    for (form, text) in FORMS.into_iter().cycle().take(4000) {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..=dice.below(3) {
            let start = dice.below(bytes.len() as u32) as usize;
            let end = (start + dice.below(4) as usize).min(bytes.len());
            bytes.splice(start..end, dice.pick(&scraps).unwrap().bytes());
        }
        match read(form, bytes) {
            Ok(level) => accepted += usize::from(level.warnings().len() < 100),
            Err(report) => assert!(report.to_string().starts_with("a:")),
        }
    }
    assert!((100..3900).contains(&accepted), "{accepted}");
}

#[test]
fn every_generated_level_is_valid_repeatable_and_can_be_delivered() {
    for kind in [Kind::Scatter, Kind::Maze, Kind::Rooms, Kind::Caves, Kind::Town, Kind::Countryside] {
        for (seed, (width, height)) in (0..).zip([(1, 1), (1, 9), (2, 2), (30, 1), (20, 20), (65, 33)].repeat(4)) {
            let recipe = Recipe { density: (seed % 6) as f64 / 5.0, ..Recipe::new(kind, width, height, seed) };
            let level = read(Form::Ron, recipe.level().to_ron()).unwrap();
            assert_eq!((level.map.width(), level.map.height(), &level), (width, height, &recipe.level()));
            assert!(
                Navigator::new(level.grid()).route(level.convoys[0].depot, level.king.unwrap()).is_ok(),
                "{recipe:?}"
            );
        }
    }
}

#[test]
fn of_two_places_for_the_king_that_tie_the_first_in_reading_order_is_taken() {
    assert_eq!(Recipe::new(Kind::Caves, 200, 200, 2).level().king, Some(Cell::new(196, 195)));
}

#[test]
fn the_built_in_levels_and_the_manuals_examples_have_no_warnings() {
    let examples: Vec<_> = include_str!("../../docs/levels.md")
        .split("```ron")
        .skip(1)
        .filter_map(|rest| rest.split("```").next())
        .collect();
    assert!(examples.len() >= 3);
    let built_in = builtin::names().map(|name| Source::new(name).read_playable());
    for level in built_in.chain(examples.into_iter().map(|text| read(Form::Ron, text))) {
        let level = level.unwrap();
        assert!(level.warnings().is_empty(), "{}: {:?}", level.name, level.warnings());
    }
}

#[test]
fn pasted_text_of_each_form_gives_the_same_map() {
    for text in [
        "\u{feff}// Mine\r\n(version: 1, name: \"A\", map: [\".#\", \"..\"])",
        ".#\n..\n",
        "type octile\nheight 2\nwidth 2\nmap\n.@\n..\n",
        " {\"maze\": [[0, 1], [0, 0]], \"start\": [0, 0], \"end\": [1, 1]}",
    ] {
        let level = super::Source::holding(Document::pasted(text).unwrap()).read().unwrap();
        assert_eq!(level.map.rows, [['.', '#'], ['.', '.']], "{text}");
    }
}

#[test]
fn a_level_that_only_borrows_a_built_in_name_is_not_that_level() {
    let source = super::Source::holding(Document { name: "ford".to_owned(), text: String::new() });
    assert_eq!((source.built_in(), source.file()), (None, None));
}

#[test]
fn the_caret_is_under_a_symbol_that_follows_escapes() {
    let told = complaint(r#"(version: 1, name: "", map: ["\"\u{e9}é?"], terrain: {'"': (cost: 1), 'é': (cost: 1)})"#);
    assert!(told.starts_with("a:1:40: unknown symbol '?'"), "{told}");
}

#[test]
fn a_report_is_short_and_says_what_it_left_out() {
    let told = complaint(&with(&format!("gates: [{}]", "(at: (3, 0)),".repeat(100))));
    assert_eq!((told.lines().count(), told.lines().last()), (101, Some("a: and 99 more")));
    assert!(complaint(&with(&format!("{}: 1", "x".repeat(100_000)))).len() < 1000);
    assert!(
        complaint(&with(&format!("portals: [{}]", "(from: (0, 0), to: (0, 0)),".repeat(20_000))))
            .contains("in `portals`,")
    );
}

#[test]
fn the_built_in_campaign_lists_the_built_in_levels() {
    assert!(Campaign::built_in().levels().map(Source::built_in).eq(builtin::campaign().map(Some)));
}

#[cfg(unix)]
#[test]
fn saving_keeps_links_and_the_mode() {
    use std::{
        fs,
        os::unix::fs::{PermissionsExt, symlink},
    };
    let folder = tempfile::tempdir().unwrap();
    let [file, soft, hard] = ["file", "soft", "hard"].map(|name| folder.path().join(name));
    symlink("file", &soft).unwrap();
    write::replace(&soft, "first").unwrap();
    fs::hard_link(&file, &hard).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    write::replace(&soft, "second").unwrap();
    assert_eq!([&file, &hard].map(|path| fs::read_to_string(path).unwrap()), ["second"; 2]);
    assert_eq!((soft.is_symlink(), file.metadata().unwrap().permissions().mode() & 0o777), (true, 0o640));
}
