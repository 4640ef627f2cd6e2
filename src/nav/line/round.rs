//! Rounds the corners of one leg into curves, as widely as walls, arrows and costs allow.

use glam::Vec2;

use super::Waypoint;
use crate::nav::Grid;

/// How far from a corner its curve may begin, in tiles, widest first.
const REACHES: [f32; 3] = [1.5, 0.75, 0.35];
/// The cosine of the slightest bend that is worth a curve.
const NEARLY_STRAIGHT: f32 = 0.99;
/// Curve points lie on a lattice this fine, so they are exact in binary and in print.
const LATTICE: f32 = 128.0;
/// The number of points that replace a rounded corner.
pub(super) const POINTS: usize = 5;

pub(super) fn corners(grid: &Grid, leg: &[Waypoint]) -> Vec<Waypoint> {
    let mut rounded = Vec::with_capacity(POINTS * leg.len());
    rounded.push(leg[0]);
    let Some(mut corner) = leg.get(1).copied() else { return rounded };
    for &next in &leg[2..] {
        let from = rounded[rounded.len() - 1].point;
        if let Some([curve @ .., end]) = REACHES.into_iter().find_map(|reach| curve(grid, from, corner, next, reach)) {
            rounded.extend(curve);
            corner = end;
        } else {
            rounded.push(corner);
            corner = next;
        }
    }
    rounded.push(corner);
    rounded
}

/// The way from `from` to `next` along a quadratic Bézier curve, if it is legal and no dearer.
fn curve(grid: &Grid, from: Vec2, corner: Waypoint, next: Waypoint, reach: f32) -> Option<[Waypoint; POINTS + 1]> {
    let (inward, outward) = (corner.point - from, next.point - corner.point);
    let reach = reach.min(inward.length() * 0.9).min(outward.length() * 0.5);
    let (inward, outward) = (inward.try_normalize()?, outward.try_normalize()?);
    if inward.dot(outward) > NEARLY_STRAIGHT || reach < 0.1 {
        return None;
    }
    let on_curve = |t: f32| {
        let point = corner.point + (outward * t * t - inward * (1.0 - t) * (1.0 - t)) * reach;
        (point * LATTICE).round() / LATTICE
    };
    let points = [from, on_curve(0.0), on_curve(0.25), on_curve(0.5), on_curve(0.75), on_curve(1.0), next.point];
    let mut waypoints = [next; POINTS + 1];
    // The short middle pieces are the likeliest to fail and the cheapest to check.
    for piece in [2, 3, 1, 4, 0, 5] {
        waypoints[piece] = Waypoint::walked(points[piece + 1], grid.drawn_cost(points[piece], points[piece + 1])?);
    }
    (waypoints.iter().map(|waypoint| waypoint.cost).sum::<f64>() <= corner.cost + next.cost).then_some(waypoints)
}
