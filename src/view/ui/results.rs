//! How the run went: its stars, or what went wrong.

use bevy::prelude::*;

use super::{
    focus::FirstChoice,
    widgets::{button, column, icon, panel, row, span, star, text, veil},
};
use crate::{
    rules::{Grade, Loss, Outcome, Run, Stars, seconds},
    session::{Mode, Session},
    view::{
        Action, Canvas, Depth, FrameSystems, Menu, Picture, Screen, Viewport,
        art::Art,
        palette::{CREAM, GOLD, MUTED},
        play::{PuzzleId, Standing},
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
    [
        (true, format!("{} delivered in {:.1} s", crates(run.delivered as usize), seconds(run.home_at()))),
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

fn kings_words(run: &Run, outcome: Outcome) -> String {
    let words = match outcome {
        Outcome::Won(stars) if !stars.nothing_lost => "It will do. But I can count.",
        Outcome::Won(stars) if !stars.within_par => "All here. But what a bill!",
        Outcome::Won(_) if run.level.thanks.is_empty() => "Not a crate lost. Splendid!",
        Outcome::Won(_) => &run.level.thanks,
        Outcome::Lost(loss) => match loss.root_cause(&run.history) {
            Loss::Robbed => "Robbed? On my roads?",
            Loss::CutOff { .. } | Loss::Held { .. } => "Where has it got to?",
            Loss::Late { .. } | Loss::Overdue { .. } => "I do not like to wait.",
        },
    };
    format!("\"{words:.120}\"")
}

fn spawn_reckoning(lines: &mut ChildSpawnerCommands, run: &Run, stars: Stars, standing: &Standing, art: &Art) {
    let colour = |earned| if earned { CREAM } else { MUTED };
    for (earned, words) in reckoning(run, stars) {
        lines.spawn((row(10), children![star(art, earned, 2.0), text(words, colour(earned))]));
    }
    if let Some(challenge) = run.level.challenge {
        let is_met = run.meets_challenge();
        let rosette = icon(art, if is_met { Picture::ROSETTE } else { Picture::NO_ROSETTE }, 22.0, 2.0);
        lines.spawn((row(10), children![rosette, text(format!("Challenge: {challenge}"), colour(is_met))]));
    }
    if let Some(best) = standing.record(false).filter(|best| (best.stars, best.ticks) != (stars.count(), run.home_at()))
    {
        lines.spawn(text(format!("Your best: {} of 3 stars in {:.1} s", best.stars, seconds(best.ticks)), MUTED));
    }
}

/// What to do next, with the likeliest choice first.
fn choices(is_won: bool, mode: Mode, standing: &Standing) -> Vec<(&'static str, Action)> {
    let (retry, watch) = (("Retry", Action::Retry), ("Watch replay", Action::Watch));
    let (share, title) =
        (("Share", Action::Share { with_plan: true }), ("Title", Action::Go(Screen::Title, Menu::Main)));
    let leave = match mode {
        Mode::Testing => ("Back to the editor", Action::Go(Screen::Editor, Menu::None)),
        Mode::Playing | Mode::Watching => ("Levels", Action::Go(Screen::Title, Menu::Levels)),
    };
    match (is_won, standing.next(), standing.puzzle()) {
        (_, _, Some(id)) => {
            let grade = if let PuzzleId::Random(grade) = id { grade } else { Grade::Medium };
            let another = ("Another puzzle", Action::Puzzle(PuzzleId::Random(grade)));
            let share = is_won.then_some(("Share my result", Action::ShareResult));
            share.into_iter().chain([retry, another, watch, title]).collect()
        }
        (true, Some(next), _) => vec![("Next level", Action::Play(next)), retry, watch, share, leave],
        (true, None, _) if standing.place().is_some() => {
            vec![("Go on", Action::Show(Menu::Ending)), retry, watch, share, leave]
        }
        (false, Some(next), _) => vec![retry, ("Skip this level", Action::Play(next)), share, leave],
        (_, None, _) => vec![retry, watch, share, leave],
    }
}

fn spawn(
    mut commands: Commands,
    (recording, mut viewport): (Res<crate::view::Recording>, ResMut<Viewport>),
    (run, session, art, standing): (Res<Run>, Res<Session>, Res<Art>, Standing),
) {
    let Some(outcome) = run.outcome else { return };
    let is_lost = outcome.stars() == 0;
    let veil = commands.spawn(veil(Menu::Results, if is_lost { 0.0 } else { 0.5 })).id();
    let mut panel = commands.spawn((ChildOf(veil), panel()));
    if is_lost {
        viewport.fits = true;
        let node = Node { width: percent(100), min_height: px(116), padding: UiRect::axes(px(76), px(6)), ..column(2) };
        panel.insert((Docked, Node { position_type: PositionType::Absolute, bottom: px(0), ..node }));
    }
    let (face, words) = (|zoom| icon(&art, Picture::portrait(outcome.stars()), 32.0, zoom), kings_words(&run, outcome));
    panel.with_children(|panel| {
        match outcome {
            Outcome::Won(stars) => {
                let words =
                    (Node { max_width: px(300), ..default() }, text(words, GOLD), TextLayout::justify(Justify::Center));
                panel.spawn(row(40)).with_children(|halves| {
                    halves.spawn((column(4), children![face(4.0), words]));
                    halves
                        .spawn(Node { align_items: AlignItems::Start, ..column(0) })
                        .with_children(|lines| spawn_reckoning(lines, &run, stars, &standing, &art));
                });
            }
            Outcome::Lost(loss) => {
                let [cause, advice] = post_mortem(&run, loss);
                panel.spawn((
                    Node { position_type: PositionType::Absolute, left: px(8), ..default() },
                    children![face(2.0)],
                ));
                panel.spawn((text(words + " ", GOLD), children![span(cause, CREAM)]));
                panel.spawn(text(advice + " Retry keeps your plan.", MUTED));
            }
        }
        panel.spawn(row(8)).with_children(|row| {
            for (index, (words, action)) in choices(!is_lost, session.mode, &standing).into_iter().enumerate() {
                row.spawn(button(words, action)).insert_if(FirstChoice, || index == 0);
            }
        });
        if let Some(place) = &recording.place {
            panel.spawn((
                text(format!("Replay saved as {place}"), MUTED),
                TextLayout::linebreak(LineBreak::WordOrCharacter),
            ));
        }
    });
}
