//! Levels coming in by file, paste or link, and going out as links.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_egui::{
    PrimaryEguiContext, egui,
    input::{EguiInputEvent, EguiWantsInput},
};

use super::{
    Action, Menu, Notice, Screen, backup, open_campaign,
    play::{Campaigns, Progress, Records},
};
use crate::{
    level::{Campaign, Document, Level, Link, Message, Report, Source, builtin},
    platform::{self, Incoming, Unsaved},
    rules::{Outcome, Replay, Run, Stamped, seconds},
    session::{Mode, Session, begin},
};

pub(super) fn plugin(app: &mut App) {
    app.add_observer(receive)
        .add_observer(play_offer)
        .add_observer(share_run)
        .add_observer(share_result)
        .add_systems(Last, hold_plan);
}

/// Triggered with a level from a file, a paste or a link. The screen that is showing handles it.
#[derive(Event, Clone)]
pub(crate) struct Offer {
    pub source: Source,
    plan: Vec<Stamped>,
    mode: Mode,
    /// The player's own plan, from before a restart.
    held: Option<Vec<Stamped>>,
}

impl Offer {
    pub fn of(source: Source) -> Self {
        Self { source, plan: Vec::new(), mode: Mode::Playing, held: None }
    }

    fn linked(text: &str) -> Result<Self, Report> {
        let (source, plan) = Link::decode(text)?.unpack();
        let plan = plan.as_ref().map(Replay::parse).transpose()?.map(|plan| plan.commands).unwrap_or_default();
        Ok(Self { source, mode: Mode::for_shared(&plan), plan, held: None })
    }

    /// The offer in the text that [`hold_plan`] wrote before a restart.
    fn held(text: &str) -> Result<Self, Report> {
        let (plan, level) = text.split_once('\0').unwrap_or_default();
        let plan = Replay::parse(&Document { name: "your plan".to_owned(), text: plan.to_owned() })?.commands;
        Ok(Self { held: Some(plan), ..Self::named(level).or_else(|_| Self::pasted(level))? })
    }

    fn pasted(text: &str) -> Result<Self, Report> {
        if Link::is_in(text) { Self::linked(text) } else { Ok(Self::of(Source::holding(Document::pasted(text)?))) }
    }

    fn named(name: &str) -> Result<Self, Report> {
        Some(Source::new(name)).filter(|source| source.built_in().is_some()).map(Self::of).ok_or_else(|| {
            let hint = format!("the levels are {}", builtin::names().collect::<Vec<_>>().join(", "));
            Message::error("there is no such level").hint(hint).in_file(name.chars().take(60).collect::<String>())
        })
    }
}

fn receive(
    incoming: On<Incoming>,
    mut commands: Commands,
    (panels, screen, menu): (Res<EguiWantsInput>, Res<State<Screen>>, Res<State<Menu>>),
    (mut progress, mut records, campaigns): (ResMut<Progress>, ResMut<Records>, Res<Campaigns>),
    context: Option<Single<Entity, With<PrimaryEguiContext>>>,
) {
    let offer = match (&*incoming, context) {
        (Incoming::Pasted(text), Some(context)) if panels.wants_keyboard_input() => {
            commands.write_message(EguiInputEvent { context: *context, event: egui::Event::Paste(text.clone()) });
            return;
        }
        (Incoming::Typed(_) | Incoming::Held(Unsaved::Draft, _), _) => return,
        (Incoming::Held(Unsaved::Plan, text), _) => Offer::held(text),
        (Incoming::Pasted(text), _) => Offer::pasted(text),
        (Incoming::File(file), _) => file.clone().map(Offer::of),
        (Incoming::Link(text), _) => Offer::linked(text),
        (Incoming::Name(name), _) => Offer::named(name),
    };
    let file = offer.as_ref().ok().and_then(|offer| Some(offer.source.document().ok()?.0));
    match offer {
        _ if let Some(file) = file.filter(backup::is_backup) => {
            let imported =
                backup::import(&file, &campaigns.keys(), (&mut progress, &mut records), &platform::Store::open());
            commands.trigger(imported.unwrap_or_else(|report| Notice::of(&report)));
            // A menu reads the stars as it opens.
            commands.trigger(Action::Show(**menu));
        }
        Ok(offer) => commands.trigger(offer),
        Err(report) => {
            commands.trigger(Notice::of(&report));
            // Go to the title after a bad link, or the player would take the last level for the one in the address.
            if matches!(*incoming, Incoming::Link(_)) && *screen == Screen::Play {
                commands.trigger(Action::Go(Screen::Title, Menu::Main));
            }
        }
    }
}

fn play_offer(offer: On<Offer>, mut commands: Commands, screen: Res<State<Screen>>) {
    // A map of layers or a half-made level goes to the editor, from any screen.
    if matches!(**screen, Screen::Title | Screen::Play)
        && offer.source.layers().is_none()
        && !offer.source.is_half_made()
    {
        let Offer { source, plan, mode, held } = offer.clone();
        commands.queue(move |world: &mut World| match source.read_playable() {
            _ if let Some(path) = source.file().filter(|path| Campaign::is_at(path)) => match Campaign::open(path) {
                Ok(campaign) => open_campaign(world, campaign),
                Err(report) => world.trigger(Notice::of(&report)),
            },
            Ok(level) => {
                let level = Arc::new(level);
                super::play::play_afresh(world, source, mode, Arc::clone(&level), plan);
                if let Some(plan) = held {
                    begin(world, level, plan);
                }
            }
            Err(report) => world.trigger(Notice::of(&report)),
        });
    }
}

/// Has the platform keep the plan for a restart: its replay and, after a NUL, the level or its built-in name.
fn hold_plan(
    (run, session, screen): (Option<Res<Run>>, Res<Session>, Res<State<Screen>>),
    mut held: Local<Option<(Arc<Level>, Vec<Stamped>)>>,
) {
    let run = run.filter(|_| *screen == Screen::Play && session.mode != Mode::Watching);
    if run.as_ref().map(|run| (Arc::as_ptr(&run.level), &run.plan))
        != held.as_ref().map(|held| (Arc::as_ptr(&held.0), &held.1))
    {
        *held = run.map(|run| (Arc::clone(&run.level), run.plan.clone()));
        platform::hold_for_restart(Unsaved::Plan, || {
            let ((level, plan), name) = (
                held.as_ref()?,
                session.source.as_ref().filter(|_| session.mode == Mode::Playing).and_then(Source::built_in),
            );
            Some(format!(
                "{}\0{}",
                Replay::of_commands(plan.clone()).to_ron(),
                name.map_or_else(|| level.to_ron(), str::to_owned)
            ))
        });
    }
}

fn share_run(action: On<Action>, mut commands: Commands) {
    if let Action::Share { with_plan } = *action {
        commands.queue(move |world: &mut World| {
            let plan = with_plan.then(|| Replay::of_plan(world));
            let level = Arc::clone(&world.resource::<Run>().level);
            share(world, &level, plan.as_ref());
        });
    }
}

/// The result goes in the level's own opening line, so any release shows it, and the plan stays a secret.
fn share_result(action: On<Action>, mut commands: Commands, run: If<Res<Run>>) {
    if *action == Action::ShareResult {
        let (stars, time) = (run.outcome.map_or(0, Outcome::stars), seconds(run.home_at()));
        let hint =
            format!("The result to beat: {stars} of 3 stars, home in {time:.1} s, pieces used: {}.", run.pieces_used);
        let level = Level { hint, ..Level::clone(&run.level) };
        commands.queue(move |world: &mut World| copy_link(world, &level, None, "this puzzle and your result"));
    }
}

/// Copies a link to the level, and says how that went.
pub(crate) fn share(world: &mut World, level: &Level, plan: Option<&Replay>) {
    copy_link(world, level, plan, if plan.is_some() { "this level and your plan" } else { "this level" });
}

fn copy_link(world: &mut World, level: &Level, plan: Option<&Replay>, what: &str) {
    let site = platform::site();
    let link = Link { level: level.to_ron(), plan: plan.map(Replay::to_ron) }.encode(site.as_deref());
    let notice = match link.map(|link| platform::copy(world, &link)) {
        Ok(Ok(())) if site.is_some() => Notice::plain(format!("Copied a link to {what}")),
        Ok(Ok(())) => Notice::plain(format!("Copied a code for {what}. Paste it into any Escort to open it.")),
        Ok(Err(error)) => Notice::bad(format!("The code could not be copied: {error}")),
        Err(report) => Notice::of(&report),
    };
    world.trigger(notice);
}
