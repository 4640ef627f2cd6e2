//! How the run went: its stars, or what went wrong.

use bevy::prelude::*;

use super::{
    focus::FirstChoice,
    widgets::{button, column, heading, panel, row, star, text, veil},
};
use crate::{
    rules::{IncidentKind, Loss, Outcome, Run, Stars, seconds},
    session::{Mode, Session},
    view::{
        Action, Canvas, Depth, FrameSystems, Menu, Picture, Screen, Viewport,
        art::Art,
        palette::{CREAM, GOLD, MUTED},
        play::Campaigns,
    },
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Menu::Results), spawn)
        .add_systems(PostUpdate, mark_robberies.in_set(FrameSystems::Paint).run_if(in_state(Screen::Play)));
}

/// The panel after a loss. It lies along the foot of the window, so that the map still shows what went wrong.
#[derive(Component)]
pub(super) struct Docked;

fn mark_robberies(mut canvas: ResMut<Canvas>, run: Res<Run>) {
    for robbery in run.robberies().filter(|_| run.outcome.is_some()) {
        canvas.picture(Depth::Air, robbery.cell.centre(), Picture::WARNING);
    }
}

fn crates(count: usize) -> String {
    format!("{count} {}", if count == 1 { "crate" } else { "crates" })
}

fn reckoning(run: &Run, stars: Stars) -> [(bool, String); 3] {
    let (par, lost) = (run.level.goal.map_or(0, |goal| goal.par), run.level.crates() - run.delivered);
    let last = run.history.iter().rfind(|entry| matches!(entry.incident, IncidentKind::Delivered { .. }));
    [
        (
            true,
            format!(
                "{} delivered in {:.1} s",
                crates(run.delivered as usize),
                seconds(last.map_or(run.tick, |entry| entry.tick))
            ),
        ),
        (
            stars.nothing_lost,
            if stars.nothing_lost {
                "Nothing lost".to_owned()
            } else {
                format!("{} never arrived", crates(lost as usize))
            },
        ),
        (stars.within_par, format!("Pieces used: {}, with a par of {par}", run.pieces_used)),
    ]
}

/// What went wrong, and what might put it right.
fn post_mortem(run: &Run, loss: Loss) -> [String; 2] {
    let taken = crates(run.robberies().count());
    let robbed =
        run.robberies().next().map(|first| format!("Bandits took {taken}, the first at {:.0} s.", seconds(first.tick)));
    let (cause, advice) = match loss.root_cause(&run.history) {
        Loss::Robbed => (
            "Too few are left for the King.".to_owned(),
            "Keep the carts out of the bandits' sight, or outnumber them.",
        ),
        Loss::Overdue { convoy } => {
            (format!("Convoy {} missed its deadline.", convoy + 1), "The timeline shows how a plan will end.")
        }
        Loss::CutOff { convoy } => {
            (format!("Convoy {} was cut off.", convoy + 1), "Keep a way open, or get through before it shuts.")
        }
        Loss::Held { .. } => {
            ("Time ran out with a convoy still held.".to_owned(), "Click or tap a held cart to let it go.")
        }
        Loss::Late { by } => (
            format!("The tribute would have come {:.0} s too late.", by.ceil()),
            "Each convoy's card shows when it will arrive.",
        ),
    };
    [robbed.into_iter().chain([cause]).collect::<Vec<_>>().join(" "), advice.to_owned()]
}

fn spawn(
    mut commands: Commands,
    (recording, mut viewport): (Res<crate::view::Recording>, ResMut<Viewport>),
    (run, session, art, campaigns): (Res<Run>, Res<Session>, Res<Art>, Res<Campaigns>),
) {
    let Some(outcome) = run.outcome else { return };
    let place = campaigns.place_of(&session);
    let next = place.and_then(|level| campaigns.after(level));
    let is_finale = place.is_some() && next.is_none();
    let is_lost = outcome.stars() == 0;
    let veil = commands.spawn(veil(Menu::Results, if is_lost { 0.0 } else { 0.5 })).id();
    let mut panel = commands.spawn((ChildOf(veil), panel()));
    if is_lost {
        viewport.fits = true;
        let node = Node { width: percent(100), min_height: px(116), padding: UiRect::all(px(6)), ..column(2) };
        panel.insert((Docked, Node { position_type: PositionType::Absolute, bottom: px(0), ..node }));
    }
    panel.with_children(|panel| {
        match outcome {
            Outcome::Won(stars) => {
                panel.spawn(heading(if is_finale { "The realm is provided for" } else { "The King is pleased" }));
                let line = |(earned, words)| {
                    (row(10), children![star(&art, earned, 2.0), text(words, if earned { CREAM } else { MUTED })])
                };
                let lines = Children::spawn(SpawnIter(Vec::from(reckoning(&run, stars).map(line)).into_iter()));
                panel.spawn((Node { align_items: AlignItems::Start, ..column(0) }, lines));
            }
            Outcome::Lost(loss) => {
                let [cause, advice] = post_mortem(&run, loss);
                panel.spawn((row(8), children![text("The King is not pleased.", GOLD), text(cause, CREAM)]));
                panel.spawn(text(advice + " Retry keeps your plan.", MUTED));
            }
        }
        panel.spawn(row(8)).with_children(|choices| {
            if let (Outcome::Won(_), Some(next)) = (outcome, next) {
                choices.spawn((button("Next level", Action::Play(next)), FirstChoice));
            }
            choices.spawn(button("Retry", Action::Retry));
            choices.spawn(match (outcome, next) {
                (Outcome::Lost(_), Some(next)) => button("Skip this level", Action::Play(next)),
                _ => button("Watch replay", Action::Watch),
            });
            choices.spawn(button("Share", Action::Share { with_plan: true }));
            choices.spawn(match session.mode {
                Mode::Testing => button("Back to the editor", Action::Go(Screen::Editor, Menu::None)),
                Mode::Playing | Mode::Watching => button("Levels", Action::Go(Screen::Title, Menu::Levels)),
            });
        });
        if let Some(place) = &recording.place {
            panel.spawn((
                text(format!("Replay saved as {place}"), MUTED),
                TextLayout::linebreak(LineBreak::WordOrCharacter),
            ));
        }
    });
}
