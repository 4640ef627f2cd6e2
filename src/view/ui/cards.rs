//! A card for each convoy, above the map: its load, its guards, its times and its fate.

use std::ops::RangeInclusive;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    focus::Lit,
    widgets::{Does, column, icon, row, text},
};
use crate::{
    plugin::Journey,
    rules::{Cart, Escort, Fate, IncidentKind, Job, Run, seconds},
    session::Forecasts,
    view::{
        Action, Art, Canvas, FrameSystems, Gait, Picture, Screen,
        palette::{self, CORAL, CREAM, INK, MUTED},
        play::Tool,
    },
};

const HEIGHT: f32 = 48.0;
/// A card is this wide if there is room, and no narrower than its fate needs. Those that do not fit start a new row.
const WIDTHS: RangeInclusive<f32> = 172.0..=250.0;
const GAP: i32 = 4;
/// A level with more convoys than this shows the cards of those that are still out.
const MOST_CARDS: usize = 7;

/// The height of the strip, for a level with this many convoys, in a bar of this width.
pub(super) fn height(convoys: usize, width: f32) -> f32 {
    let in_a_row = ((width + GAP as f32) / (WIDTHS.start() + GAP as f32)) as usize;
    convoys.min(MOST_CARDS).div_ceil(in_a_row.max(1)) as f32 * HEIGHT
}

pub(super) fn plugin(app: &mut App) {
    let has_run = in_state(Screen::Play).and_then(resource_exists::<Run>);
    app.init_resource::<PointedCard>()
        .add_systems(Update, take_dropped_guard.in_set(FrameSystems::Act).run_if(has_run.clone()))
        .add_systems(Update, (deal, fill_in).chain().after(FrameSystems::Act).run_if(has_run.clone()))
        .add_systems(PostUpdate, point_out.in_set(FrameSystems::Paint).run_if(has_run));
}

#[derive(Component, Default)]
struct Strip(Vec<usize>);

/// The convoy whose card is under the mouse, and its full description.
#[derive(Resource, Default, PartialEq)]
pub(super) struct PointedCard(pub Option<(usize, String)>);

#[derive(Component, Clone, Copy)]
struct Field(usize, Fact);

#[derive(Clone, Copy)]
enum Fact {
    Crates,
    Guards,
    Times,
    Fate,
}

pub(super) fn strip() -> impl Bundle {
    (
        Strip::default(),
        Node {
            width: percent(100),
            flex_shrink: 0.0,
            flex_wrap: FlexWrap::Wrap,
            justify_content: JustifyContent::Center,
            ..row(GAP)
        },
    )
}

fn card(convoy: usize, art: &Art) -> impl Bundle {
    let field = |fact| (Field(convoy, fact), text("", CREAM), TextLayout::no_wrap());
    let count = |picture, fact| (row(1), children![icon(art, picture, 18.0, 1.0), field(fact)]);
    let tab = Node { height: percent(100), padding: UiRect::horizontal(px(4)), flex_shrink: 0.0, ..row(0) };
    let facts = children![
        (
            row(5),
            children![count(Picture::CRATE, Fact::Crates), count(Picture::ESCORT, Fact::Guards), field(Fact::Times)]
        ),
        field(Fact::Fate),
    ];
    let node = Node {
        height: px(HEIGHT),
        flex_basis: px(*WIDTHS.start()),
        flex_grow: 1.0,
        min_width: px(0),
        max_width: px(*WIDTHS.end()),
        border: UiRect::all(px(2)),
        overflow: Overflow::clip(),
        ..row(4)
    };
    let children = children![
        (tab, BackgroundColor(palette::of_convoy(convoy)), children![text((convoy + 1).to_string(), INK)]),
        (Node { align_items: AlignItems::Start, ..column(-4) }, facts),
    ];
    (Does(Action::Convoy(convoy)), Lit::default(), node, children)
}

fn deal(
    mut commands: Commands,
    (run, art): (Res<Run>, Res<Art>),
    strip: Single<(Entity, &mut Strip)>,
    carts: Query<&Cart>,
) {
    let (count, (entity, mut strip)) = (run.level.convoys.len(), strip.into_inner());
    let is_shown = |&convoy: &usize| count <= MOST_CARDS || carts.iter().any(|cart| cart.index == convoy);
    let wanted: Vec<_> = (0..count).filter(is_shown).take(MOST_CARDS).collect();
    if strip.0 != wanted {
        commands.entity(entity).despawn_children();
        for &convoy in &wanted {
            commands.spawn((ChildOf(entity), card(convoy, &art)));
        }
        strip.0 = wanted;
    }
}

#[derive(SystemParam)]
struct Convoys<'w, 's> {
    run: Res<'w, Run>,
    forecasts: Res<'w, Forecasts>,
    carts: Query<'w, 's, (&'static Cart, &'static Journey)>,
    escorts: Query<'w, 's, &'static Escort>,
}

impl Convoys<'_, '_> {
    fn read(&self, Field(convoy, fact): Field) -> (String, Color) {
        let Some((cart, journey)) = self.carts.iter().find(|cart| cart.0.index == convoy) else {
            return self.read_finished(convoy, fact);
        };
        match fact {
            Fact::Crates => (cart.crates.to_string(), if cart.crates < cart.spec.crates { CORAL } else { CREAM }),
            Fact::Guards => {
                let beside = self.escorts.iter().filter(|escort| (escort.convoy, escort.job) == (convoy, Job::Beside));
                (beside.count().to_string(), CREAM)
            }
            Fact::Times if cart.being_robbed => ("Stopped!".to_owned(), CORAL),
            Fact::Times if cart.held => ("Held".to_owned(), palette::GOLD),
            Fact::Times => {
                let wait = self.run.until(cart.leaves_at).ceil();
                let times = [(wait > 0.0).then(|| format!("in {wait} s")), cart.spec.by.map(|by| format!("due {by}"))];
                (times.into_iter().flatten().collect::<Vec<_>>().join(", "), MUTED)
            }
            Fact::Fate => self.read_fate(cart, journey),
        }
    }

    fn read_finished(&self, convoy: usize, fact: Fact) -> (String, Color) {
        let end = self.run.history.iter().rfind(|entry| entry.incident.convoy() == Some(convoy));
        match (fact, end.map(|entry| (entry.incident, seconds(entry.tick)))) {
            (Fact::Crates, Some((IncidentKind::Delivered { crates, .. }, _))) => (crates.to_string(), MUTED),
            (Fact::Crates | Fact::Guards, _) => ("0".to_owned(), MUTED),
            (Fact::Fate, Some((IncidentKind::Delivered { .. }, at))) => (format!("Arrived {at:.1} s"), palette::GREEN),
            (Fact::Fate, Some(_)) => ("Too late".to_owned(), CORAL),
            _ => (String::new(), MUTED),
        }
    }

    fn read_fate(&self, cart: &Cart, journey: &Journey) -> (String, Color) {
        let (run, forecasts) = (&self.run, &self.forecasts);
        let Some(forecast) = forecasts.of_plan() else {
            // With no forecast, all that is known is the route on the map as it stands.
            let arrival = cart.time_to_go(run, journey).map(|time| seconds(run.tick) + time);
            return arrival.map_or(("No way yet".to_owned(), CORAL), |at| (format!("{at:.0} s at best"), MUTED));
        };
        let present = forecast.fate(cart.index, run.tick);
        let previewed = forecasts.preview().and_then(|preview| preview.fate(cart.index, run.tick));
        let words = |fate: Option<Fate>| fate.map(|fate| fate.to_string()).unwrap_or_default();
        let fate = previewed.or(present);
        let colour = if matches!(fate, Some(Fate::Arrives { .. })) { CREAM } else { CORAL };
        (format!("{}{}", if words(fate) == words(present) { "" } else { "→ " }, words(fate)), colour)
    }

    fn in_full(&self, convoy: usize) -> String {
        let cause = self.forecasts.of_plan().and_then(|forecast| forecast.fate(convoy, self.run.tick)?.cause());
        let Some(spec) = self.run.level.convoys.get(convoy) else { return String::new() };
        let due = self.run.level.deadline(spec).map(|by| format!(", and is due by {by} s")).unwrap_or_default();
        cause.unwrap_or_else(|| format!("Convoy {} sets out at {} s{due}.", convoy + 1, spec.leaves))
    }
}

fn fill_in(
    convoys: Convoys,
    (mut pointed, tool): (ResMut<PointedCard>, Res<Tool>),
    mut fields: Query<(&Field, &mut Text, &mut TextColor)>,
    cards: Query<(&Does, &Interaction)>,
) {
    for (&field, mut text, mut colour) in &mut fields {
        let (words, wanted) = convoys.read(field);
        text.set_if_neq(Text::new(words));
        colour.set_if_neq(TextColor(wanted));
    }
    let convoy = cards.iter().find_map(|(does, interaction)| match does.0 {
        Action::Convoy(convoy) if *interaction != Interaction::None => Some(convoy),
        _ => None,
    });
    pointed.set_if_neq(PointedCard(convoy.or(tool.card).map(|convoy| (convoy, convoys.in_full(convoy)))));
}

/// A button acts when it is pressed, and a guard who is dragged to a card comes with a release.
fn take_dropped_guard(
    mut commands: Commands,
    (tool, buttons): (Res<Tool>, Res<ButtonInput<MouseButton>>),
    cards: Query<(&Does, &Interaction)>,
) {
    let is_dropped =
        tool.guard.is_some() && buttons.just_released(MouseButton::Left) && !buttons.just_pressed(MouseButton::Left);
    for (does, &interaction) in cards.iter().filter(|_| is_dropped) {
        if matches!(does.0, Action::Convoy(_)) && interaction == Interaction::Hovered {
            commands.trigger(does.0);
        }
    }
}

fn point_out(mut canvas: ResMut<Canvas>, pointed: Res<PointedCard>, carts: Query<(&Cart, &Gait)>) {
    for (cart, gait) in carts.iter().filter(|cart| pointed.0.as_ref().is_some_and(|card| card.0 == cart.0.index)) {
        canvas.bold_brackets_at(gait.at, palette::of_convoy(cart.index));
    }
}
