//! From touches to taps, drags and pinches.

use bevy::{input::touch::TouchPhase, prelude::*};

/// How far a finger may stray in a tap, in pixels.
const SLOP: f32 = 10.0;

/// What one or two fingers have done. Points are in the window's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Gesture {
    Tap(Vec2),
    /// One finger has begun to drag from here.
    Grab(Vec2),
    Drag {
        to: Vec2,
        by: Vec2,
    },
    Release,
    /// Two fingers have moved, and spread by `factor` about `centre`.
    Pinch {
        centre: Vec2,
        by: Vec2,
        factor: f32,
    },
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    /// One finger is down and has hardly moved, so the touch may yet be a tap.
    #[default]
    Resting,
    Dragging,
    /// Lasts until every finger has lifted, so that the last one makes no tap.
    Pinching,
}

#[derive(Default)]
pub(super) struct Recogniser {
    fingers: Vec<(u64, Vec2)>,
    phase: Phase,
}

impl Recogniser {
    /// Takes one touch event. A finger is ignored unless its `Started` event was fed in.
    pub fn feed(&mut self, id: u64, phase: TouchPhase, at: Vec2, mut emit: impl FnMut(Gesture)) {
        match (phase, self.fingers.iter().position(|finger| finger.0 == id)) {
            (TouchPhase::Started, None) => {
                self.fingers.push((id, at));
                let next = if self.fingers.len() == 1 { Phase::Resting } else { Phase::Pinching };
                if std::mem::replace(&mut self.phase, next) == Phase::Dragging && next == Phase::Pinching {
                    emit(Gesture::Release);
                }
            }
            (TouchPhase::Moved, Some(finger)) => self.follow(finger, at, emit),
            (TouchPhase::Ended | TouchPhase::Canceled, Some(finger)) => {
                let (_, last) = self.fingers.remove(finger);
                match self.phase {
                    Phase::Resting if phase == TouchPhase::Ended => emit(Gesture::Tap(last)),
                    Phase::Dragging => emit(Gesture::Release),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn follow(&mut self, finger: usize, to: Vec2, mut emit: impl FnMut(Gesture)) {
        let from = self.fingers[finger].1;
        if self.phase == Phase::Resting {
            if from.distance(to) <= SLOP {
                return;
            }
            self.phase = Phase::Dragging;
            emit(Gesture::Grab(from));
        }
        self.fingers[finger].1 = to;
        if self.phase == Phase::Dragging {
            emit(Gesture::Drag { to, by: to - from });
        } else if finger < 2 && self.fingers.len() >= 2 {
            let other = self.fingers[1 - finger].1;
            let factor = other.distance(to).max(SLOP) / other.distance(from).max(SLOP);
            emit(Gesture::Pinch { centre: other.midpoint(from), by: (to - from) / 2.0, factor });
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy::input::touch::TouchPhase::{Canceled, Ended, Moved, Started};

    use super::*;

    fn at(x: f32) -> Vec2 {
        Vec2::new(x, 0.0)
    }

    fn gestures(touches: &[(u64, TouchPhase, f32)]) -> Vec<Gesture> {
        let (mut recogniser, mut seen) = (Recogniser::default(), Vec::new());
        for &(id, phase, x) in touches {
            recogniser.feed(id, phase, at(x), |gesture| seen.push(gesture));
        }
        seen
    }

    #[test]
    fn a_shaky_tap_lands_where_it_began_and_a_cancelled_or_unseen_one_nowhere() {
        assert_eq!(gestures(&[(1, Started, 50.0), (1, Moved, 58.0), (1, Ended, 58.0)]), [Gesture::Tap(at(50.0))]);
        assert_eq!(gestures(&[(1, Started, 50.0), (1, Canceled, 50.0), (2, Moved, 9.0), (2, Ended, 9.0)]), []);
    }

    #[test]
    fn a_drag_loses_none_of_its_way_and_is_no_tap() {
        assert_eq!(
            gestures(&[(1, Started, 50.0), (1, Moved, 55.0), (1, Moved, 70.0), (1, Ended, 70.0)]),
            [Gesture::Grab(at(50.0)), Gesture::Drag { to: at(70.0), by: at(20.0) }, Gesture::Release]
        );
    }

    #[test]
    fn a_pinch_neither_begins_nor_ends_with_a_tap() {
        let pinch = [(1, Started, 0.0), (2, Started, 100.0), (2, Moved, 200.0), (2, Ended, 200.0), (1, Ended, 0.0)];
        let then_tap = [&pinch[..], &[(3, Started, 7.0), (3, Ended, 7.0)]].concat();
        assert_eq!(
            gestures(&then_tap),
            [Gesture::Pinch { centre: at(50.0), by: at(50.0), factor: 2.0 }, Gesture::Tap(at(7.0))]
        );
    }
}
