//! The bars above and below the map.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    focus::Lit,
    widgets::{Does, button_node, column, icon, row, text},
};
use crate::{
    level::{Look, Tile},
    nav::Ground,
    rules::{Board, PieceKind, Run, Throng, seconds},
    view::{
        Action, Lens, Menu, Mode, Picture, Screen, Session, Stage,
        art::Art,
        palette::{CORAL, CREAM, GOLD, MUTED, SHADE},
        play::Tool,
        scene::sheet_rect,
    },
};

const TOP: f32 = 38.0;
const BOTTOM: f32 = 74.0;

pub(super) fn plugin(app: &mut App) {
    let refresh = (write_readouts, refresh_buttons).after(Stage::Act);
    app.add_systems(OnEnter(Screen::Play), spawn)
        .add_systems(Update, (make_room.before(Stage::Aim), refresh).run_if(in_state(Screen::Play)));
}

#[derive(Component, Clone, Copy)]
enum Readout {
    Name,
    Crates,
    Clock,
    Pieces,
    Hint,
    Stock(PieceKind),
    Go,
    Speed,
}

fn readout(what: Readout) -> impl Bundle {
    (what, text("", CREAM), TextLayout::no_wrap())
}

/// A button that names its key.
fn keyed(key: &str, action: Action, face: impl Bundle) -> impl Bundle {
    let node = Node { height: px(34), ..button_node() };
    (Does(action), Lit::default(), node, children![text(key.to_owned(), MUTED), face])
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
            padding: UiRect::horizontal(px(8)),
            ..node
        };
        (DespawnOnExit(Screen::Play), node, BackgroundColor(SHADE))
    };
    let spring = || Node { flex_grow: 1.0, ..default() };
    let gauge = |picture, what| (row(0), children![icon(&art, picture, 14.0, 2.0), readout(what)]);
    let word = |word: &str| text(word.to_owned(), CREAM);
    commands.spawn((
        bar(Node { height: px(TOP), ..row(18) }),
        children![
            (Node { overflow: Overflow::clip(), min_width: px(0), ..spring() }, children![readout(Readout::Name)]),
            gauge(Picture::CRATE, Readout::Crates),
            gauge(Picture::HOURGLASS, Readout::Clock),
            readout(Readout::Pieces),
            keyed("Esc", Action::Show(Menu::Pause), word("Menu")),
        ],
    ));

    let tool = |key, kind, picture: Entity, commands: &mut Commands| {
        let face = commands.spawn(row(6)).add_child(picture).with_child(readout(Readout::Stock(kind))).id();
        commands.spawn(keyed(key, Action::Take(kind), Node::default())).add_child(face).id()
    };
    let pictures = [
        commands.spawn(icon(&art, Picture::BARRICADE, 20.0, 1.5)).id(),
        commands.spawn(tile_icon(&art, Tile { ground: Ground::GRASS, look: Look::Road })).id(),
        commands.spawn((SignIcon, tile_icon(&art, Tile::solid(Look::OneWay)))).id(),
    ];
    let tools: Vec<_> = (0..3)
        .map(|index| tool(["1", "2", "3"][index], PieceKind::ALL[index], pictures[index], &mut commands))
        .collect();
    let rest = (
        Node { justify_content: JustifyContent::End, flex_grow: 1.0, ..row(6) },
        children![
            keyed("[", Action::Crowd { larger: false }, word("Fewer")),
            keyed("]", Action::Crowd { larger: true }, word("More")),
            keyed("Z", Action::Undo, word("Undo")),
            keyed("R", Action::Retry, word("Retry")),
            keyed("F", Action::Speed, readout(Readout::Speed)),
            keyed("Space", Action::GoOrPause, readout(Readout::Go)),
        ],
    );
    let buttons = commands
        .spawn(Node { width: percent(100), height: px(42), flex_shrink: 0.0, ..row(6) })
        .add_children(&tools)
        .with_child(rest)
        .id();
    // A hint too long for one line grows upwards, over the map.
    let hint = (
        Readout::Hint,
        text("", CREAM),
        TextLayout::justify(Justify::Center),
        Node { margin: UiRect::top(px(4)), ..default() },
    );
    let node = Node { bottom: px(0), min_height: px(BOTTOM), justify_content: JustifyContent::End, ..column(2) };
    commands.spawn(bar(node)).with_child(hint).add_child(buttons);
}

#[derive(Component)]
struct SignIcon;

fn make_room(mut lens: ResMut<Lens>, window: Single<&Window>, scale: Res<UiScale>) {
    lens.area = Rect::new(0.0, TOP * scale.0, window.width() - lens.sidebar, window.height() - BOTTOM * scale.0);
}

#[derive(SystemParam)]
struct Facts<'w> {
    run: Res<'w, Run>,
    board: Res<'w, Board>,
    session: Res<'w, Session>,
    time: Res<'w, Time<Virtual>>,
    throng: Option<Res<'w, Throng>>,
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
                (self.throng.as_ref().map(|throng| format!("{} agents", throng.size())).unwrap_or_default(), CREAM)
            }
            (Readout::Hint, _) => (self.hint().chars().take(300).collect(), CREAM),
            (Readout::Stock(kind), _) => {
                let left = self.board.in_stock(kind);
                let count = left.map(|left| format!(" ×{left}")).unwrap_or_default();
                (format!("{kind:?}{count}"), if left == Some(0) { MUTED } else { CREAM })
            }
            (Readout::Go, _) if self.session.running => ("Pause".to_owned(), CREAM),
            (Readout::Go, _) => ((if run.is_planning() { "Start" } else { "Go on" }).to_owned(), GOLD),
            (Readout::Speed, _) => (format!("Speed ×{}", self.time.relative_speed()), CREAM),
        }
    }

    fn hint(&self) -> &str {
        match self.session.mode {
            Mode::Watching => "You are watching a replay.",
            _ if self.run.is_planning() && !self.run.level.hint.is_empty() => &self.run.level.hint,
            Mode::Testing => "You are testing your level. E goes back to the editor.",
            _ if self.run.level.captain.is_some() => {
                "Click a cart to hold it. Right-click to send the captain. F1 to F4 show the searches."
            }
            Mode::Playing => "Click a cart to hold it, or a piece to take it back. F1 to F4 show the searches.",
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
    tool: Res<Tool>,
    mut buttons: Query<(&Does, &mut Lit, &mut Node)>,
    mut sign: Single<&mut ImageNode, With<SignIcon>>,
) {
    for (does, mut lit, node) in &mut buttons {
        let (is_shown, is_lit) = match does.0 {
            Action::Take(kind) => (kind.given_in(&facts.run.level) != Some(0), tool.kind == Some(kind)),
            Action::Crowd { .. } => (facts.throng.is_some(), false),
            Action::Undo => (facts.run.is_planning(), false),
            Action::Retry => (!facts.run.is_planning(), false),
            Action::GoOrPause => (true, !facts.session.running),
            _ => (true, false),
        };
        lit.0 = is_lit;
        node.map_unchanged(|node| &mut node.display).set_if_neq(if is_shown { Display::Flex } else { Display::None });
    }
    if tool.is_changed() || sign.is_added() {
        sign.rect = Some(sheet_rect(Tile { ground: Ground::GRASS.one_way(tool.arrow), look: Look::OneWay }));
    }
}
