//! Tile objects and large tiles: where they stand, and where their collision shapes lie.

use super::*;

const FLIPS: [u32; 3] = [1 << 31, 1 << 30, 1 << 29];

/// A map of 5 x 5 cells with one tile, and these attributes and children in its tileset.
fn square(orientation: &str, attributes: &str, children: &str, body: &str) -> String {
    let width = if orientation == "isometric" { 20 } else { 10 };
    format!(
        r#"<map orientation="{orientation}" width="5" height="5" tilewidth="{width}" tileheight="10">
        <tileset firstgid="1" {attributes}>{children}</tileset>{body}</map>"#
    )
}

fn shaped(shapes: &str) -> String {
    format!(r#"<tile id="0"><objectgroup>{shapes}</objectgroup></tile>"#)
}

fn object(layer: &str, attributes: &str) -> String {
    format!(r#"<objectgroup name="{layer}"><object {attributes}/></objectgroup>"#)
}

/// A tile layer with this tile at (1, 3).
fn placed(id: u32) -> String {
    format!(r#"<layer x="1" y="3" width="1" height="1"><data encoding="csv">{id}</data></layer>"#)
}

/// The walls, as `x,y` in reading order.
fn walls(text: &str, rules: &str) -> String {
    let rows = import("a.tmx", text, rules);
    assert_eq!(rows.len(), 29, "{rows}");
    rows.match_indices('#').map(|(at, _)| format!("{},{}", at % 6, at / 6)).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_tile_object_stands_where_its_alignment_puts_it() {
    assert_eq!(case("isometric-alignment.tmx", ""), "...../...../..#../...../.....");
    for (alignment, orthogonal, isometric) in [
        ("unspecified", "2,0 3,0 2,1 3,1", "1,1"),
        ("topleft", "2,2 3,2 2,3 3,3", "3,2"),
        ("top", "1,2 2,2 1,3 2,3", "3,3"),
        ("topright", "0,2 1,2 0,3 1,3", "2,3"),
        ("left", "2,1 3,1 2,2 3,2", "2,1"),
        ("center", "1,1 2,1 1,2 2,2", "2,2"),
        ("right", "0,1 1,1 0,2 1,2", "1,2"),
        ("bottomleft", "2,0 3,0 2,1 3,1", "1,0"),
        ("bottom", "1,0 2,0 1,1 2,1", "1,1"),
        ("bottomright", "0,0 1,0 0,1 1,1", "0,1"),
    ] {
        let tileset = format!(r#"tilewidth="20" tileheight="20" objectalignment="{alignment}""#);
        let body = object("Walls", r#"gid="1" x="19" y="19""#);
        assert_eq!(walls(&square("orthogonal", &tileset, "", &body), ""), orthogonal, "{alignment}");
        assert_eq!(walls(&square("isometric", &tileset, "", &body), ""), isometric, "{alignment}");
    }
    let doubled = object("Walls", r#"gid="1" x="20" y="20" width="40" height="20""#);
    assert_eq!(walls(&square("isometric", r#"tilewidth="20" tileheight="10""#, "", &doubled), ""), "0,0 1,0 0,1 1,1");
}

#[test]
fn a_large_tile_is_a_question_where_its_shapes_leave_cells_open() {
    let told = case("scaled-tree.tmx", "");
    assert!(told.contains("--ground footprint=#") && !told.contains("marked as wall"), "{told}");
    assert_eq!(case("scaled-tree.tmx", "footprint=#"), "....../....../....../..#.../......");
    let (size, post) = (r#"tilewidth="30" tileheight="10""#, r#"<object width="10" height="10"/>"#);
    let arch = shaped(&format!(r#"{post}<object x="20" width="10" height="10"/>"#));
    for body in [placed(1), object("Obstacles", r#"gid="1" x="10" y="40""#)] {
        let text = square("orthogonal", size, &arch, &body);
        assert!(import("a.tmx", &text, "").contains("whether shape marks walls"), "{body}");
        assert_eq!(walls(&text, "footprint=#"), "1,3 3,3");
        assert_eq!(walls(&text, "shape=#"), "1,3 2,3 3,3");
    }
    let stretched = object("", r#"gid="1" x="0" y="10" width="30" height="10""#) + &placed(1);
    let text = square("orthogonal", "", &shaped(post), &stretched);
    assert_eq!(walls(&text, ""), "0,0 1,0 2,0 1,3");
    let denial = r#"<objectgroup name=""><properties><property name="solid" value="false"/></properties>"#;
    let told = import("a.tmx", &text.replace(r#"<objectgroup name="">"#, denial), "");
    assert!(told.contains("--ground footprint=#"), "{told}");
}

#[test]
fn shapes_are_scaled_flipped_and_turned_with_their_tile() {
    let [across, down, diagonally] = FLIPS;
    let (size, corner) = (r#"tilewidth="30" tileheight="20""#, shaped(r#"<object width="10" height="10"/>"#));
    let doubled =
        |id: u32, rest: &str| object("", &format!(r#"gid="{id}" x="10" y="40" width="30" height="40" {rest}"#));
    for (body, cells) in [
        (placed(1), "1,2"),
        (placed(1 | across), "3,2"),
        (placed(1 | down), "1,3"),
        (placed(1 | diagonally), "1,1"),
        (placed(1 | diagonally | across), "2,1"),
        (placed(1 | diagonally | down), "1,3"),
        (doubled(1, ""), "1,0 1,1"),
        (doubled(1 | across | down, ""), "3,2 3,3"),
        (doubled(1, r#"rotation="90""#), "3,4 4,4"),
    ] {
        assert_eq!(walls(&square("orthogonal", size, &corner, &body), "footprint=#"), cells, "{body}");
    }
    let fitted = format!(r#"{size} fillmode="preserve-aspect-fit""#);
    assert_eq!(walls(&square("orthogonal", &fitted, &corner, &doubled(1, "")), "footprint=#"), "1,1");
    let fence = shaped(r#"<object y="18" width="30" height="2"/>"#);
    assert_eq!(walls(&square("orthogonal", size, &fence, &placed(1)), "footprint=#"), "1,3 2,3 3,3");
    // A house of 2 x 2 diamonds, whose shape was drawn on the tileset's isometric grid.
    let house = r#"<tileoffset x="-10"/><grid orientation="isometric" width="40" height="20"/>"#.to_owned()
        + &shaped(r#"<object width="20" height="20"/>"#);
    let text = square("isometric", r#"tilewidth="40" tileheight="50""#, &house, &placed(1));
    assert_eq!(walls(&text, ""), "0,2 1,2 0,3 1,3");
}

#[test]
fn no_number_in_a_tile_or_its_object_makes_the_import_panic() {
    let shapes = shaped(
        r#"<object x="1" y="2" width="9" height="8" rotation="5"><ellipse/></object>
        <object x="3"><polygon points="0,0 4,1 2,7"/></object><object><polyline points=""/></object>"#,
    );
    let children = format!(r#"<tileoffset x="1" y="2"/><grid orientation="isometric" width="4" height="2"/>{shapes}"#);
    let body = placed(1) + &object("Walls", r#"gid="1" x="10" y="40" width="40" height="30" rotation="7""#);
    for orientation in ["orthogonal", "isometric"] {
        let text = square(orientation, r#"tilewidth="30" tileheight="20""#, &children, &body);
        for (at, _) in text.match_indices(|symbol: char| symbol.is_ascii_digit()) {
            for number in ["0", "-9", "1e-320", "1e30", "-1e308", "1e999"] {
                let text = format!("{}{number}{}", &text[..at], &text[at + 1..]);
                let read = Document { name: "a".to_owned(), text }.import(Form::Tmx, &Options::default());
                assert!(read.map_or_else(|report| !report.messages.is_empty(), |read| read.0.errors().is_empty()));
            }
        }
    }
}
