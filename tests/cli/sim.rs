use crate::{Folder, Ran};

impl Ran {
    fn number(&self, key: &str) -> f64 {
        self.values(key)[0].as_f64().unwrap()
    }
}

#[test]
fn the_finale_is_won_with_its_replay_and_lost_without() {
    let folder = Folder::with(&[("won.ron", include_str!("../../levels/solutions/pass.ron"))]);
    let (won, lost) = (folder.run("sim pass --replay won.ron --json"), folder.run("sim pass --json"));
    assert_eq!((won.status, won.err.as_str(), lost.status), (0, "", 1));
    assert!(won.number("reroutes") > 0.0 && won.number("cache_hits") > 0.0);
}

#[test]
fn a_recording_replaces_a_replay_but_never_a_level() {
    let folder = Folder::with(&[("level.ron", include_str!("../../levels/ford.ron"))]);
    let statuses = ["run.ron", "run.ron", "level.ron"]
        .map(|file| folder.run(&format!("sim level.ron --ticks 5 --record {file}")).status);
    assert_eq!(statuses, [0, 0, 2]);
    assert!(folder.read("level.ron").contains("The Ford"));
}

#[test]
#[cfg(unix)]
fn the_start_of_a_piped_replay_can_be_recorded_to_a_new_file() {
    let (folder, replay) = (Folder::with(&[]), include_str!("../../levels/solutions/gatehouse.ron"));
    let ran = folder.feed("sim gatehouse --replay /dev/stdin --ticks 1 --record start.ron", replay);
    assert_eq!((ran.status, ran.err.as_str()), (0, ""));
    assert!(folder.read("start.ron").matches("at:").count() < replay.matches("at:").count());
}

#[test]
fn a_run_that_outlasts_its_recording_is_compared_where_that_ended() {
    let folder = Folder::with(&[]);
    folder.run("sim ford --ticks 100 --record right.ron");
    assert_eq!(folder.run("sim ford --replay right.ron").err, "");
    let folder = Folder::with(&[("wrong.ron", &folder.read("right.ron").replace("hash: \"", "hash: \"0"))]);
    assert!(folder.run("sim ford --replay wrong.ron").err.contains("played out differently"));
}

#[test]
fn any_number_of_threads_gives_the_same_result() {
    let folder = Folder::with(&[]);
    let level = folder
        .run("gen countryside --size 128")
        .out
        .replace("    king:", "    crowd: (agents: 4400, speed: 8),\n    king:");
    let folder = Folder::with(&[("busy.ron", &level)]);
    let [one, two, five] =
        [1, 2, 5].map(|threads| folder.run(&format!("sim busy.ron --ticks 330 --threads {threads} --json")));
    // Rocks fall only once all have joined, and so many split every stage between threads.
    assert!(one.number("map_edits") > 130.0 && one.number("reroutes") > 500.0, "{}", one.out);
    assert_eq!([&two.out, &five.out], [&one.out; 2]);
}

#[test]
fn a_level_with_no_end_needs_a_number_of_ticks() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run("sim sandbox").status, 2);
    assert_eq!(folder.run("sim sandbox --ticks 5 --json").values("outcome"), ["running"]);
}

#[test]
#[cfg(all(target_os = "linux", feature = "desktop"))]
fn with_no_display_the_game_points_to_sim() {
    let ran = Folder::with(&[]).run("");
    assert!(ran.status == 2 && ran.err.contains("escort sim") && !ran.err.contains("panicked"), "{}", ran.err);
}

#[test]
fn a_shared_code_is_a_level_with_its_plan_wherever_one_is_read() {
    let folder = Folder::with(&[("won.ron", include_str!("../../levels/solutions/gatehouse.ron"))]);
    let link = folder.run("share gatehouse --replay won.ron --site https://example.org/play/#old").out;
    assert!(link.starts_with("https://example.org/play/#escort-1-"));
    let (shared, direct) =
        (folder.run(&format!("sim {link} --json")), folder.run("sim gatehouse --replay won.ron --json"));
    assert_eq!((shared.status, shared.err, shared.out), (0, String::new(), direct.out));
    assert_eq!(folder.run(&format!("convert {link}")).out, folder.run("convert gatehouse").out);

    let cut = folder.run(&format!("check {}", &link[..200]));
    assert!(cut.status == 2 && cut.err.contains("damaged"));
}

#[test]
fn a_version_1_link_opens() {
    let ran = Folder::with(&[]).run(concat!("sim --json ", include_str!("../v1/link.txt")));
    assert_eq!((ran.values("outcome"), ran.number("stars")), (vec!["won".into()], 3.0));
}

#[test]
fn solve_writes_a_plan_that_wins_and_tells_none_found_from_none_at_all() {
    let level = |map: &str| {
        format!(
            "(version: 1, name: \"\", map: [{map:?}], king: (4, 0), convoys: [(depot: (0, 0))], stock: (roads: 2), goal: (crates: 3, seconds: 5, par: 1))"
        )
    };
    let folder =
        Folder::with(&[("easy.ron", &level("..~..")), ("hard.ron", &level(".~~~.")), ("shut.ron", &level("..#.."))]);
    for (name, status, verdict) in [("easy", 0, "solved"), ("hard", 1, "none_found"), ("shut", 1, "no_plan_exists")] {
        let ran = folder.run(&format!("solve {name}.ron --seconds 2 --json -o plan.ron"));
        assert_eq!((ran.status, ran.values("status")), (status, vec![verdict.into()]));
        assert_eq!(folder.run(&format!("sim {name}.ron --replay plan.ron")).status, status);
    }
    assert_eq!(
        ["solve sandbox", "solve easy.ron -o easy.ron", "solve ford --seconds nan"].map(|line| folder.run(line).status),
        [2; 3]
    );
}

#[test]
fn neither_a_failed_search_nor_a_run_that_is_cut_short_writes_over_a_plan() {
    let plan = include_str!("../../levels/solutions/crossroads.ron");
    let folder = Folder::with(&[("plan.ron", plan)]);
    let searched = folder.run("solve crossroads --seconds 0 -o plan.ron");
    assert!(searched.status == 1 && searched.err.contains("left as it is") && searched.out.contains("own solution"));
    assert_eq!(folder.run("sim crossroads --replay plan.ron --record plan.ron --ticks 5").status, 2);
    assert_eq!(folder.read("plan.ron"), plan);
}

#[test]
fn a_slip_in_a_typed_replay_is_named() {
    for (command, told) in [
        ("(0.5, Hold(convoy: 0))", "ticks, 60 to a second"),
        ("(0, WorkGate(3, 1))", "the name of a field"),
        ("(0, Place(at: (1, 1), piece: Sign))", "a sign needs a direction"),
    ] {
        let ran =
            Folder::with(&[("a.ron", &format!("(version: 1, commands: [{command}])"))]).run("sim ford --replay a.ron");
        assert!(ran.status == 2 && ran.err.contains(told), "{}", ran.err);
    }
}

#[test]
fn a_puzzle_is_won_with_its_solution_and_lost_without_and_replaces_no_level() {
    let folder = Folder::with(&[]);
    let make = "puzzle --seed 7 --grade easy -o level.ron --solution plan.ron";
    assert_eq!([make, "check --strict level.ron", "sim level.ron"].map(|line| folder.run(line).status), [0, 0, 1]);
    let won = folder.run("sim level.ron --replay plan.ron --json");
    assert_eq!((won.number("stars"), won.err.as_str()), (3.0, ""));

    let level = folder.read("level.ron");
    let clashes = [make, "puzzle --seed 8 --grade easy --solution level.ron"].map(|line| folder.run(line).status);
    assert_eq!((clashes, folder.read("level.ron")), ([2, 2], level));
}
