//! The flags that a question offers.

use super::*;

/// Each line on offer, as its rules and the number of cells that it claims.
fn offers(told: &str) -> Vec<(String, usize)> {
    let offer = |line: &str| {
        let (flags, count) = line[line.find("--ground")?..].split_once(" cells")?.0.rsplit_once(' ')?;
        Some((flags.replace("--ground ", "").replace('"', "").trim().to_owned(), count.parse().unwrap()))
    };
    told.lines().filter_map(offer).collect()
}

#[test]
fn every_flag_on_offer_makes_as_many_walls_as_it_says() {
    let (dice, mut tried) = (&mut Dice::new(3), 0);
    for _ in 0..12 {
        let mut values = |count, sorts| (0..count).map(|_| dice.below(sorts).to_string()).collect::<Vec<_>>().join(",");
        let grids = ["A", "B", "B"].map(|name| int_grid(name, 2, &values(3, 3)));
        let long = "x".repeat(300);
        let stack = ["Floor", "a\u{202e}b", &long, "Secret_walls"].map(|name| {
            let (tiles, [x, y]) = (values(15, 3), [values(1, 40), values(1, 20)]);
            let object = format!(r#"<object name="Pond" x="{x}" y="{y}" width="25" height="15"/>"#);
            format!(
                r#"<group name="All"><layer name="{name}" width="5" height="3"><data encoding="csv">{tiles}</data></layer>
                <objectgroup name="Things">{object}</objectgroup></group>"#
            )
        });
        for (name, text) in [("a.ldtk", project(&[&grids.join(",")])), ("a.tmx", tiled(&stack.concat()))] {
            for (rules, cells) in offers(&import(name, &text, "")) {
                let made = import(name, &text, &rules);
                assert!(!made.contains("error") && made.matches('#').count() == cells, "{rules} {cells} {made}");
                tried += 1;
            }
        }
    }
    assert!(tried > 150, "{tried}");
}

#[test]
fn what_is_marked_as_walkable_is_offered_as_ground_and_never_as_wall() {
    let only = project(&[&int_grid("Collision", 2, "1,0,0")]).replace("grass", "WALKABLE");
    let one_of_two = project(&[&int_grid("Collision", 1, "1,0,0")]).replace(r#""wall""#, r#""WALKABLE""#);
    for text in [only, one_of_two] {
        let offered = offers(&import("a.ldtk", &text, ""));
        assert!(offered.contains(&("all=# value:Collision/WALKABLE=.".to_owned(), 2)), "{offered:?}");
        assert!(offered.iter().all(|offer| import("a.ldtk", &text, &offer.0) == ".##"), "{offered:?}");
    }
    let property = r#"<tile id="0"><properties><property name="walkable" value="true"/></properties></tile>"#;
    for tile in [r#"<tile id="0" type="Walkable"/>"#, property] {
        let text = tiled(&format!(r#"<tileset firstgid="50">{tile}</tileset>{}"#, layer(r#"name="Collision""#, 50)));
        let told = import("a.tmx", &text, "");
        assert!(told.contains("says they are not") && told.contains("--ground all=# --ground "), "{told}");
        assert!(!told.contains("marked as wall\n") && !told.contains("tile:50=#"), "{told}");
    }
}

#[test]
fn a_map_with_too_many_labels_to_count_is_refused() {
    let properties = (0..70_000).map(|n| format!(r#"<property name="{n}" value="1"/>"#)).collect::<Vec<_>>().concat();
    let objects = r#"<object width="1" height="4096"/>"#;
    let text = format!(
        r#"<map width="1" height="4096"><objectgroup><properties>{properties}</properties>{objects}</objectgroup></map>"#
    );
    assert!(import("a.tmx", &text, "").contains("names and properties between them"));
}
