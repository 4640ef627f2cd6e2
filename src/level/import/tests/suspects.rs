//! Maps whose marks are too few to vouch for their other layers.

use super::*;

/// A map of 12 x 12 cells, in which tile 14 collides.
fn room(body: &str) -> String {
    tiled(body).replacen(r#"width="5" height="3""#, r#"width="12" height="12""#, 1)
}

fn painted(name: &str, tile: impl Fn(u32, u32) -> u32) -> String {
    let ids: Vec<_> = (0..144).map(|cell| tile(cell % 12, cell / 12).to_string()).collect();
    format!(r#"<layer name="{name}" width="12" height="12"><data encoding="csv">{}</data></layer>"#, ids.join(","))
}

fn is_edge(x: u32, y: u32) -> bool {
    x.is_multiple_of(11) || y.is_multiple_of(11)
}

fn walls(text: &str) -> Result<usize, String> {
    let told = import("a.tmx", text, "");
    if told.contains("--ground") { Err(told) } else { Ok(told.matches('#').count()) }
}

#[test]
fn one_small_mark_is_no_proof_that_other_layers_hold_no_walls() {
    let object =
        |what: &str| format!(r#"<objectgroup><object x="50" y="50" width="10" height="10" {what}</objectgroup>"#);
    let marks = [
        object(r#"name="wall"/>"#),
        object(r#"type="Wall"/>"#),
        object(r#"><properties><property name="solid" value="true"/></properties></object>"#),
        painted("Doors", |x, y| if (x, y) == (5, 5) { 14 } else { 0 }),
        painted("Doors", |x, y| if (x, y) == (5, 5) { 12 } else { 0 }),
        painted("Wall", |x, y| u32::from((x, y) == (5, 5))),
    ];
    let unmarked = [
        ("Walkable", painted("Walkable", |x, y| is_edge(x, y).into())),
        ("Buildings", painted("Buildings", |x, y| is_edge(x, y).into())),
        ("Ground", painted("Ground", |x, y| 1 + u32::from(is_edge(x, y)))),
        ("", painted("", |x, y| is_edge(x, y).into())),
        ("Shapes", r#"<objectgroup name="Shapes"><object width="120" height="10"/></objectgroup>"#.to_owned()),
    ];
    let harmless = [
        painted("Grass", |_, _| 1),
        painted("Floor", |x, _| x % 3),
        painted("Shadows", |x, _| x % 2),
        painted("Flowers", |x, _| 13 * (x % 2)),
        r#"<objectgroup><object name="Exit" width="120" height="10"/></objectgroup>"#.to_owned(),
    ];
    for mark in &marks {
        for (name, layer) in &unmarked {
            let told = walls(&room(&format!("{layer}{mark}"))).unwrap_err();
            assert!(told.contains(&format!("whether layer:{name} marks walls")), "{told}");
        }
        assert_eq!(walls(&room(&(harmless.concat() + mark))), Ok(1), "{mark}");
    }
    let told = case("sign-named-wall.tmx", "");
    assert!(told.contains("whether layer:Walkable marks walls") && !told.contains("marked as wall"), "{told}");
    assert_eq!(case("sign-named-wall.tmx", "layer:Walkable=#"), "#####/#...#/#####");
    let entity = r#""entityInstances": [{"__identifier": "Wall", "px": [0, 0]}]"#;
    let project = project(&[&int_grid("Land", 2, "0,1,1"), &ldtk_layer("Things", "Entities", entity)]);
    assert!(import("a.ldtk", &project, "").contains("whether layer:Land marks walls"));
}

#[test]
fn many_marks_vouch_for_art_but_not_for_a_layer_about_walking() {
    let (art, rocks) = (painted("Art", |x, _| x % 3), painted("Rocks", |x, _| if x == 0 { 14 } else { 0 }));
    let (walkable, collision) = (painted("Walkable", |x, _| x % 2), painted("Collision", |x, _| (x == 0).into()));
    assert_eq!(walls(&room(&format!("{art}{rocks}"))), Ok(12));
    assert_eq!(walls(&room(&format!("{art}{walkable}{collision}"))), Ok(12));
    for name in ["Walkable", "NonWalkable"] {
        let told = walls(&room(&format!("{}{rocks}", walkable.replace("Walkable", name)))).unwrap_err();
        assert!(told.contains(&format!("whether layer:{name} marks walls")), "{told}");
    }
}

#[test]
fn a_door_named_after_a_wall_and_a_mask_that_fills_the_map_are_questions() {
    let named = |class: &str| {
        room(&format!(r#"<objectgroup><object name="wall" type="{class}" width="120" height="20"/></objectgroup>"#))
    };
    assert!(walls(&named("door")).unwrap_err().contains("whether object:wall marks walls"));
    assert_eq!(walls(&named("static")), Ok(24));
    let told = walls(&room(&painted("Collision", |x, y| 1 + u32::from(is_edge(x, y))))).unwrap_err();
    assert!(told.contains("whether layer:Collision marks walls") && told.contains("tile:2=#"), "{told}");
}
