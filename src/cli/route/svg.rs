//! An answer as a picture: the map, the explored cells, the route and its smoothed line.

use std::fmt::Write;

use crate::{
    level::{Level, Look},
    nav::{Answer, Cell, Grid, Line, Trace},
};

fn colour(look: Look) -> &'static str {
    match look {
        Look::Grass => "#b5d58a",
        Look::Road | Look::OneWay | Look::Bridge => "#e8dcc8",
        Look::Sand | Look::Wheat => "#ecd08a",
        Look::Marsh | Look::Scrub => "#7f9f7a",
        Look::Water => "#3f7fbf",
        Look::Forest => "#2c5a3c",
        Look::Wall | Look::Mountain | Look::House | Look::Boulders => "#45384d",
    }
}

pub(super) fn draw(level: &Level, grid: &Grid, start: Cell, goals: &[Cell], answer: &Answer, trace: &Trace) -> String {
    let (width, height) = (grid.width(), grid.height());
    let zoom = (1000 / width.max(height)).clamp(1, 40);
    // Marks stay visible however small the cells are drawn.
    let mark = (4.0 / zoom as f32).max(0.2);
    let outcome = answer.result.as_ref().map_or_else(ToString::to_string, |route| format!("cost {:.3}", route.cost()));
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" viewBox="-0.5 -0.5 {width} {height}" fill="none">"#,
            width * zoom,
            height * zoom
        ),
        format!("<title>{}: {outcome}, {} nodes expanded</title>", escaped(&level.name), answer.expanded),
    ];
    lines.extend(ground(level, grid));
    lines.push(squares("opened", "#2f5596", 0.3, trace.opened()));
    lines.push(squares("closed", "#de7650", 0.6, trace.closed()));
    for portal in &level.portals {
        let ends = points([portal.from, portal.to].map(Cell::centre));
        lines.push(format!(r##"<polyline class="portal" points="{ends}" stroke="#8a4fc0" stroke-width="{}" stroke-dasharray="{mark}"/>"##, mark / 2.0));
    }
    if let Ok(route) = &answer.result {
        let cells = points(route.cells().map(Cell::centre));
        lines.push(format!(r##"<polyline class="route" points="{cells}" stroke="#fff8e7" stroke-width="{mark}"/>"##));
        for leg in Line::new(grid, route).legs() {
            let leg = points(leg.iter().map(|waypoint| waypoint.point));
            lines.push(format!(
                r##"<polyline class="smooth" points="{leg}" stroke="#bf2a2e" stroke-width="{}"/>"##,
                mark * 0.7
            ));
        }
    }
    for (class, Cell { x, y }, fill) in
        [("start", start, "#fff8e7")].into_iter().chain(goals.iter().map(|&goal| ("goal", goal, "#f7cb4a")))
    {
        let (radius, rim) = (mark * 1.8, mark / 2.0);
        lines.push(format!(r##"<circle class="{class}" cx="{x}" cy="{y}" r="{radius}" fill="{fill}" stroke="#2a1e2c" stroke-width="{rim}"/>"##));
    }
    lines.join("\n") + "\n</svg>\n"
}

/// One path for each colour, made of a stroke for each run of cells, and one for the arrows.
fn ground(level: &Level, grid: &Grid) -> Vec<String> {
    let legend = level.legend();
    let mut paths = std::collections::BTreeMap::<_, String>::new();
    let mut arrows = String::new();
    for (y, row) in level.map.rows.iter().enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b) {
            let path = paths.entry(colour(legend.tile(Some(run[0])).look)).or_default();
            let _ = write!(path, "M{} {y}h{}", x as f32 - 0.5, run.len());
            x += run.len();
        }
    }
    for (cell, arrow) in level.map.cells().filter_map(|cell| Some((cell, grid.ground(cell).arrow()?.vector() * 0.25))) {
        let _ = write!(
            arrows,
            "M{}",
            points([arrow.perp() - arrow, arrow, -arrow.perp() - arrow].map(|at| cell.centre() + at))
        );
    }
    let gates = level.gates.iter().filter(|gate| !gate.open).map(|gate| gate.at);
    let paths = paths
        .into_iter()
        .map(|(colour, path)| format!(r#"<path d="{path}" stroke="{colour}" shape-rendering="crispEdges"/>"#));
    let arrows = format!(r##"<path class="arrows" d="{arrows}" stroke="#2a1e2c" stroke-width="0.1"/>"##);
    paths.chain([arrows, squares("gates", "#8a5a34", 1.0, gates)]).collect()
}

fn squares(class: &str, colour: &str, opacity: f32, cells: impl Iterator<Item = Cell>) -> String {
    let path: Vec<_> = cells.map(|cell| format!("M{} {}h1", cell.x as f32 - 0.5, cell.y)).collect();
    format!(r#"<path class="{class}" d="{}" stroke="{colour}" opacity="{opacity}"/>"#, path.concat())
}

fn points(points: impl IntoIterator<Item = glam::Vec2>) -> String {
    points.into_iter().map(|point| format!("{},{}", point.x, point.y)).collect::<Vec<_>>().join(" ")
}

/// Escapes text for XML. XML has no way to write most control characters, so they are left out.
fn escaped(text: &str) -> String {
    let writable = |symbol: &char| !symbol.is_control() && !matches!(symbol, '\u{fffe}' | '\u{ffff}');
    text.chars().filter(writable).collect::<String>().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
