//! The strip under the map of the road, about the level that is picked.

use bevy::prelude::*;

use crate::{
    level::{Level, Map},
    rules::seconds,
    view::{
        Action, Art, FrameSystems, Menu, Picture, Pointer,
        palette::{CORAL, CREAM, GOLD, MUTED},
        play::{Campaigns, LevelId, Progress, Records},
        ui::{
            focus::Focus,
            widgets::{Does, button_node, column, icon, level_picture, row, stars, text},
        },
    },
};

pub(super) fn plugin(app: &mut App) {
    let systems = (follow_focus, fill.run_if(resource_exists_and_changed::<Picked>)).chain().after(FrameSystems::Act);
    app.add_observer(pick)
        .add_systems(Update, systems.run_if(in_state(Menu::Levels).and_then(resource_exists::<Picked>)));
}

#[derive(Resource, PartialEq)]
pub(super) struct Picked(pub LevelId);

/// The parts of the strip that change with the level.
#[derive(Component)]
enum Slot {
    Words,
    Buttons,
}

fn small_button(words: &str, action: Action) -> impl Bundle + use<> {
    (Does(action), Node { min_width: px(100), ..button_node() }, children![text(words.to_owned(), CREAM)])
}

pub(super) fn foot(ways_out: [(&'static str, Action); 3]) -> impl Bundle {
    let ways_out = Children::spawn(SpawnIter(ways_out.into_iter().map(|(words, action)| small_button(words, action))));
    let words = (Slot::Words, Node { flex_grow: 1.0, min_width: px(0), overflow: Overflow::clip(), ..row(12) });
    let buttons = Node { flex_shrink: 0.0, align_items: AlignItems::End, ..column(4) };
    let node = Node { width: percent(100), height: px(112), padding: UiRect::horizontal(px(8)), ..row(8) };
    (node, children![words, (buttons, children![(Slot::Buttons, row(4)), (row(4), ways_out)])])
}

/// A finger cannot point without pressing, so its first tap on a level only picks it.
fn pick(action: On<Action>, mut commands: Commands, pointer: Res<Pointer>, picked: Option<ResMut<Picked>>) {
    if let (Action::Pick(level), Some(mut picked)) = (*action, picked)
        && !(picked.set_if_neq(Picked(level)) && pointer.by_touch)
    {
        commands.trigger(Action::Play(level));
    }
}

/// Picks the level that the mouse rests on or the keys have reached, and not one that the mouse only crosses.
fn follow_focus(focus: Res<Focus>, pointer: Res<Pointer>, buttons: Query<&Does>, mut picked: ResMut<Picked>) {
    if let Some(&Does(Action::Pick(level))) = focus.0.and_then(|entity| buttons.get(entity).ok())
        && pointer.motion == Vec2::ZERO
        && !pointer.by_touch
    {
        picked.set_if_neq(Picked(level));
    }
}

fn fill(
    mut commands: Commands,
    (picked, slots): (Res<Picked>, Query<(Entity, &Slot)>),
    (progress, records, campaigns): (Res<Progress>, Res<Records>, Res<Campaigns>),
    (art, mut images): (Res<Art>, ResMut<Assets<Image>>),
) {
    let (id, key) = (picked.0, campaigns.key(picked.0));
    // A level that cannot be read keeps its place, and choosing it says why.
    let unreadable = |_| (Level::new("Cannot be read", Map::filled(1, 1, '#')), CORAL);
    let (level, colour) = campaigns.source(id).read_playable().map_or_else(unreadable, |level| (level, GOLD));
    let [best, met] = [false, true].map(|challenge| records.get(&key, challenge));
    for (entity, slot) in &slots {
        let mut slot_node = commands.entity(entity);
        slot_node.despawn_children().with_children(|parent| match slot {
            Slot::Words => {
                parent.spawn(level_picture(&level, &art, &mut images, Vec2::new(200.0, 95.0)));
                let mut lines = parent.spawn(Node { align_items: AlignItems::Start, ..column(2) });
                let note = match best {
                    Some(best) => format!("Best: {:.1} s", seconds(best.ticks)),
                    None if campaigns.is_side_road(id) => "A side road".to_owned(),
                    None if !level.parts.is_empty() => "An exam".to_owned(),
                    None => String::new(),
                };
                lines
                    .with_child((text(format!("{}. {:.34}", id.index + 1, level.name), colour), TextLayout::no_wrap()));
                lines.with_child((row(8), children![stars(&art, progress.stars(&key)), text(note, MUTED)]));
                if let Some(challenge) = level.challenge {
                    let (picture, colour) =
                        if met.is_some() { (Picture::ROSETTE, CREAM) } else { (Picture::NO_ROSETTE, MUTED) };
                    lines.with_child((
                        row(4),
                        children![icon(&art, picture, 14.0, 1.5), text(challenge.to_string(), colour)],
                    ));
                }
            }
            Slot::Buttons => {
                for (words, record) in [("Challenge plan", met), ("Best plan", best)] {
                    let reopen = record.map(|record| Action::Reopen { level: id, challenge: record.challenge });
                    reopen.inspect(|&action| _ = parent.spawn(small_button(words, action)));
                }
                parent.spawn(small_button("Play", Action::Play(id)));
            }
        });
    }
}
