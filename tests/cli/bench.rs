use crate::Folder;

const MAP: &str = "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n";

#[test]
fn a_wrong_length_is_counted_and_a_limit_spaces_the_queries() {
    let row = |length| format!("0\tother name.map\t3\t2\t0\t0\t2\t0\t{length}\n");
    let scenario = format!("version 1.0\n{}\n{}{}{}", row(9), row(4), row(9), row(4));
    let folder = Folder::with(&[("a.map", MAP), ("a.map.scen", &scenario)]);
    let [all, odd] = ["", "--limit 2"].map(|limit| folder.run(&format!("bench a.map.scen --json {limit}")));
    assert_eq!(
        [all.values("queries"), all.values("wrong"), odd.values("queries"), odd.values("wrong")],
        [[4], [2], [2], [0]]
    );
    assert_eq!((all.status, odd.status), (1, 0));
    assert!(folder.run("bench a.map.scen --limit 2").out.contains("pathfinding A*"));
}

#[test]
fn patches_change_the_map_between_queries() {
    let patches = "type patch\npatches 2\npatch 0\nheight 2\nwidth 1\nmap\n@\n@\npatch 1\nheight 1\nwidth 1\nmap\n.\n";
    let header = "version 2\nheight 2\nwidth 3\ncost 1 octile\npatch a.patch\ncommands\n";
    let good = format!("{header}Q 0 0 0 2 0 2\nP 0 0 1 0\nQ 0 0 0 2 0 -1\nP 0 1 1 1\nQ 0 0 0 2 0 4\n");
    let folder =
        Folder::with(&[("a.patch", patches), ("a.scen", &good), ("bad.scen", &format!("{header}P 0 7 0 0\n"))]);
    assert_eq!(
        (folder.run("bench a.scen").status, folder.run("bench a.scen --json").values("queries")),
        (0, vec![3.into()])
    );
    assert!(folder.run("bench bad.scen").err.contains("bad.scen:7:5"));
}

#[test]
fn an_experiment_gives_the_same_expansions_for_the_same_seed() {
    let expanded = |seed: u32| {
        Folder::with(&[]).run(&format!("bench --experiment mazes --seed {seed} --json")).values("rows")[0][1]["expanded"].as_f64()
    };
    assert!(expanded(1).is_some() && expanded(1) == expanded(1) && expanded(1) != expanded(900));
}
