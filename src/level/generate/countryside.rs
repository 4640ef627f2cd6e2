//! A landscape with every kind of ground.

use super::Noise;
use crate::{
    dice::Dice,
    level::{Level, Map},
    nav::{Cell, Portal},
};

/// The distance between crossroads.
const ROAD_SPACING: i32 = 28;

pub(super) fn grow(level: &mut Level, dice: &mut Dice) {
    let map = &mut level.map;
    let [height, damp, woods] = [14, 11, 7].map(|scale| Noise::new(map, dice, scale));
    for cell in map.cells() {
        let symbol = match (height.at(cell), damp.at(cell), woods.at(cell)) {
            (..0.16, ..) => 'W',
            (0.86.., ..) => 'M',
            (..0.34, 0.55.., _) => '~',
            (_, ..0.2, _) => ':',
            (_, _, 0.74..) => 'T',
            _ => '.',
        };
        map.set(cell, symbol);
    }
    roads(map, dice);

    let portals = 1 + map.width().max(map.height()) / 128;
    for _ in 0..portals {
        let (from, to) = (dice.cell(map), dice.cell(map));
        if from != to {
            map.set(from, '.');
            map.set(to, '.');
            level.portals.push(Portal::new(from, to).costing(5.0).two_way());
        }
    }
}

/// Lays roads between most neighbouring points of a jittered lattice of crossroads.
fn roads(map: &mut Map, dice: &mut Dice) {
    let spacing = ROAD_SPACING.min(map.width().max(map.height()) as i32 / 2).max(2);
    let (columns, rows) = (map.width() as i32 / spacing + 1, map.height() as i32 / spacing + 1);
    let mut shaken = |index: i32| index * spacing + dice.below(spacing as u32) as i32;
    let crossroads: Vec<Vec<_>> =
        (0..rows).map(|y| (0..columns).map(|x| Cell::new(shaken(x), shaken(y))).collect()).collect();
    for (y, row) in crossroads.iter().enumerate() {
        for (x, &from) in row.iter().enumerate() {
            for &to in [row.get(x + 1), crossroads.get(y + 1).map(|below| &below[x])].into_iter().flatten() {
                if dice.below(10) < 7 {
                    road(map, dice, from, to);
                }
            }
        }
    }
}

fn road(map: &mut Map, dice: &mut Dice, from: Cell, to: Cell) {
    let (one_way, reversed) = (dice.below(4) == 0, dice.below(2) == 0);
    let (mut here, to) = if reversed { (to, from) } else { (from, to) };
    let mut laid = 0;
    while here != to {
        let (dx, dy) = (to.x - here.x, to.y - here.y);
        let horizontal = dice.below(dx.unsigned_abs() + dy.unsigned_abs()) < dx.unsigned_abs();
        let (step, left, arrows) =
            if horizontal { ((dx.signum(), 0), dx, ['<', '>']) } else { ((0, dy.signum()), dy, ['^', 'v']) };
        for _ in 0..(3 + dice.below(6)).min(left.unsigned_abs()) {
            let symbol = match map.get(here) {
                Some('W' | '+') => '+',
                _ if one_way && (8..12).contains(&laid) => arrows[usize::from(left > 0)],
                _ => '=',
            };
            map.set(here, symbol);
            here = Cell::new(here.x + step.0, here.y + step.1);
            laid += 1;
        }
    }
}
