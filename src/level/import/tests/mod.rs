mod classes;
mod offers;
mod pictures;
mod suspects;

use std::{io::Write, path::Path};

use base64::Engine;

use super::*;
use crate::{dice::Dice, level::Source};

const TILESET: &str = r#"<tileset><image source="missing.png"/>
    <tile id="1"><objectgroup><object width="9" height="9"/></objectgroup></tile>
    <tile id="0"><objectgroup><object x="4" y="4"><point/></object></objectgroup></tile>
    <tile id="2"><properties><property name="collides" type="bool" value="false"/></properties></tile>
    <tile id="3"><properties><property name="collides" type="bool" value="true"/></properties></tile>
</tileset>"#;

const ROCK: &str = r#"<template><object type="rock" width="20" height="10">
    <properties><property name="solid" value="true"/></properties></object></template>"#;
const POST: &str =
    r#"{"tileset": {"firstgid": 1, "source": "a.tsx"}, "object": {"gid": 4, "width": 10, "height": 20}}"#;

const TMX: &str = r#"<?xml version="1.0"?><map orientation="orthogonal" width="3" height="2">
    <tileset firstgid="1" name="plain"/><tileset firstgid="11" source="sets/a.tsx"/>
    <layer name="Floor" width="3" height="2"><data encoding="csv">1,2147483660,13,14,1,0</data></layer>
    <group name="Above"><layer name="OuterWalls" width="3" height="2"><data>
        <tile/><tile/><tile/><tile/><tile gid="2"/><tile/>
    </data></layer></group>
</map>"#;

const TMJ: &str = r#"{"width": 3, "height": 1, "tilesets": [{"firstgid": 1, "tiles": [{"id": 1, "type": "wall"}]}],
    "layers": [{"type": "tilelayer", "name": "a", "width": 3, "height": 1, "data": [1, 2, 0]}]}"#;

const LDTK: &str = r#"{"defs": {"layers": [{"uid": 7, "intGridValues": [{"value": 1, "identifier": "dirt"}, {"value": 2, "identifier": "Wall"}]}]},
    "levels": [{"identifier": "One", "layerInstances": [
        {"__identifier": "Ground", "__type": "IntGrid", "__cWid": 2, "__cHei": 2, "__gridSize": 8, "layerDefUid": 7, "intGridCsv": [0, 1, 2, 0]},
        {"__identifier": "Pond", "__type": "Tiles", "__cWid": 1, "__cHei": 1, "__gridSize": 16, "gridTiles": [{"px": [0, 0]}]}
    ]}, {"identifier": "Two", "layerInstances": null, "externalRelPath": "gone.ldtkl"}]}"#;

/// A map of 5 x 3 cells, each 10 pixels a side.
fn tiled(body: &str) -> String {
    format!(
        r#"<map width="5" height="3" tilewidth="10" tileheight="10"><tileset firstgid="11" source="sets/a.tsx"/>{body}</map>"#
    )
}

/// A layer with this tile at (1, 1).
fn layer(attributes: &str, tile: u32) -> String {
    format!(
        r#"<layer {attributes} width="5" height="3"><data encoding="csv">0,0,0,0,0,0,{tile},0,0,0,0,0,0,0,0</data></layer>"#
    )
}

fn int_grid(name: &str, uid: u32, values: &str) -> String {
    let sizes = r#""__type": "IntGrid", "__cWid": 3, "__cHei": 1, "__gridSize": 8"#;
    format!(r#"{{"__identifier": "{name}", {sizes}, "layerDefUid": {uid}, "intGridCsv": [{values}]}}"#)
}

fn project(layers: &[&str]) -> String {
    let definitions = r#""tilesets": [{"uid": 9, "enumTags": [{"enumValueId": "Solid", "tileIds": [4]}]}], "layers": [
        {"uid": 1, "intGridValues": [{"value": 1, "identifier": "wall"}, {"value": 2, "identifier": "water"}]},
        {"uid": 2, "intGridValues": [{"value": 1, "identifier": "grass"}]},
        {"uid": 3, "intGridValuesGroups": [{"uid": 1, "identifier": "walls"}], "intGridValues":
            [{"value": 1, "identifier": "dirt", "groupUid": 1}, {"value": 2, "identifier": "ladder", "groupUid": 0}]}]"#;
    format!(r#"{{"defs": {{{definitions}}}, "levels": [{{"layerInstances": [{}]}}]}}"#, layers.join(","))
}

fn ldtk_layer(name: &str, sort: &str, rest: &str) -> String {
    format!(r#"{{"__identifier": "{name}", "__type": "{sort}", "__cWid": 3, "__cHei": 1, "__gridSize": 8, {rest}}}"#)
}

fn packed(ids: &[u32]) -> String {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&ids.iter().flat_map(|id| id.to_le_bytes()).collect::<Vec<_>>()).unwrap();
    base64::engine::general_purpose::STANDARD.encode(encoder.finish().unwrap())
}

fn infinite(side: u32, ids: &[u32]) -> String {
    let chunk = |x: i32| format!(r#"<chunk x="{x}" y="-2" width="{side}" height="{side}">{}</chunk>"#, packed(ids));
    let data = format!(r#"<data encoding="base64" compression="zlib">{}{}</data>"#, chunk(-4), chunk(0));
    format!(r#"<map width="100" height="100" infinite="1"><layer name="walls">{data}</layer></map>"#)
}

/// One of the small maps in `tests/editors`, read where it lies.
fn case(name: &str, rules: &str) -> String {
    rows(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/editors").join(name), rules)
}

/// The map's rows, or the message.
fn import(name: &str, text: &str, rules: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("sets")).unwrap();
    std::fs::write(folder.path().join("sets/a.tsx"), TILESET).unwrap();
    std::fs::write(folder.path().join("sets/rock.tx"), ROCK).unwrap();
    std::fs::write(folder.path().join("sets/post.tj"), POST).unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    rows(&folder.path().join(name), rules)
}

fn rows(path: &Path, rules: &str) -> String {
    let mut source = Source::new(path);
    source.import.rules = rules.split_whitespace().map(|rule| rule.parse().unwrap()).collect();
    source.read().map_or_else(
        |report| report.to_string(),
        |level| level.map.rows.iter().map(String::from_iter).collect::<Vec<_>>().join("/"),
    )
}

#[test]
fn shapes_and_names_mark_walls_and_rules_say_otherwise_in_order() {
    for (name, text, rules, picture) in [
        ("a.TMX", TMX, "", ".#./##."),
        ("a.tmx", TMX, "all=: empty=W layer:Above=T shape=R property:collides== tile:13=~", ":R~/=TW"),
        ("a.tmx", TMX, "shape=R layer:Floor=:", ":::/::."),
        ("a.tmx", &infinite(2, &[0, 0, 0, 5]), "", "#...#"),
        ("a.tmx", &TMX.replace("1,2147483660", "11,12"), "", ".#./##."),
        ("a.tmj", TMJ, "", ".#."),
        ("a.json", TMJ, "empty=~", "..~"),
        ("a.ldtk", LDTK, "", "../#."),
        ("a.ldtk", LDTK, "layer:Pond=W tile:1=:", "W:/WW"),
        ("a.csv", "0,1,\r\n1,2\r\n", "tile:1=# empty=~", "~#/#."),
        ("a.csv", "0;-1\n1.0;-2147483647", "tile:1=# empty=~", ".~/##"),
    ] {
        assert_eq!(import(name, text, rules), picture, "{name} {rules}");
    }
}

#[test]
fn plainly_marked_maps_need_no_rule() {
    for (name, picture) in [
        ("objects.tmx", "#.#../..#../....#"),
        ("offset.tmx", "...../..#../....."),
        ("big-tile.tmx", ".##../.##../....."),
        ("layer-class.tmx", "..#../..#../....."),
        ("named-maze.json", ".#."),
    ] {
        assert_eq!(case(name, ""), picture, "{name}");
    }
}

#[test]
fn an_object_covers_the_cells_whose_centres_are_inside_it() {
    for (object, picture) in [
        (r#"x="10" y="0" width="20" height="14">"#, ".##../...../....."),
        (r#"x="-100" y="5" width="115" height="10">"#, "#..../...../....."),
        (r#"x="30" y="0" width="30" height="10" rotation="90">"#, "..#../..#../..#.."),
        (r#"x="0" y="0" width="50" height="30"><ellipse/>"#, ".###./#####/.###."),
        (r#"x="40" y="-10" width="50" height="30" rotation="90"><ellipse/>"#, ".###./.###./.###."),
        (r#"x="0" y="0" width="50" height="30"><capsule/>"#, "#####/#####/#####"),
        (r#"x="10" y="0"><polygon points="0,0 31,0 0,31"/>"#, ".###./.##../.#..."),
        (r#"x="5" y="5"><polyline points="0,0 20,0 20,10 39,19"/>"#, "###../..##./...##"),
        (r#"x="10" y="30" width="10" height="20" gid="2147483659">"#, "...../.#.../.#..."),
        (r#"x="10" y="10" width="10" height="20" gid="11" rotation="90">"#, "...../.##../....."),
        (r#"x="20" y="10" template="sets/rock.tx">"#, "...../..##./....."),
        (r#"x="20" y="10" width="10" template="sets/rock.tx">"#, "...../..#../....."),
    ] {
        let text = tiled(&format!(r#"<objectgroup name="Collisions"><object {object}</object></objectgroup>"#));
        assert_eq!(import("a.tmx", &text, ""), picture, "{object}");
    }
    let things = tiled(
        r#"<objectgroup><object template="sets/rock.tx"/><object name="Pond" y="20" width="10" height="10"/>
        <object x="40" y="30" template="sets/post.tj"/></objectgroup>"#,
    );
    assert_eq!(import("a.tmx", &things, ""), "##.../....#/....#");
    assert_eq!(import("a.tmx", &things, "object:rock=R object:Pond=W tile:13-20=T"), "RR.../....T/W...T");
    let isometric = r#"<map orientation="isometric" width="3" height="1" tilewidth="20" tileheight="10">
        <objectgroup name="walls" offsetx="10" offsety="5"><object width="10" height="10"/></objectgroup></map>"#;
    assert_eq!(import("a.tmx", isometric, ""), ".#.");
}

#[test]
fn layers_and_tiles_lie_where_tiled_draws_them() {
    let big = |extra: &str| {
        format!(r#"<tileset firstgid="50" tilewidth="30" tileheight="20">{extra}<tile id="0" type="wall"/></tileset>"#)
    };
    let shifted = layer(r#"name="walls" offsetx="10""#, 1);
    for (body, picture) in [
        (format!(r#"<group offsetx="14" offsety="6">{shifted}</group>"#), "...../...../...#."),
        (layer(r#"name="Tile Layer 2" class="collision""#, 1), "...../.#.../....."),
        (big("") + &layer("", 50), ".###./.###./....."),
        (big(r#"<tileoffset x="-10" y="10"/>"#) + &layer("", 50 + (1 << 29)), "##.../##.../##..."),
    ] {
        assert_eq!(import("a.tmx", &tiled(&body), ""), picture, "{body}");
    }
    let document = Document { name: "a".to_owned(), text: infinite(2, &[0, 0, 0, 5]) };
    let notes = document.import(Form::Tmx, &Options::default()).unwrap().1;
    assert!(notes[0].contains("cell -3,-1 is 0,0"), "{notes:?}");
}

#[test]
fn ldtk_values_tags_and_entities_mark_only_their_own_cells() {
    let shadows = ldtk_layer("Wall_shadows", "AutoLayer", r#""autoLayerTiles": [{"px": [16, 0]}]"#);
    let tagged =
        r#""__tilesetDefUid": 9, "__pxTotalOffsetX": 8, "gridTiles": [{"px": [0, 0], "t": 4}, {"px": [8, 0], "t": 5}]"#;
    let entity = r#""entityInstances": [{"__identifier": "Crate", "px": [24, 8], "__pivot": [1, 1], "width": 16, "height": 8,
        "fieldInstances": [{"__identifier": "solid", "__value": true}]}]"#;
    for (layers, rules, picture) in [
        (project(&[&int_grid("A", 1, "1,0,2"), &int_grid("B", 2, "0,1,0")]), "", "#.."),
        (project(&[&int_grid("Collisions", 3, "1,2,0"), &shadows]), "", "#.."),
        (project(&[&int_grid("Collisions", 1, "1,2,0")]), "value:Collisions/water=W", ".W."),
        (project(&[&ldtk_layer("Art", "Tiles", tagged)]), "", ".#."),
        (project(&[&ldtk_layer("Things", "Entities", entity)]), "", ".##"),
        (project(&[&ldtk_layer("Things", "Entities", entity)]), "object:Crate=T", ".TT"),
    ] {
        assert_eq!(import("a.ldtk", &layers, rules), picture, "{layers}");
    }
}

#[test]
fn every_way_of_writing_a_map_gives_the_same_one() {
    let old = r#""tileproperties": {"1": {"collides": true}}, "tiles": {"0": {"type": "floor"}}"#;
    let old = TMJ
        .replace(r#""tiles": [{"id": 1, "type": "wall"}]"#, old)
        .replace(r#""a","#, r#""a", "properties": {"b": 2},"#);
    for text in [old, TMJ.replace(r#""a""#, r#""maze""#), TMJ.replace(r#""a""#, r#""defs""#)] {
        assert_eq!(import("a.json", &text, ""), ".#.", "{text}");
    }
    for text in [
        "1,0,2\n,,\n1,,\n",
        "1,0,2,\n,,,\n1,,,",
        "1,0,2\n,,\n1,,\n,,\n,,,\n",
        "1;0;2\r\n;;\r\n1;;\r\n\"\";\"\";\"\"\r\n;;",
        "1\t0\t2\n\t\t\n1\t\t\n\t\t\n",
        "1\t0\t2\n\t\t\n1\t\t\n",
        "sep=;\n1;0;2\n;;\n1;;\n\n",
        "1,0;0,0;2,0\r\n;;\r\n1,00;;",
        "\"1\", \"0\",\t2\n,,\n1,,",
    ] {
        assert_eq!(import("a.csv", text, "tile:1=# tile:2=:"), "#.:/.../#..", "{text:?}");
    }
    assert!(import("a.csv", "1,000;2", "all=.").contains("a.csv:1:1: this is not a whole number"));
}

#[test]
fn a_doubt_is_a_question_unless_the_cells_are_walls_anyway() {
    let tile = |name: &str, value: &str| {
        let property = format!(r#"<properties><property name="{name}" value="{value}"/></properties>"#);
        format!(r#"<tileset firstgid="50"><tile id="0">{property}</tile></tileset>{}"#, layer("", 50))
    };
    let tree = r#"<tileset firstgid="50" tilewidth="10" tileheight="20"><tile id="0">
        <objectgroup><object y="12" width="10" height="8"/></objectgroup></tile></tileset>"#;
    let denial = r#"<properties><property name="collides" value="false"/></properties>"#;
    let square = r#"<object x="10" y="10" width="10" height="10"/>"#;
    for (body, asked) in [
        (layer(r#"name="Secret walls""#, 1), r#"--ground "layer:Secret walls=#""#),
        (tile("ge_collide_down", "true"), "blocks from one side only, which a level cannot keep"),
        (tile("walkable", "false"), "whether tile:50 marks walls"),
        (tile("collision", "top"), "whether tile:50 marks walls"),
        (format!(r#"<group name="Walls">{}</group>"#, layer(r#"name="Wall_shadows""#, 1)), "says they are not"),
        (format!("<group>{denial}{}</group>", layer(r#"name="Walls""#, 1)), "says they are not"),
        (format!(r#"<objectgroup name="Walls">{denial}{square}</objectgroup>"#), "says they are not"),
        (layer(r#"name="walls""#, 13), "says they are not"),
        (tree.to_owned() + &layer("", 50), "whether shape marks walls"),
    ] {
        let with =
            |rectangle: &str| tiled(&format!(r#"{body}<objectgroup name="solid"><object {rectangle}/></objectgroup>"#));
        let told = import("a.tmx", &with(r#"width="10" height="10""#), "");
        assert!(told.contains(asked) && told.contains("--ground layer:solid=#"), "{told}");
        assert_eq!(import("a.tmx", &with(r#"width="20" height="20""#), ""), "##.../##.../.....");
    }
    let property = |name, value| format!(r#"<properties><property name="{name}" value="{value}"/></properties>"#);
    for plain in [
        format!(r#"<objectgroup name="Walls">{}{square}</objectgroup>"#, property("collision_layer", "2")),
        format!(r#"<objectgroup name="Walls">{}</objectgroup>"#, square.replace("x=", r#"name="no_entry" x="#)),
        format!(
            r#"<objectgroup name="Walls">{square}</objectgroup>{}"#,
            tile("collision", "none").replace("0,50", "50,0")
        ),
    ] {
        assert_eq!(import("a.tmx", &tiled(&plain), ""), "...../.#.../.....", "{plain}");
    }
    let told = import("a.ldtk", &project(&[&int_grid("Collisions", 1, "1,2,0")]), "");
    assert!(told.contains("whether value:Collisions/water marks walls"), "{told}");
    let told = import("a.ldtk", &project(&[&int_grid("Collisions", 2, "1,0,0")]).replace("grass", "walkable"), "");
    assert!(told.contains("whether layer:Collisions marks walls"), "{told}");
    for rule in ["layer:Wals", "object:a", "property:a", "tile:5-9", "class:a"] {
        assert!(import("a.tmx", TMX, &format!("{rule}=#")).contains(&format!("{rule} matches nothing")));
    }
}

#[test]
fn what_many_layers_share_is_kept_once() {
    let properties: String =
        (0..3000).flat_map(|n| [r#"<property value="1" name="p"#.to_owned(), format!(r#"{n}"/>"#)]).collect();
    let tilesets = r#"<tileset firstgid="11" source="sets/../sets/a.tsx"/>"#.repeat(1000);
    let group =
        format!(r#"<group name="walls"><properties>{properties}</properties>{}</group>"#, layer("", 1).repeat(3000));
    let text = tiled(&(tilesets + &group));
    assert_eq!(import("a.tmx", &text, "property:p2999=T"), "...../.T.../.....");
    let layers = read(&Document { name: "a".to_owned(), text }, Form::Tmx, &Options::default()).unwrap().unwrap();
    assert_eq!(layers.parts.iter().map(|part| part.labels.len()).sum::<usize>(), 3002);
}

#[test]
fn what_cannot_be_imported_says_why() {
    for (name, text, cause) in [
        ("a.csv", "3,3\n3,1".to_owned(), "--ground tile:3=#"),
        ("a.csv", "1,2\n3".to_owned(), "a.csv:2:1: this row has 1 cells"),
        ("a.tmj", TMJ.replace("wall", "non-solid"), "nothing in this file plainly marks walls"),
        ("a.tmx", TMX.replace("orthogonal", "hexagonal"), "hexagonal"),
        ("a.tmx", infinite(3000, &[1]).replace(r#"width="3000""#, r#"width="9000""#), "limit of 64 MiB"),
        ("a.tmx", infinite(1, &vec![1; 100_000]), "more tiles than its 1 x 1"),
        ("a.tmx", tiled(&"<group><!--</x>-->".repeat(5000)), "nested deeper"),
        ("a.tmj", format!(r#"{{"layers": [{}[]]}}"#, "{},".repeat(1_000_000)), "limit of 1000000 elements"),
        ("a.tmx", TMX.replace("sets/a", "gone"), "left out a tileset"),
        (
            "a.tmx",
            TMX.replace("</map>", r#"<objectgroup><object template="gone.tx"/></objectgroup></map>"#),
            "a template",
        ),
        (
            "a.tmx",
            format!(
                r#"<map width="4096" height="4096"><objectgroup>{}</objectgroup></map>"#,
                r#"<object width="5e3" height="5e3"/>"#.repeat(5)
            ),
            "cover more than the limit",
        ),
        ("a.ldtk", LDTK.replace("\"levels\": [{", "\"levels\": [{\"externalRelPath\": \"b\"}, {"), "file of its own"),
    ] {
        let told = import(name, &text, "");
        assert!(told.contains(cause), "{told}");
    }
}

#[test]
fn a_mutated_map_is_read_or_refused_with_a_message() {
    let (dice, mut refused) = (&mut Dice::new(5), 0);
    let numbers = [
        "0",
        "-1",
        "4294967295",
        "2147483647",
        "-2147483648",
        "99999999999999999999",
        "4096",
        "e300",
        "null",
        "\"",
        "<",
        "é",
    ];
    for (form, text) in [
        (Form::Tmx, TMX),
        (Form::Tmx, &infinite(2, &[1; 4])),
        (
            Form::Tmx,
            &tiled(
                r#"<objectgroup offsetx="1"><object x="1" y="2" rotation="3"><polygon points="0,0 30,1 2,30"/></object>
            <object width="30" height="20"><ellipse/></object><object><polyline points="1,1 30,30"/></object></objectgroup>"#,
            ),
        ),
        (Form::TiledJson, TMJ),
        (Form::Ldtk, LDTK),
        (Form::Csv, "1,2\n-1,0"),
    ] {
        let digits: Vec<_> = text.match_indices(|symbol: char| symbol.is_ascii_digit()).map(|found| found.0).collect();
        for _ in 0..400 {
            let anywhere = dice.below(text.len() as u32) as usize;
            let (at, mut text) =
                (dice.pick(&digits).filter(|_| dice.below(2) == 0).unwrap_or(anywhere), text.to_owned());
            text.replace_range(at..=at, dice.pick(&numbers).unwrap());
            let read = read(&Document { name: "a".to_owned(), text }, form, &Options::default()).unwrap();
            match read.and_then(|layers| Ok((layers.map(&[Rule(Matcher::All, '#')])?.0, layers))) {
                Ok((map, layers)) => {
                    assert_eq!(
                        (map.width() as usize, map.height() as usize),
                        (layers.width(), layers.area() / layers.width())
                    );
                }
                Err(message) => refused += usize::from(!message.text.is_empty()),
            }
        }
    }
    assert!((500..2200).contains(&refused), "{refused}");
}
