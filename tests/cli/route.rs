use crate::Folder;

fn marsh() -> Folder {
    Folder::with(&[("a.txt", ".~~~.\n.....\n"), ("named.ron", "(version: 1, name: \"<script>&\", map: [\"...\"])")])
}

#[test]
fn a_route_is_drawn_as_text_and_none_is_a_clean_no() {
    let found = marsh().run("route a.txt --from 0,0 --to 4,0");
    assert!(found.out.starts_with("S~~~G\n.***.\ncost 4.828"), "{}", found.out);
    let none = marsh().run("route a.txt --from -1,0 --to 4,0 --json");
    assert_eq!((found.status, none.status, none.values("status")), (0, 1, vec!["out_of_bounds".into()]));
}

#[test]
fn a_script_runs_against_one_live_map_and_cache() {
    let script = "route 0,0 4,0\n\nroute 0,0 4,0\nset 2,1 #\nset 2,0 <\nroute 0,0 4,0\n";
    let ran = marsh().feed("route a.txt --script - --json", script);
    assert_eq!(ran.values("status"), ["found", "found", "unreachable"]);
    assert_eq!((ran.status, ran.values("cached")), (0, vec![false.into(), true.into(), false.into()]));
    for end in ["\r", "\r\n"] {
        assert_eq!(marsh().feed("route a.txt --script - --json", &script.replace('\n', end)).out, ran.out);
        assert!(marsh().feed("route a.txt --script -", &format!("{end}{end}walk")).err.contains("<stdin>:3:1"));
    }
    let broken = marsh().feed("route a.txt --script - --json", "route 0,0 4,0\nset 1,1 ?\n");
    assert!(broken.status == 2 && broken.err.contains("<stdin>:2:9"), "{}", broken.err);
}

#[test]
fn a_name_stays_text_in_a_picture() {
    let folder = marsh();
    assert_eq!(folder.run("route named.ron --from 0,0 --to 2,0 --svg a.svg").status, 0);
    assert!(folder.read("a.svg").contains("<title>&lt;script&gt;&amp;: cost 2.000"));
}

#[test]
fn the_verifier_catches_a_search_that_is_not_exact() {
    let [exact, hasty] = ["bidirectional", "bfs"]
        .map(|algo| marsh().run(&format!("route a.txt --from 0,0 --to 4,0 --algo {algo} --verify --json")));
    assert_eq!(
        [exact.values("exact"), exact.values("verified"), hasty.values("exact"), hasty.values("verified")],
        [[true], [true], [false], [false]]
    );
    assert_eq!((exact.status, hasty.status), (0, 1));
}

#[test]
fn several_goals_and_a_range_take_the_cheapest_cell_that_will_do() {
    let folder = Folder::with(&[("a.txt", "....#..\n....#..\n....#..\n.......\n")]);
    for (goals, cost) in [("--to 6,0 --within 3", 3.0), ("--to 6,0 --to 0,3", 3.0), ("--to 4,0 --within 2", 2.0)] {
        let ran = folder.run(&format!("route a.txt --from 0,0 {goals} --verify --json"));
        assert_eq!(
            (ran.status, ran.values("status"), ran.values("cost")),
            (0, vec!["found".into()], vec![cost.into()])
        );
    }
    for flags in ["--within -1", "--within nan", "--to 1,1 --partial", "--within 1 --algo dfs"] {
        assert_eq!(folder.run(&format!("route a.txt --from 0,0 --to 6,0 {flags}")).status, 2, "{flags}");
    }
}

#[test]
fn each_kind_has_its_own_way_and_follows_edits() {
    let level = r#"(version: 1, name: "K", map: ["..W..", "..=..", "..#.."],
        kinds: { "wagon": (size: 2), "otter": (costs: { 'W': 0.5 }, avoids: "="), "mule": () })"#;
    let folder = Folder::with(&[("a.ron", level), ("bad.ron", &level.replace("0.5", "500"))]);
    let script = "route 0,0 3,0\nroute 0,0 4,0\nset 2,0 .\nroute 0,0 3,0\n";
    let [wagon, otter] =
        ["wagon", "otter"].map(|kind| folder.feed(&format!("route a.ron --kind {kind} --script - --json"), script));
    assert_eq!(wagon.values("status"), ["unreachable", "blocked_goal", "found"]);
    assert_eq!(otter.values("cost"), [2.5, 3.5, 3.0]);

    assert!(folder.run("route a.ron --kind boat --from 0,0 --to 1,0").err.contains(r#""mule", "otter", "wagon""#));
    assert!(folder.run("check bad.ron").err.contains("bad.ron:2:62"), "{}", folder.run("check bad.ron").err);
    let rewritten = Folder::with(&[("a.ron", &folder.run("convert a.ron").out)]);
    assert_eq!(rewritten.feed("route a.ron --kind otter --script - --json", script).out, otter.out);
}

#[test]
fn a_wide_walker_is_in_range_when_any_cell_that_it_covers_is() {
    let level = r##"(version: 1, name: "K", map: ["#......#", "#......#"], kinds: { "wagon": (size: 2) })"##;
    let folder = Folder::with(&[("a.ron", level)]);
    for (trip, cost) in [("--from 1,0 --to 7,0", 4.0), ("--from 5,0 --to 0,1", 4.0), ("--from 1,0 --to 3,1", 0.0)] {
        let ran = folder.run(&format!("route a.ron --kind wagon {trip} --within 1 --verify --json"));
        assert_eq!((ran.status, ran.values("cost")), (0, vec![cost.into()]), "{trip}");
    }
}

#[test]
fn a_picture_replaces_a_file_only_by_force() {
    let folder = Folder::with(&[("a.txt", ".."), ("page.html", "<p><svg/>")]);
    let draw = |flag: &str| folder.run(&format!("route a.txt --from 0,0 --to 1,0 --svg page.html {flag}")).status;
    assert_eq!((draw(""), folder.read("page.html")), (2, "<p><svg/>".to_owned()));
    assert_eq!((draw("--force"), folder.read("page.html").contains("<title>")), (0, true));
}
