//! Levels coming in by file, paste or link, and going out as links.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_egui::{
    PrimaryEguiContext, egui,
    input::{EguiInputEvent, EguiWantsInput},
};

use super::{Action, Menu, Mode, Notice, Screen, Session, open_campaign};
use crate::{
    level::{Campaign, Document, Level, Link, Message, Report, Source, builtin},
    platform::{self, Incoming},
    rules::{Replay, Run, Stamped},
};

pub(super) fn plugin(app: &mut App) {
    app.add_observer(receive).add_observer(play_offer).add_observer(share_run);
}

/// Triggered with a level from outside. The screen that is showing takes it.
#[derive(Event)]
pub(crate) struct Offer {
    pub source: Source,
    plan: Vec<Stamped>,
}

impl Offer {
    fn of(source: Source) -> Self {
        Self { source, plan: Vec::new() }
    }

    fn linked(text: &str) -> Result<Self, Report> {
        let (source, plan) = Link::decode(text)?.unpack();
        Ok(Self {
            source,
            plan: plan.as_ref().map(Replay::parse).transpose()?.map(|plan| plan.commands).unwrap_or_default(),
        })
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
    (panels, screen): (Res<EguiWantsInput>, Res<State<Screen>>),
    context: Option<Single<Entity, With<PrimaryEguiContext>>>,
) {
    let offer = match (&*incoming, context) {
        (Incoming::Pasted(text), Some(context)) if panels.wants_keyboard_input() => {
            commands.write_message(EguiInputEvent { context: *context, event: egui::Event::Paste(text.clone()) });
            return;
        }
        (Incoming::Pasted(text), _) => Offer::pasted(text),
        (Incoming::File(file), _) => file.clone().map(Offer::of),
        (Incoming::Link(text), _) => Offer::linked(text),
        (Incoming::Name(name), _) => Offer::named(name),
    };
    match offer {
        Ok(offer) => commands.trigger(offer),
        Err(report) => {
            commands.trigger(Notice::of(&report));
            // Otherwise the last level would pass for the one in the address.
            if matches!(*incoming, Incoming::Link(_)) && *screen == Screen::Play {
                commands.trigger(Action::Go(Screen::Title, Menu::Main));
            }
        }
    }
}

fn play_offer(offer: On<Offer>, mut commands: Commands, screen: Res<State<Screen>>) {
    // A map of layers goes to the editor, from any screen.
    if matches!(**screen, Screen::Title | Screen::Play) && offer.source.layers().is_none() {
        let (source, plan) = (offer.source.clone(), offer.plan.clone());
        commands.queue(|world: &mut World| match source.read_playable() {
            _ if let Some(path) = source.file().filter(|path| Campaign::is_at(path)) => match Campaign::open(path) {
                Ok(campaign) => open_campaign(world, campaign),
                Err(report) => world.trigger(Notice::of(&report)),
            },
            Ok(level) => Session::open_afresh(world, source, Mode::for_shared(&plan), Arc::new(level), plan),
            Err(report) => world.trigger(Notice::of(&report)),
        });
    }
}

fn share_run(action: On<Action>, mut commands: Commands) {
    if let Action::Share { with_plan } = *action {
        commands.queue(move |world: &mut World| {
            let plan = with_plan.then(|| Replay::of_plan(world));
            let notice = share(&world.resource::<Run>().level, plan.as_ref());
            world.trigger(notice);
        });
    }
}

/// Copies a link to the level, and says how that went.
pub(crate) fn share(level: &Level, plan: Option<&Replay>) -> Notice {
    let site = platform::site();
    let link = match (Link { level: level.to_ron(), plan: plan.map(Replay::to_ron) }).encode(site.as_deref()) {
        Ok(link) => link,
        Err(report) => return Notice::of(&report),
    };
    let what = if plan.is_some() { "this level and your plan" } else { "this level" };
    match platform::copy(&link) {
        Ok(()) if site.is_some() => Notice::plain(format!("Copied a link to {what}")),
        Ok(()) => Notice::plain(format!("Copied a code for {what}. Paste it into any Escort to open it.")),
        Err(error) => Notice::bad(format!("The code could not be copied: {error}")),
    }
}
