//! A pane's map, and the mouse on it.

use bevy::{
    color::{Color, Mix},
    math::Vec2,
};
use bevy_egui::egui::{self, Color32, PointerButton, Pos2, Ui};

use super::{Activity, Lab, Pane, pane::figure};
use crate::{
    debug::{
        explored::SCAN,
        legend::{Legend, Mark},
    },
    nav::{Cell, Grid, Ground, pieces},
    view::palette::{self, for_egui},
};

/// From this many pixels to a tile, cells show their numbers.
const NUMBERED: f32 = 52.0;
const LATEST: Color = palette::INK;
const NEXT: Color = Color::srgb(0.9, 0.1, 0.9);

pub(super) const LEGEND: Legend = &[(Mark::Frame, LATEST, "Just expanded"), (Mark::Frame, NEXT, "Next")];

/// What the two panes share: the part of the map that they show, and the drag in progress.
#[derive(Default)]
pub(super) struct View {
    /// The zoom is in doublings from the size that fits the pane, and the pan in tiles from the map's middle.
    zoom: f32,
    pan: Vec2,
    held_end: Option<usize>,
    last_painted: Option<Cell>,
}

/// Converts between map coordinates and one pane's screen coordinates.
#[derive(Clone, Copy)]
struct Fit {
    origin: Pos2,
    tile: f32,
}

impl Fit {
    fn place(self, point: Vec2) -> Pos2 {
        self.origin + egui::vec2(point.x, point.y) * self.tile
    }

    fn square(self, cell: Cell) -> egui::Rect {
        egui::Rect::from_center_size(self.place(cell.centre()), egui::Vec2::splat(self.tile))
    }

    fn cell(self, pixel: Pos2) -> Cell {
        Cell::containing(Vec2::new(pixel.x - self.origin.x, pixel.y - self.origin.y) / self.tile)
    }
}

pub(super) fn show(ui: &mut Ui, lab: &mut Lab, side: usize) {
    let (response, painter) =
        ui.allocate_painter(ui.available_size().max(egui::Vec2::ZERO), egui::Sense::CLICK | egui::Sense::DRAG);
    let size = Vec2::new(lab.level.map.width() as f32, lab.level.map.height() as f32);
    let tile = (response.rect.width() / size.x).min(response.rect.height() / size.y).max(0.01) * lab.view.zoom.exp2();
    let middle = (size - 1.0) / 2.0 + lab.view.pan;
    let fit = Fit { origin: response.rect.center() - egui::vec2(middle.x, middle.y) * tile, tile };

    let pinch = ui.input(egui::InputState::multi_touch);
    if let Some(pixel) =
        pinch.map(|pinch| pinch.center_pos).filter(|&at| response.rect.contains(at)).or(response.hover_pos())
    {
        let (view, from_middle) = (&mut lab.view, (pixel - response.rect.center()) / tile);
        let doublings = ui.input(|input| input.smooth_scroll_delta.y / 150.0 + input.zoom_delta().log2());
        let change = (view.zoom + doublings).clamp(0.0, 6.0) - view.zoom;
        let by_mouse = response.dragged_by(PointerButton::Middle).then(|| response.drag_delta());
        let dragged = pinch.map(|pinch| pinch.translation_delta).or(by_mouse).unwrap_or_default() / tile;
        let (shift, slack) =
            (from_middle * (1.0 - (-change).exp2()) - dragged, size / 2.0 * (1.0 - (-view.zoom - change).exp2()));
        (view.zoom, view.pan) = (view.zoom + change, (view.pan + Vec2::new(shift.x, shift.y)).clamp(-slack, slack));
    }
    if let Some(cell) = response.interact_pointer_pos().filter(|_| pinch.is_none()).map(|pixel| fit.cell(pixel)) {
        touch(ui, lab, fit, cell);
    }
    draw(&painter, lab, side, fit, size);
    if let Some(words) = response.hover_pos().and_then(|pixel| lab.panes[side].explored.describe(fit.cell(pixel))) {
        response.on_hover_text_at_pointer(words);
    }
}

fn touch(ui: &Ui, lab: &mut Lab, fit: Fit, cell: Cell) {
    let pointer = ui.input(|input| input.pointer.clone());
    let uses = |button| pointer.button_down(button) || pointer.button_released(button);
    if pointer.any_pressed() {
        let origin = pointer.press_origin().or(pointer.interact_pos()).unwrap_or_default();
        let is_held = |end: &Cell| fit.place(end.centre()).distance(origin) < (fit.tile * 0.7).max(9.0);
        (lab.view.held_end, lab.view.last_painted) = (lab.ends.iter().position(is_held), Some(fit.cell(origin)));
    }
    let (activity, awaits_guess) = (lab.activity(), lab.awaits_guess());
    match lab.view.held_end.filter(|_| activity.is_none_or(|activity| activity == Activity::MoveEnds)) {
        _ if uses(PointerButton::Middle) => {}
        _ if awaits_guess => lab.course.iter_mut().for_each(|course| course.guess = Some(cell)),
        Some(end) if lab.navigator.grid().ground(cell).is_open() => {
            lab.is_stale |= std::mem::replace(&mut lab.ends[end], cell) != cell;
        }
        Some(_) => {}
        None if !matches!(activity, None | Some(Activity::Paint | Activity::EditCached)) => {}
        None => {
            let (from, symbol) = (
                lab.view.last_painted.replace(cell).unwrap_or(cell),
                if uses(PointerButton::Secondary) { '.' } else { lab.brush },
            );
            pieces(from.centre(), cell.centre()).for_each(|(cell, _)| lab.paint(cell, symbol));
        }
    }
}

/// A ground's colour: greys and muted tints, so that the search stands out. Dearer ground is darker.
pub(super) fn ground_colour(ground: Ground) -> Color {
    match ground.cost() {
        None => Color::srgb_u8(0x1a, 0x12, 0x1c),
        Some(..0.99) => Color::WHITE,
        Some(cost) => {
            Color::srgb_u8(0xdd, 0xd8, 0xd0).mix(&Color::srgb_u8(0x58, 0x66, 0x50), 1.0 - 1.0 / cost.max(1.0) as f32)
        }
    }
}

fn texture(context: &egui::Context, lab: &Lab, side: usize) -> egui::TextureHandle {
    let grid = lab.navigator.grid();
    let pixels = lab.level.map.cells().map(|cell| for_egui(ground_colour(grid.ground(cell)))).collect();
    let mut image = egui::ColorImage::new([grid.width() as usize, grid.height() as usize], pixels);
    for (cell, [red, green, blue, _]) in lab.panes[side].explored.colours() {
        let pixel = &mut image[(cell.x as usize, cell.y as usize)];
        if grid.ground(cell).is_open() {
            *pixel = pixel.lerp_to_gamma(Color32::from_rgb(red, green, blue), 0.5);
        }
    }
    context.load_texture("lab", image, egui::TextureOptions::NEAREST)
}

fn draw(painter: &egui::Painter, lab: &mut Lab, side: usize, fit: Fit, size: Vec2) {
    let picture = lab.panes[side].picture.clone().unwrap_or_else(|| texture(painter.ctx(), lab, side));
    let whole = egui::Rect::from_min_max(fit.place(Vec2::splat(-0.5)), fit.place(size - 0.5));
    painter.image(picture.id(), whole, egui::Rect::from_min_max(Pos2::ZERO, egui::pos2(1.0, 1.0)), Color32::WHITE);
    lab.panes[side].picture = Some(picture);

    let (pane, grid): (_, &Grid) = (&lab.panes[side], lab.navigator.grid());
    let line = |ends: [Vec2; 2], width: f32, colour| {
        _ = painter.line_segment(ends.map(|end| fit.place(end)), (width, for_egui(colour)));
    };
    pane.explored.scans().for_each(|scan| line(scan, 1.0, SCAN));
    let shown = painter.clip_rect().intersect(whole);
    for cell in Cell::rectangle(fit.cell(shown.min), fit.cell(shown.max)).take_while(|_| fit.tile >= 8.0) {
        if fit.tile >= 24.0 {
            painter.rect_stroke(fit.square(cell), 0.0, (0.5, Color32::from_black_alpha(50)), egui::StrokeKind::Inside);
        }
        if let Some([middle, edge]) = pane.explored.tick_at(cell) {
            line([middle.lerp(edge, if fit.tile >= NUMBERED { 0.75 } else { 0.0 }), edge], 1.5, palette::INK);
        }
        if let Some(ahead) = grid.ground(cell).arrow().map(|arrow| arrow.vector() * 0.25) {
            for aside in [ahead.perp(), -ahead.perp()] {
                line([cell.centre() + ahead, cell.centre() - ahead + aside], 2.0, palette::NAVY);
            }
        }
    }
    for portal in &lab.level.portals {
        line([portal.from, portal.to].map(Cell::centre), 1.0, palette::VIOLET);
        for end in [portal.from, portal.to] {
            _ = painter.circle_stroke(
                fit.place(end.centre()),
                (fit.tile * 0.4).max(3.0),
                (2.0, for_egui(palette::VIOLET)),
            );
        }
    }
    for (route, (width, colour)) in
        pane.route().into_iter().flat_map(|route| [(route, (5.0, palette::INK)), (route, (2.5, palette::WHITE))])
    {
        painter.line(route.cells().map(|cell| fit.place(cell.centre())).collect(), (width, for_egui(colour)));
    }
    let next = pane.explored.next();
    for (cell, colour) in
        [(pane.explored.latest.filter(|_| next.is_some()), LATEST), (next.filter(|_| !lab.awaits_guess()), NEXT)]
    {
        if let Some(cell) = cell {
            painter.rect_stroke(fit.square(cell), 0.0, (3.0, for_egui(colour)), egui::StrokeKind::Middle);
        }
    }
    for cell in Cell::rectangle(fit.cell(shown.min), fit.cell(shown.max)).take_while(|_| fit.tile >= NUMBERED) {
        draw_numbers(painter, pane, fit, cell);
    }
    for (end, (letter, colour)) in lab.ends.into_iter().zip([("S", palette::GREEN), ("G", palette::GOLD)]) {
        // Where the cell has numbers, the letter keeps to its corner.
        let aside = if fit.tile >= NUMBERED { -0.32 } else { 0.0 };
        let (at, ink) = (fit.place(end.centre() + aside), for_egui(palette::INK));
        painter.circle(at, 11.0, for_egui(colour), (1.5, ink));
        painter.text(at, egui::Align2::CENTER_CENTER, letter, egui::FontId::proportional(20.0), ink);
    }
}

/// What the method ranks a cell by and, if that is a sum, its parts.
fn draw_numbers(painter: &egui::Painter, pane: &Pane, fit: Fit, cell: Cell) {
    let Some((visit, (name, rank))) = pane.explored.visit(cell).and_then(|visit| Some((visit, pane.rank(visit)?)))
    else {
        return;
    };
    let (at, ink) = (fit.place(cell.centre()), for_egui(palette::INK));
    let size = if fit.tile >= 1.6 * NUMBERED { 30.0 } else { 20.0 };
    if name == "f" {
        let parts = format!("{}+{}", figure(visit.g), figure(visit.h));
        painter.text(at, egui::Align2::CENTER_TOP, parts, egui::FontId::proportional(size * 2.0 / 3.0), ink);
    }
    let align = if name == "f" { egui::Align2::CENTER_BOTTOM } else { egui::Align2::CENTER_CENTER };
    painter.text(at, align, figure(rank), egui::FontId::proportional(size), ink);
}
