use crate::Folder;

#[test]
fn check_points_at_the_fault_and_warnings_alone_pass() {
    let bad = "(\n    version: 1,\n    nmae: \"A\",\n)";
    let odd = "(version: 1, name: \"A\", map: [\".#\"], portals: [(from: (0, 0), to: (1, 0))])";
    let folder = Folder::with(&[("bad.ron", bad), ("odd.RON", odd)]);
    let (bad, odd) = (folder.run("check bad.ron odd.RON"), folder.run("check odd.RON"));
    assert_eq!((bad.status, odd.status), (2, 0));
    assert!(bad.err.contains("bad.ron:3:5") && bad.err.contains("^^^^") && odd.err.contains("warning"), "{}", bad.err);
}

#[test]
fn a_built_in_level_is_saved_as_a_file_and_nothing_is_overwritten_unasked() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run("convert ford -o mine.ron").status, 0);
    assert_eq!(folder.run("gen maze -o mine.ron").status, 2);
    assert_eq!(folder.run("route ford --from 2,9 --to 3,9 --svg mine.ron").status, 2);
    assert_eq!(folder.run("gen maze -o unreadable.txt").status, 2);
    assert!(folder.read("mine.ron").contains("The Ford"));
    assert_eq!(folder.run("gen maze -o mine.ron --force").status, 0);
    assert_eq!(folder.run("convert mine.ron").out, folder.run("gen maze").out);
}

#[cfg(unix)]
#[test]
fn control_characters_in_names_do_not_reach_the_terminal() {
    let map = |layer: &str| {
        format!(r#"{{"width":1,"height":1,"layers":[{{"name":"{layer}","width":1,"height":1,"data":[1]}}]}}"#)
    };
    let (walls, floor) = (map(r"walls\u001b\u0007"), map(r"\u009b2J\u202e"));
    let folder = Folder::with(&[("a\x1b[31m.tmj", &walls), ("b\x1b.tmj", &floor), ("c\x07.txt", "..\u{9b}\x1b")]);
    let ran = folder.run("check a\x1b[31m.tmj b\x1b.tmj c\x07.txt gone\x1b.ron");
    let told = ran.out + &ran.err;
    assert!(
        told.contains("a?[31m.tmj: ok") && told.contains("layer:walls??") && told.contains("layer:??2J???"),
        "{told}"
    );
    assert!(told.chars().all(|symbol| symbol == '\n' || (symbol.is_ascii() && !symbol.is_control())), "{told:?}");
}

#[test]
fn a_map_named_by_a_bare_file_name_finds_its_project_and_asks_without_it() {
    let map = ("a.tmx", include_str!("../editors/class-default.tmx"));
    let ran =
        Folder::with(&[map, ("a.tiled-project", include_str!("../editors/cases.tiled-project"))]).run("convert a.tmx");
    assert!(ran.status == 0 && ran.out.contains(r#"".#.#.""#), "{}{}", ran.out, ran.err);
    let ran = Folder::with(&[map]).run("convert a.tmx");
    assert!(ran.status == 2 && ran.err.contains("--ground object:Rock=#"), "{}", ran.err);
}
