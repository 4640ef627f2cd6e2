//! Tiled's custom classes, and the order in which properties override each other.

use super::*;

const PROJECT: &str = r#"{"folders": ["maps"], "propertyTypes": [
    {"name": "Body", "type": "class", "useAs": ["property"], "members": [{"name": "solid", "type": "bool", "value": true}]},
    {"name": "Prop", "type": "class", "useAs": ["property", "object", "tile", "layer"], "members":
        [{"name": "body", "type": "class", "propertyType": "Body", "value": {}}, {"name": "ladder", "value": false}]},
    {"name": "Ghost", "type": "class", "useAs": ["object"], "members":
        [{"name": "body", "type": "class", "propertyType": "Body", "value": {"solid": false}}]},
    {"name": "Loot", "type": "class", "useAs": ["property"], "members": [{"name": "gold", "value": 3}]},
    {"name": "Collider", "type": "class", "useAs": ["property"], "members": [{"name": "friction", "value": 0.5}]},
    {"name": "Loop", "type": "class", "members": [{"name": "again", "propertyType": "Loop", "value": {}}]},
    {"name": "Side", "type": "enum", "values": ["left", "right"]}]}"#;

/// Imports `game/maps/NAME`, among these other files.
fn among(files: &[(&str, &str)], name: &str, text: &str, rules: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let map = format!("game/maps/{name}");
    for inner in ["game/maps", "game/Projects"] {
        std::fs::create_dir_all(folder.path().join(inner)).unwrap();
    }
    for (path, text) in files.iter().chain([&(&*map, text)]) {
        std::fs::write(folder.path().join(path), text).unwrap();
    }
    rows(&folder.path().join(map), rules)
}

fn in_project(name: &str, text: &str, rules: &str) -> String {
    among(&[("game/a.tiled-project", PROJECT)], name, text, rules)
}

/// A row of three cells, with a plain wall in the first.
fn tmx(body: &str) -> String {
    let wall = r#"<objectgroup name="Walls"><object width="10" height="10"/></objectgroup>"#;
    format!(r#"<map width="3" height="1" tilewidth="10" tileheight="10">{wall}{body}</map>"#)
}

/// The middle cell as a tile, a tile object, a plain object and a layer, each with this class and these properties.
fn holders(class: &str, properties: &str) -> [String; 4] {
    let properties = format!("<properties>{properties}</properties>");
    let tileset = format!(r#"<tileset firstgid="1"><tile id="0" type="{class}">{properties}</tile></tileset>"#);
    let data = r#"width="3" height="1"><data encoding="csv">0,1,0</data>"#;
    let square = r#"x="10" width="10" height="10""#;
    [
        format!("{tileset}<layer {data}</layer>"),
        format!(r#"{tileset}<objectgroup><object gid="1" y="10" {square}/></objectgroup>"#),
        format!(r#"<objectgroup><object type="{class}" {square}>{properties}</object></objectgroup>"#),
        format!(r#"<layer class="{class}" {data}{properties}</layer>"#),
    ]
    .map(|body| tmx(&body))
}

fn typed(name: &str, class: &str, members: &str) -> String {
    format!(
        r#"<property name="{name}" type="class" propertytype="{class}"><properties>{members}</properties></property>"#
    )
}

fn plain(name: &str, value: &str) -> String {
    format!(r#"<property name="{name}" value="{value}"/>"#)
}

#[test]
fn members_and_defaults_of_classes_count_as_properties() {
    assert_eq!(case("class-member.tmx", ""), "#.#..");
    assert_eq!(case("class-member.tmx", "property:solid=T"), "..T..");
    assert_eq!(case("class-member.tmx", "property:physics.solid=T"), "..T..");
    assert_eq!(case("class-default.tmx", ""), ".#.#.");
    let open = typed("body", "Body", &plain("solid", "false"));
    for (class, properties, picture) in [
        ("Prop", String::new(), "##."),
        ("Prop", open.clone(), "#.."),
        ("", typed("a", "Body", ""), "##."),
        ("", typed("a", "Prop", ""), "##."),
        ("", typed("a", "Prop", &open), "#.."),
        ("", typed("a", "Loot", ""), "#.."),
        ("Body", String::new(), "#.."),
        ("Unlisted", String::new(), "#.."),
    ] {
        for text in holders(class, &properties) {
            assert_eq!(in_project("a.tmx", &text, ""), picture, "{text}");
            assert_eq!(in_project("a.tmx", &text, "layer:Walls=# property:solid=#"), picture, "{text}");
        }
    }
    assert_eq!(in_project("a.tmx", &holders("Ghost", "")[2], ""), "#..");
    let beside = [("game/Projects/a.tiled-project", &*PROJECT.replace("maps", "../maps"))];
    assert_eq!(among(&beside, "a.tmx", &holders("Prop", "")[0], ""), "##.");
    assert!(in_project("a.tmx", &holders("", &typed("a", "Loop", ""))[0], "").contains("nested deeper"));
}

#[test]
fn json_has_the_same_classes_though_it_leaves_out_the_types_of_members() {
    for (value, picture) in
        [("{}", "#"), (r#"{"body": {}}"#, "#"), (r#"{"ladder": [1], "body": {"solid": false}}"#, ".")]
    {
        let property = format!(r#"{{"name": "a", "type": "class", "propertytype": "Prop", "value": {value}}}"#);
        let text = format!(
            r#"{{"width": 1, "height": 1, "layers": [{{"objects": [{{"width": 1, "height": 1, "properties": [{property}]}}]}}]}}"#
        );
        assert_eq!(in_project("a.tmj", &text, "property:a.body.solid=#"), picture, "{value}");
    }
}

#[test]
fn a_property_that_only_hints_at_walls_is_a_question_with_its_own_flag() {
    for (properties, rule) in [
        (typed("a", "Collider", ""), "property:a"),
        (typed("sight", "Body", ""), "property:sight.solid"),
        (typed("top", "Body", ""), "property:top.solid"),
        (typed("a", "Loot", &plain("walkable", "false")), "property:a.walkable=false"),
        (plain("kind", "Wall"), "property:kind=Wall"),
    ] {
        for text in holders("", &properties) {
            let told = in_project("a.tmx", &text, "");
            assert!(told.contains(&format!("--ground {rule}=#")), "{told}");
            assert_eq!(in_project("a.tmx", &text, &format!("{rule}=#")), ".#.");
        }
    }
}

#[test]
fn defaults_that_cannot_be_known_are_a_question() {
    let is_asked = |told: &str| told.contains("by its class's defaults, and no .tiled-project");
    let other = PROJECT.replace(r#""ladder", "value": false"#, r#""ladder", "value": true"#);
    for text in holders("Prop", "") {
        assert!(is_asked(&among(&[("game/a.tiled-project", "{")], "a.tmx", &text, "")));
        assert!(is_asked(&among(
            &[("game/a.tiled-project", PROJECT), ("game/b.tiled-project", &other)],
            "a.tmx",
            &text,
            ""
        )));
        // A project that does not list the map's folder is not the map's, and with none a class is only a name.
        assert_eq!(among(&[("a.tiled-project", PROJECT)], "a.tmx", &text, ""), "#..");
        let with_no_folder = Source::holding(Document { name: "dropped.tmx".to_owned(), text });
        assert!(is_asked(&with_no_folder.read().unwrap_err().to_string()));
    }
    for text in holders("", &typed("a", "Body", "")) {
        assert!(is_asked(&among(&[], "a.tmx", &text, "")), "{text}");
    }
    let told = among(&[], "a.tmx", include_str!("../../../../tests/editors/class-default.tmx"), "");
    assert!(is_asked(&told) && told.contains("object:Rock may"), "{told}");
}

#[test]
fn an_object_overrides_its_template_which_overrides_its_tile_which_overrides_its_class() {
    assert_eq!(case("overridden.tmx", "property:solid=#"), ".#...");
    assert_eq!(case("overridden.tmx", ""), ".#...");
    let project = r#"{"propertyTypes": [{"name": "Door", "type": "class", "useAs": ["object"], "members":
        [{"name": "solid", "value": true}]}]}"#;
    let set = |value: Option<bool>| value.map(|value| plain("solid", &value.to_string())).unwrap_or_default();
    let choices = [None, Some(false), Some(true)];
    for [own, template, tile] in (0..27).map(|n| [n % 3, n / 3 % 3, n / 9].map(|digit| choices[digit])) {
        let tileset =
            format!(r#"<tileset><tile id="0" type="Door"><properties>{}</properties></tile></tileset>"#, set(tile));
        let door = format!(
            r#"<template><tileset firstgid="1" source="a.tsx"/><object gid="1"><properties>{}</properties></object></template>"#,
            set(template)
        );
        let text = tmx(&format!(
            r#"<tileset firstgid="7" source="a.tsx"/><objectgroup><object template="a.tx" x="20" y="10"/>
            <object template="a.tx" x="10" y="10"><properties>{}</properties></object></objectgroup>"#,
            set(own)
        ));
        let files = [("game/maps/a.tiled-project", project), ("game/maps/a.tsx", &tileset), ("game/maps/a.tx", &door)];
        let cells = [own.or(template), template].map(|value| if value.or(tile) == Some(false) { '.' } else { '#' });
        assert_eq!(among(&files, "a.tmx", &text, ""), format!("#{}{}", cells[0], cells[1]), "{text}");
    }
}
