//! A card for each convoy, above the map or beside it: its load, its guards, its times and its fate.

use std::ops::RangeInclusive;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    focus::Lit,
    widgets::{Does, bounds, column, icon, row, text},
};
use crate::{
    plugin::Journey,
    rules::{Cart, Escort, Fate, IncidentKind, Job, Run, seconds},
    session::Forecasts,
    view::{
        Action, Art, Canvas, FrameSystems, Gait, Menu, Picture, Pointer, Screen,
        palette::{self, CORAL, CREAM, INK, MUTED},
        play::Tool,
    },
};

const HEIGHT: f32 = 48.0;
/// A card is this wide if there is room, and no narrower than its fate needs. Those that do not fit start a new row.
const WIDTHS: RangeInclusive<f32> = 214.0..=250.0;
const GAP: i32 = 4;
/// A level with more convoys than this shows the cards of those that are still out.
const MOST_CARDS: usize = 7;

/// Where the cards lie.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub(super) enum Arrangement {
    /// Above the map, in this many rows.
    Rows(usize),
    /// To the left of the map.
    Column,
}

impl Arrangement {
    /// Whichever leaves the map the larger tiles. The bar is `width` wide, and the cards and the map share `room`.
    pub fn best(convoys: usize, width: f32, room: Vec2, map: Vec2) -> Self {
        let (cards, in_a_row) =
            (convoys.min(MOST_CARDS), ((width + GAP as f32) / (WIDTHS.start() + GAP as f32)) as usize);
        let rows = Self::Rows(cards.div_ceil(in_a_row.max(1)));
        let tile = |arrangement: Self| ((room - arrangement.taken()) / map).min_element();
        let fits = cards as f32 * HEIGHT <= room.y + HEIGHT / 2.0;
        if fits && tile(Self::Column) > 1.05 * tile(rows) { Self::Column } else { rows }
    }

    /// The width and height that the cards take from the map.
    pub fn taken(self) -> Vec2 {
        match self {
            Self::Rows(rows) => Vec2::Y * rows as f32 * HEIGHT,
            Self::Column => Vec2::X * (WIDTHS.start() + GAP as f32),
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    let has_run = in_state(Screen::Play).and_then(resource_exists::<Run>);
    app.init_resource::<CardCaption>()
        .insert_resource(Arrangement::Rows(0))
        .add_systems(Update, find_pointed.after(FrameSystems::Aim).before(FrameSystems::Act).run_if(has_run.clone()))
        .add_systems(Update, (deal, arrange, fill_in).chain().after(FrameSystems::Act).run_if(has_run.clone()))
        .add_systems(PostUpdate, point_out.in_set(FrameSystems::Paint).run_if(has_run));
}

#[derive(Component, Default)]
struct Strip(Vec<usize>);

/// The full description of the convoy whose card is pointed at or marked.
#[derive(Resource, Default, PartialEq)]
pub(super) struct CardCaption(pub Option<String>);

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
    (Strip::default(), Node::default())
}

fn arrange(arrangement: Res<Arrangement>, strip: Single<&mut Node, With<Strip>>) {
    let rows =
        Node { flex_shrink: 0.0, flex_wrap: FlexWrap::Wrap, justify_content: JustifyContent::Center, ..row(GAP) };
    strip.into_inner().set_if_neq(match *arrangement {
        Arrangement::Rows(_) => Node { width: percent(100), ..rows },
        Arrangement::Column => Node {
            position_type: PositionType::Absolute,
            top: percent(100),
            left: px(0),
            width: px(*WIDTHS.start()),
            ..rows
        },
    });
}

fn card(convoy: usize, art: &Art) -> impl Bundle {
    let field = |fact| (Field(convoy, fact), text("", CREAM), TextLayout::no_wrap());
    let count = |picture, fact| (row(0), children![icon(art, picture, 18.0, 1.0), field(fact)]);
    let tab = Node { height: percent(100), padding: UiRect::horizontal(px(4)), flex_shrink: 0.0, ..row(0) };
    let facts = children![
        (
            Node { width: percent(100), ..row(6) },
            children![
                count(Picture::CRATE, Fact::Crates),
                count(Picture::ESCORT, Fact::Guards),
                (field(Fact::Times), Node { margin: UiRect { left: auto(), right: px(3), ..default() }, ..default() })
            ]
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
        (Node { align_items: AlignItems::Start, flex_grow: 1.0, ..column(-4) }, facts),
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
                let leaves = (self.run.tick < cart.leaves_at).then(|| seconds(cart.leaves_at));
                let words = match (leaves, cart.spec.by) {
                    (Some(leaves), Some(by)) => format!("{leaves:.0} to {by} s"),
                    (Some(leaves), None) => format!("leaves {leaves:.0} s"),
                    (None, Some(by)) => format!("due {by} s"),
                    (None, None) => String::new(),
                };
                (words, MUTED)
            }
            Fact::Fate if self.forecasts.is_behind => ("...".to_owned(), MUTED),
            Fact::Fate => self.read_fate(cart, journey),
        }
    }

    fn read_finished(&self, convoy: usize, fact: Fact) -> (String, Color) {
        let end = self.run.history.iter().rfind(|entry| entry.incident.ends_trip_of(convoy));
        let robbery = self.run.robberies().find(|entry| entry.incident.convoy() == Some(convoy));
        let fate = match (robbery, end.map(|entry| (entry.incident, seconds(entry.tick)))) {
            (Some(robbery), _) => (format!("Robbed {:.1} s", seconds(robbery.tick)), CORAL),
            (_, Some((IncidentKind::Delivered { .. }, at))) => (format!("Arrived {at:.1} s"), palette::GREEN),
            (_, Some((IncidentKind::Overdue { by, .. }, _))) => {
                (by.map_or(Fate::CutOff, Fate::Late).to_string(), CORAL)
            }
            _ => (String::new(), MUTED),
        };
        match (fact, end.map(|entry| entry.incident)) {
            (Fact::Crates, Some(IncidentKind::Delivered { crates, .. })) => (crates.to_string(), MUTED),
            (Fact::Crates, _) => ("0".to_owned(), MUTED),
            (Fact::Guards, _) => ("-".to_owned(), MUTED),
            (Fact::Fate, _) => fate,
            (Fact::Times, _) => (String::new(), MUTED),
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
        let (number, crates, guards, leaves) = (convoy + 1, spec.crates, spec.escorts, spec.leaves);
        cause.unwrap_or_else(|| {
            format!("Convoy {number} sets out at {leaves} s{due}. Crates: {crates}. Guards: {guards}.")
        })
    }
}

fn fill_in(
    convoys: Convoys,
    (mut caption, tool): (ResMut<CardCaption>, Res<Tool>),
    mut fields: Query<(&Field, &mut Text, &mut TextColor)>,
) {
    for (&field, mut text, mut colour) in &mut fields {
        let (words, wanted) = convoys.read(field);
        text.set_if_neq(Text::new(words));
        colour.set_if_neq(TextColor(wanted));
    }
    caption.set_if_neq(CardCaption(tool.card.or(tool.marked).map(|convoy| convoys.in_full(convoy))));
}

fn find_pointed(
    tool: ResMut<Tool>,
    (pointer, scale, menu): (Res<Pointer>, Res<UiScale>, Res<State<Menu>>),
    cards: Query<(&Does, &ComputedNode, &UiGlobalTransform)>,
) {
    let pixel = pointer.anywhere.filter(|_| *menu == Menu::None);
    let pointed = cards.iter().find_map(|(does, node, at)| match does.0 {
        Action::Convoy(convoy) if bounds(node, at).contains(pixel? / scale.0) => Some(convoy),
        _ => None,
    });
    tool.map_unchanged(|tool| &mut tool.card).set_if_neq(pointed);
}

fn point_out(mut canvas: ResMut<Canvas>, tool: Res<Tool>, carts: Query<(&Cart, &Gait)>) {
    for (cart, gait) in carts.iter().filter(|cart| tool.card.or(tool.marked) == Some(cart.0.index)) {
        canvas.bold_brackets_at(gait.at, palette::of_convoy(cart.index));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cards_stand_beside_the_map_where_rows_would_shrink_it() {
        let (phone, desktop, map) = (Vec2::new(1168.0, 352.0), Vec2::new(1280.0, 574.0), Vec2::new(40.0, 19.0));
        assert_eq!(Arrangement::best(7, 1152.0, phone, map), Arrangement::Column);
        assert_eq!(Arrangement::best(3, 1264.0, desktop, map), Arrangement::Rows(1));
        assert_eq!(Arrangement::best(0, 1152.0, phone, map), Arrangement::Rows(0));
    }
}
