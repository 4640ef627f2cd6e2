use std::io::Write;

use base64::Engine;

use super::*;
use crate::level::{Source, dice::Dice};

const TILESET: &str = r#"<tileset><image source="missing.png"/>
    <tile id="1"><objectgroup><object x="0" y="0"/></objectgroup></tile>
    <tile id="2"><properties><property name="collides" type="bool" value="false"/></properties></tile>
    <tile id="3"><properties><property name="collides" type="bool" value="true"/></properties></tile>
</tileset>"#;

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

/// The map's rows, or the message.
fn import(name: &str, text: &str, rules: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("sets")).unwrap();
    std::fs::write(folder.path().join("sets/a.tsx"), TILESET).unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    let mut source = Source::new(folder.path().join(name));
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
fn what_cannot_be_imported_says_why() {
    for (name, text, cause) in [
        ("a.csv", "3,3\n3,1".to_owned(), "--ground tile:N=#. It has tile:3 (3), tile:1 (1)"),
        ("a.csv", "1,2\n3".to_owned(), "a.csv:2:1: this row has 1 cells"),
        ("a.tmj", TMJ.replace("wall", "non-solid"), "nothing in this file marks walls"),
        ("a.tmx", TMX.replace("orthogonal", "hexagonal"), "hexagonal"),
        ("a.tmx", infinite(3000, &[1]).replace(r#"width="3000""#, r#"width="9000""#), "limit of 64 MiB"),
        ("a.tmx", infinite(1, &vec![1; 100_000]), "more tiles than its 1 x 1"),
        ("a.tmx", "<group>".repeat(100_000), "nested deeper"),
        ("a.ldtk", LDTK.replace("\"levels\": [{", "\"levels\": [{\"externalRelPath\": \"b\"}, {"), "file of its own"),
    ] {
        let told = import(name, &text, "");
        assert!(told.contains(cause), "{told}");
    }
}

#[test]
fn a_mutated_map_is_read_or_refused_with_a_message() {
    let (dice, mut refused) = (&mut Dice::new(5), 0);
    let numbers =
        ["0", "-1", "4294967295", "2147483647", "-2147483648", "99999999999999999999", "4096", "null", "\"", "<", "é"];
    for (form, text) in [
        (Form::Tmx, TMX),
        (Form::Tmx, &infinite(2, &[1; 4])),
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
            let read = Layers::read(&Document { name: "a".to_owned(), text }, form, &Options::default()).unwrap();
            match read.and_then(|layers| Ok((layers.map(&[Rule(Matcher::Shape, '#')])?.0, layers))) {
                Ok((map, layers)) => {
                    assert_eq!((map.width() as usize, map.height() as usize), (layers.width, layers.height));
                }
                Err(message) => refused += usize::from(!message.text.is_empty()),
            }
        }
    }
    assert!((500..1900).contains(&refused), "{refused}");
}
