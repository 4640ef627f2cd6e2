//! The bars above and below the map.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    cards::{self, Arrangement, CardCaption},
    crowd_gauge::{self, CrowdGauge},
    focus::Lit,
    results::Docked,
    timeline::{self, Timeline},
    widgets::{Does, button_height, button_node, column, icon, row, text},
};
use crate::{
    level::{Look, Tile},
    nav::Ground,
    rules::{Board, CrowdState, PieceKind, Run, seconds},
    session::Session,
    view::{
        Action, FrameSystems, Menu, Picture, Pointer, Screen, Viewport,
        art::Art,
        canvas::OverMap,
        palette::{CORAL, CREAM, GOLD, GREEN, INK, MUTED, SHADE, VIOLET},
        play::{Help, Hints, Hover, Standing, Tool},
        scene::sheet_rect,
    },
};

/// The height of a bar's padding and gaps.
const TRIM: f32 = 6.0;
const SIDE_PADDING: f32 = 8.0;
/// The room that is kept for one line of help. A second line lies over the map.
const HELP: f32 = 22.0;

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
    Help,
    Hint,
    Stock(PieceKind),
    HintButton,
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
            padding: UiRect::axes(px(SIDE_PADDING), px(2)),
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
            keyed("[", Action::Crowd { larger: false }, word("Fewer")),
            keyed("]", Action::Crowd { larger: true }, word("More")),
            keyed("Del", Action::Delete, word("Delete")),
            keyed("H", Action::Hint, readout(Readout::HintButton)),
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
    // The lines of help, and the buttons that come and go with a finger's mark, float over the edge of the map.
    let plate = |what| {
        let node = Node { padding: UiRect::horizontal(px(8)), max_width: percent(100), ..default() };
        let words = (what, text("", CREAM), TextLayout::justify(Justify::Center));
        (Plate(what), OverMap, node, BackgroundColor(INK), children![words])
    };
    let on_map = children![
        keyed("Home", Action::Fit, word("Fit the map")),
        keyed("", Action::SendCaptain, word("Captain here")),
        keyed("", Action::Confirm, readout(Readout::Confirm)),
    ];
    let on_map = (MapButtons, OverMap, Node { margin: UiRect::axes(px(SIDE_PADDING), px(2)), ..row(6) }, on_map);
    let float = Node { position_type: PositionType::Absolute, bottom: percent(100), ..column(0) };
    let node = Node { bottom: px(0), justify_content: JustifyContent::End, ..column(2) };
    commands
        .spawn(bar(node))
        .with_child((Floating, float, children![on_map, plate(Readout::Hint), plate(Readout::Help)]))
        .with_child(timeline::strip())
        .add_child(buttons);
}

#[derive(Component)]
struct Floating;

#[derive(Component)]
struct MapButtons;

/// The backing of a line of help, which goes when there is nothing to say.
#[derive(Component)]
struct Plate(Readout);

#[derive(Component)]
struct SignIcon;

fn make_room(
    (mut viewport, mut arrangement): (ResMut<Viewport>, ResMut<Arrangement>),
    (window, docked): (Single<&Window>, Option<Single<&ComputedNode, With<Docked>>>),
    (scale, pointer, run): (Res<UiScale>, Res<Pointer>, If<Res<Run>>),
    floating: Single<&mut Node, (With<Floating>, Without<MapButtons>)>,
    map_buttons: Single<&mut Node, With<MapButtons>>,
) {
    let bar = TRIM + button_height(&pointer);
    let (top, bottom) = (bar + run.level.crowd.map_or(0.0, |_| crowd_gauge::HEIGHT), bar + timeline::height(&pointer));
    let (size, sidebar) = (window.size() / scale.0, viewport.sidebar / scale.0);
    let map = UVec2::new(run.level.map.width(), run.level.map.height()).as_vec2();
    let room = size - Vec2::new(sidebar, top + bottom + HELP);
    arrangement.set_if_neq(Arrangement::best(run.level.convoys.len(), size.x - 2.0 * SIDE_PADDING, room, map));
    let corner = Vec2::Y * top + arrangement.taken();
    let bottom = docked.map_or(0.0, |node| node.size.y * node.inverse_scale_factor - HELP).max(bottom);
    viewport.area = Rect { min: corner * scale.0, max: (size - Vec2::new(sidebar, bottom)) * scale.0 };
    viewport.margin = HELP * scale.0;

    let mut floating = floating.into_inner();
    floating.set_if_neq(Node { left: px(corner.x), width: px(size.x - corner.x - sidebar), ..floating.clone() });
    // The buttons keep to the far side from a finger's mark, so that they never take its second tap.
    let is_marked_on_right =
        pointer.by_touch && pointer.point.is_some_and(|mark| viewport.to_window(mark).x > viewport.area.center().x);
    let side = if is_marked_on_right { AlignSelf::Start } else { AlignSelf::End };
    map_buttons.into_inner().map_unchanged(|node| &mut node.align_self).set_if_neq(side);
}

#[derive(SystemParam)]
struct Facts<'w, 's> {
    run: Res<'w, Run>,
    board: Res<'w, Board>,
    session: Res<'w, Session>,
    viewport: Res<'w, Viewport>,
    menu: Res<'w, State<Menu>>,
    help: Help<'w, 's>,
    time: Res<'w, Time<Virtual>>,
    pointer: Res<'w, Pointer>,
    hover: Res<'w, Hover>,
    crowd: Option<Res<'w, CrowdState>>,
    gauge: Res<'w, CrowdGauge>,
    hints: Res<'w, Hints>,
    standing: Standing<'w>,
    timeline: Res<'w, Timeline>,
    card: Res<'w, CardCaption>,
    tool: Res<'w, Tool>,
}

impl Facts<'_, '_> {
    fn read(&self, what: Readout) -> (String, Color) {
        let (run, goal, now) = (&self.run, self.run.level.goal, seconds(self.run.tick));
        let warning_if = |condition| if condition { CORAL } else { CREAM };
        match (what, goal) {
            (Readout::Name, _) => (run.level.name.lines().next().unwrap_or_default().to_owned(), GOLD),
            (Readout::Crates, Some(goal)) => (format!("Crates {}, need {}", run.delivered, goal.crates), CREAM),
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
            (Readout::Help | Readout::Hint, _) if *self.menu != Menu::None => (String::new(), CREAM),
            (Readout::Help, _) => (
                self.timeline.caption().or(self.card.0.as_deref()).map_or_else(|| self.help.line(), str::to_owned),
                CREAM,
            ),
            (Readout::Hint, _) => {
                // A challenge is for a player who has won the level, and waits until then.
                let challenge = run.level.challenge.filter(|_| run.is_planning() && !self.standing.is_unbeaten());
                let challenge =
                    challenge.map(|challenge| (format!("Challenge: {challenge}, and lose nothing."), VIOLET));
                let words = self.hints.words(run).map(|words| (words, GREEN)).or(challenge);
                words.filter(|_| !self.session.running).unwrap_or_default()
            }
            (Readout::Stock(kind), _) => {
                let left = self.board.in_stock(kind);
                let count = left.map(|left| format!(" ×{left}")).unwrap_or_default();
                // A sandbox has every tool, and room for only their pictures.
                let name = if left.is_some() { format!("{kind:?}") } else { String::new() };
                (format!("{name}{count}"), if left == Some(0) { MUTED } else { CREAM })
            }
            (Readout::HintButton, _) => (self.hints.offer(run).unwrap_or_default().to_owned(), CREAM),
            (Readout::Confirm, _) => (self.hover.verb().unwrap_or_default().to_owned(), GOLD),
            (Readout::Go, _) if run.lost.is_some() => ("Go back".to_owned(), GOLD),
            (Readout::Go, _) if self.session.running => ("Pause".to_owned(), CREAM),
            (Readout::Go, _) => ((if run.is_planning() { "Start" } else { "Go on" }).to_owned(), GOLD),
            (Readout::Speed, _) => (format!("Speed ×{}", self.time.relative_speed()), CREAM),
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
    mut buttons: Query<(&Does, &mut Lit, &mut Node), Without<Plate>>,
    mut sign: Single<&mut ImageNode, With<SignIcon>>,
    plates: Query<(&Plate, &mut Node)>,
) {
    for (plate, node) in plates {
        show_if(node, !facts.read(plate.0).0.is_empty());
    }
    let tool = &facts.tool;
    let has_mark = facts.pointer.by_touch && facts.pointer.point.is_some() && !facts.pointer.is_down;
    for (does, mut lit, node) in &mut buttons {
        let (is_shown, is_lit) = match does.0 {
            Action::Take(kind) => (kind.given_in(&facts.run.level) != Some(0), tool.kind == Some(kind)),
            Action::Confirm => ((has_mark || tool.marked.is_some()) && facts.hover.verb().is_some(), true),
            Action::Fit => (!facts.viewport.fits, false),
            Action::SendCaptain => (has_mark && facts.run.level.captain.is_some(), false),
            Action::Crowd { .. } => (facts.crowd.is_some(), false),
            Action::Undo => (!facts.session.running, false),
            Action::Hint => (!facts.session.running && facts.hints.offer(&facts.run).is_some(), false),
            Action::Delete => (facts.timeline.selected_in(&facts.run.plan).is_some(), false),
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
