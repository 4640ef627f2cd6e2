//! The bars above and below the map.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    cards::{self, PointedCard},
    crowd_gauge::{self, CrowdGauge},
    focus::Lit,
    timeline::{self, Timeline},
    widgets::{Does, button_height, button_node, column, icon, row, text},
};
use crate::{
    level::{Look, Tile},
    nav::Ground,
    rules::{Board, CrowdState, PieceKind, Run, seconds},
    session::{Forecasts, Mode, Session},
    view::{
        Action, FrameSystems, Menu, Picture, Pointer, Screen, Viewport,
        art::Art,
        canvas::OverMap,
        palette::{CORAL, CREAM, GOLD, INK, MUTED, SHADE},
        play::{Hints, Hover, Tool},
        scene::sheet_rect,
    },
};

/// The heights of the top and bottom bars, not counting their buttons.
const TOP: f32 = 4.0;
const BOTTOM: f32 = timeline::HEIGHT + 4.0;
const SIDE_PADDING: f32 = 8.0;
/// The room that is kept for one line of help. A second line lies over the map.
const HINT: f32 = 22.0;

pub(super) fn plugin(app: &mut App) {
    let refresh = (write_readouts, refresh_buttons, hide_keys).after(FrameSystems::Act);
    app.add_systems(OnEnter(Screen::Play), spawn)
        .add_systems(Update, (make_room.before(FrameSystems::Aim), refresh).run_if(in_state(Screen::Play)));
}

#[derive(Component, Clone, Copy)]
enum Readout {
    Name,
    Crates,
    Clock,
    Pieces,
    Hint,
    Stock(PieceKind),
    Help,
    Confirm,
    Go,
    Speed,
}

fn readout(what: Readout) -> impl Bundle {
    (what, text("", CREAM), TextLayout::no_wrap())
}

/// A button that names its key.
fn keyed(key: &str, action: Action, face: impl Bundle) -> impl Bundle {
    (Does(action), Lit::default(), button_node(), children![(KeyName, text(key.to_owned(), MUTED)), face])
}

#[derive(Component)]
struct KeyName;

fn hide_keys(pointer: Res<Pointer>, names: Query<&mut Node, With<KeyName>>) {
    for node in names {
        show_if(node, !pointer.by_touch);
    }
}

pub(super) fn show_if(node: Mut<Node>, is_shown: bool) {
    node.map_unchanged(|node| &mut node.display).set_if_neq(if is_shown { Display::Flex } else { Display::None });
}

fn tile_icon(art: &Art, tile: Tile) -> impl Bundle {
    (
        ImageNode { rect: Some(sheet_rect(tile)), ..ImageNode::new(art.tiles.clone()) },
        Node { width: px(24), height: px(24), ..default() },
    )
}

fn spawn(mut commands: Commands, art: Res<Art>) {
    let bar = |node: Node| {
        let node = Node {
            position_type: PositionType::Absolute,
            width: percent(100),
            padding: UiRect::axes(px(SIDE_PADDING), px(TOP / 2.0)),
            ..node
        };
        (DespawnOnExit(Screen::Play), node, BackgroundColor(SHADE))
    };
    let spring = || Node { flex_grow: 1.0, ..default() };
    let gauge = |picture, what| (row(0), children![icon(&art, picture, 14.0, 2.0), readout(what)]);
    let word = |word: &str| text(word.to_owned(), CREAM);
    let readouts = (
        Node { width: percent(100), ..row(12) },
        children![
            (Node { overflow: Overflow::clip(), min_width: px(0), ..spring() }, children![readout(Readout::Name)]),
            gauge(Picture::CRATE, Readout::Crates),
            gauge(Picture::HOURGLASS, Readout::Clock),
            readout(Readout::Pieces),
            keyed("Tab", Action::ListOverlays, word("Overlays")),
            keyed("Esc", Action::Show(Menu::Pause), word("Menu")),
        ],
    );
    commands.spawn((bar(column(2)), children![readouts, cards::strip(), crowd_gauge::strip()]));

    let tool = |key, kind, picture: Entity, commands: &mut Commands| {
        let face = commands.spawn(row(6)).add_child(picture).with_child(readout(Readout::Stock(kind))).id();
        commands.spawn(keyed(key, Action::Take(kind), Node::default())).add_child(face).id()
    };
    let pictures = [
        commands.spawn(icon(&art, Picture::BARRICADE, 20.0, 1.5)).id(),
        commands.spawn(tile_icon(&art, Tile { ground: Ground::GRASS, look: Look::Road })).id(),
        commands.spawn((SignIcon, tile_icon(&art, Tile::solid(Look::OneWay)))).id(),
        commands.spawn(icon(&art, Picture::PORTAL, 20.0, 1.3)).id(),
        commands.spawn(icon(&art, Picture::ESCORT, 20.0, 1.3)).id(),
    ];
    let tools: Vec<_> = (0..5)
        .map(|index| tool(["1", "2", "3", "4", "5"][index], PieceKind::ALL[index], pictures[index], &mut commands))
        .collect();
    let rest = (
        Node { justify_content: JustifyContent::End, flex_grow: 1.0, ..row(6) },
        children![
            keyed("", Action::Confirm, readout(Readout::Confirm)),
            keyed("", Action::SendCaptain, word("Captain here")),
            keyed("[", Action::Crowd { larger: false }, word("Fewer")),
            keyed("]", Action::Crowd { larger: true }, word("More")),
            keyed("Del", Action::Delete, word("Delete")),
            keyed("H", Action::Hint, readout(Readout::Help)),
            keyed("Z", Action::Undo, word("Undo")),
            keyed("R", Action::Retry, word("Retry")),
            keyed("F", Action::Speed, readout(Readout::Speed)),
            keyed("Space", Action::GoOrPause, readout(Readout::Go)),
        ],
    );
    let buttons = commands
        .spawn(Node { width: percent(100), flex_shrink: 0.0, ..row(6) })
        .add_children(&tools)
        .with_child(rest)
        .id();
    // The line of help floats over the edge of the map.
    let words = (Readout::Hint, text("", CREAM), TextLayout::justify(Justify::Center));
    let plate = (
        (HintPlate, OverMap),
        Node { padding: UiRect::horizontal(px(8)), ..default() },
        BackgroundColor(INK.with_alpha(0.9)),
        children![words],
    );
    let float =
        Node { position_type: PositionType::Absolute, bottom: percent(100), left: px(0), right: px(0), ..column(0) };
    let node = Node { bottom: px(0), justify_content: JustifyContent::End, ..column(2) };
    commands
        .spawn(bar(node))
        .with_child((HintLine, float, children![plate]))
        .with_child(timeline::strip())
        .add_child(buttons);
}

#[derive(Component)]
struct HintLine;

#[derive(Component)]
struct HintPlate;

#[derive(Component)]
struct SignIcon;

fn make_room(
    mut viewport: ResMut<Viewport>,
    window: Single<&Window>,
    (scale, pointer, run): (Res<UiScale>, Res<Pointer>, If<Res<Run>>),
    hint: Single<&mut Node, With<HintLine>>,
) {
    hint.into_inner().map_unchanged(|node| &mut node.right).set_if_neq(px(viewport.sidebar / scale.0));
    let cards = cards::height(run.level.convoys.len(), window.width() / scale.0 - 2.0 * SIDE_PADDING);
    let [top, bottom] = [TOP + 2.0 + cards + run.level.crowd.map_or(0.0, |_| crowd_gauge::HEIGHT), BOTTOM]
        .map(|bar| (bar + button_height(&pointer)) * scale.0);
    viewport.area = Rect::new(0.0, top, window.width() - viewport.sidebar, window.height() - bottom);
    viewport.margin = HINT * scale.0;
}

#[derive(SystemParam)]
struct Facts<'w> {
    run: Res<'w, Run>,
    board: Res<'w, Board>,
    session: Res<'w, Session>,
    forecasts: Res<'w, Forecasts>,
    time: Res<'w, Time<Virtual>>,
    pointer: Res<'w, Pointer>,
    hover: Res<'w, Hover>,
    crowd: Option<Res<'w, CrowdState>>,
    gauge: Res<'w, CrowdGauge>,
    hints: Res<'w, Hints>,
    timeline: Res<'w, Timeline>,
    card: Res<'w, PointedCard>,
    tool: Res<'w, Tool>,
}

impl Facts<'_> {
    fn read(&self, what: Readout) -> (String, Color) {
        let (run, goal, now) = (&self.run, self.run.level.goal, seconds(self.run.tick));
        let warning_if = |condition| if condition { CORAL } else { CREAM };
        match (what, goal) {
            (Readout::Name, _) => (run.level.name.lines().next().unwrap_or_default().to_owned(), GOLD),
            (Readout::Crates, Some(goal)) => (format!("{} of {} crates", run.delivered, goal.crates), CREAM),
            (Readout::Crates, None) if run.level.convoys.is_empty() => ("No convoys".to_owned(), MUTED),
            (Readout::Crates, None) => (format!("{} delivered", run.delivered), CREAM),
            (Readout::Clock, Some(goal)) => {
                (format!("{:.0} of {:.0} s", now.floor(), goal.seconds), warning_if(goal.seconds - now < 10.0))
            }
            (Readout::Clock, None) => (format!("{:.0} s", now.floor()), CREAM),
            (Readout::Pieces, Some(goal)) => {
                (format!("Pieces {}, par {}", run.pieces_used, goal.par), warning_if(run.pieces_used > goal.par))
            }
            (Readout::Pieces, None) => {
                let size = self.crowd.iter().map(|crowd| format!("{} agents", crowd.size()));
                (size.chain(self.gauge.summary()).collect::<Vec<_>>().join(": "), CREAM)
            }
            (Readout::Hint, _) => (self.hint().chars().take(300).collect(), CREAM),
            (Readout::Stock(kind), _) => {
                let left = self.board.in_stock(kind);
                let count = left.map(|left| format!(" ×{left}")).unwrap_or_default();
                // A sandbox has every tool, and room for only their pictures.
                let name = if left.is_some() { format!("{kind:?}") } else { String::new() };
                (format!("{name}{count}"), if left == Some(0) { MUTED } else { CREAM })
            }
            (Readout::Help, _) => (self.hints.offer().unwrap_or_default().to_owned(), CREAM),
            (Readout::Confirm, _) => (self.hover.verb().unwrap_or_default().to_owned(), GOLD),
            (Readout::Go, _) if self.session.running => ("Pause".to_owned(), CREAM),
            (Readout::Go, _) => ((if run.is_planning() { "Start" } else { "Go on" }).to_owned(), GOLD),
            (Readout::Speed, _) => (format!("Speed ×{}", self.time.relative_speed()), CREAM),
        }
    }

    fn hint(&self) -> &str {
        if let Some(caption) = self.timeline.caption().or(self.card.0.as_ref().map(|card| card.1.as_str())) {
            return caption;
        }
        match self.session.mode {
            _ if self.tool.guard.is_some() => {
                "Choose a tile to post him, a cart or its card to send him there, or himself again."
            }
            Mode::Watching => "You are watching a replay.",
            _ if self.session.is_seeking() && !self.forecasts.can_rewind() => {
                "Playing the run again up to where you were."
            }
            _ if self.session.running => "",
            _ if self.hints.shows_idea() => &self.run.level.idea,
            _ if self.run.is_planning() && !self.run.level.hint.is_empty() => &self.run.level.hint,
            _ if self.pointer.by_touch => {
                "Tap a cart to hold it, or a tile to see what a piece would do. Drag and pinch to look."
            }
            _ if self.run.level.orders() != Some(0) && self.session.mode == Mode::Playing => {
                "Drag a guard to a tile or to a cart. Click a posted guard twice to call him back."
            }
            Mode::Testing => "You are testing your level. E goes back to the editor.",
            _ if self.run.level.captain.is_some() => {
                "Click a cart to hold it. Right-click to send the captain. Tab shows the searches."
            }
            Mode::Playing => "Click a cart to hold it, or a piece to take it back. Tab shows the searches.",
        }
    }
}

fn write_readouts(facts: Facts, mut readouts: Query<(&Readout, &mut Text, &mut TextColor)>) {
    for (&what, mut text, mut colour) in &mut readouts {
        let (words, wanted) = facts.read(what);
        text.set_if_neq(Text::new(words));
        colour.set_if_neq(TextColor(wanted));
    }
}

fn refresh_buttons(
    facts: Facts,
    mut buttons: Query<(&Does, &mut Lit, &mut Node)>,
    mut sign: Single<&mut ImageNode, With<SignIcon>>,
    plate: Single<&mut Visibility, With<HintPlate>>,
) {
    plate.into_inner().set_if_neq(if facts.hint().is_empty() { Visibility::Hidden } else { Visibility::Inherited });
    let tool = &facts.tool;
    let has_mark = facts.pointer.by_touch && facts.pointer.point.is_some();
    for (does, mut lit, node) in &mut buttons {
        let (is_shown, is_lit) = match does.0 {
            Action::Take(kind) => (kind.given_in(&facts.run.level) != Some(0), tool.kind == Some(kind)),
            Action::Confirm => (has_mark && facts.hover.verb().is_some(), true),
            Action::SendCaptain => (has_mark && facts.run.level.captain.is_some(), false),
            Action::Crowd { .. } => (facts.crowd.is_some(), false),
            Action::Undo => (!facts.session.running, false),
            Action::Hint => (!facts.session.running && !has_mark && facts.hints.offer().is_some(), false),
            Action::Delete => (!has_mark && facts.timeline.selected_in(&facts.run.plan).is_some(), false),
            Action::Retry => (!facts.run.is_planning(), false),
            Action::GoOrPause => (true, !facts.session.running),
            _ => (true, false),
        };
        lit.0 = is_lit;
        show_if(node, is_shown);
    }
    if tool.is_changed() || sign.is_added() {
        sign.rect = Some(sheet_rect(Tile { ground: Ground::GRASS.one_way(tool.arrow), look: Look::OneWay }));
    }
}
