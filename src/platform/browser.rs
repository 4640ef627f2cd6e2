//! The back end for a browser. `web/site/host.js` is its other half, and owns the page.

use std::io;

use bevy::prelude::*;
use wasm_bindgen::prelude::*;

use super::{Audio, Incoming, Transfers, Unsaved};
use crate::level::Source;

mod host {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(raw_module = "./host.js")]
    extern "C" {
        pub type Incoming;
        #[wasm_bindgen(method, getter)]
        pub fn kind(this: &Incoming) -> String;
        #[wasm_bindgen(method, getter)]
        pub fn text(this: &Incoming) -> String;
        #[wasm_bindgen(method, getter)]
        pub fn bytes(this: &Incoming) -> Option<Vec<u8>>;

        #[wasm_bindgen(js_name = nextIncoming)]
        pub fn next_incoming() -> Option<Incoming>;
        #[wasm_bindgen(catch, js_name = readStored)]
        pub fn read_stored(name: &str) -> Result<Option<String>, JsValue>;
        #[wasm_bindgen(catch, js_name = writeStored)]
        pub fn write_stored(name: &str, text: Option<&str>) -> Result<(), JsValue>;
        #[wasm_bindgen(catch, js_name = storedNames)]
        pub fn stored_names() -> Result<Vec<String>, JsValue>;
        #[wasm_bindgen(js_name = wantKeyboard)]
        pub fn want_keyboard(is_wanted: bool);
        #[wasm_bindgen(js_name = hasTouchScreen)]
        pub fn has_touch_screen() -> bool;
        #[wasm_bindgen(js_name = setTitle)]
        pub fn set_title(title: &str);
        #[wasm_bindgen(js_name = switchFullScreen)]
        pub fn switch_full_screen();
        pub fn hold(work: &str, text: Option<String>);
        pub fn address() -> String;
        pub fn now() -> f64;
        pub fn announce(words: &str);
        pub fn copy(text: &str);
        pub fn download(name: &str, bytes: &[u8]);
        #[wasm_bindgen(js_name = offerPicker)]
        pub fn offer_picker(left: f32, top: f32, right: f32, bottom: f32, keys: &str);
        #[wasm_bindgen(js_name = withdrawPicker)]
        pub fn withdraw_picker();
        pub fn play(wav: &[u8], volume: f32);
        #[wasm_bindgen(js_name = playMusic)]
        pub fn play_music(wav: &[u8], volume: f32);
        pub fn started();
        pub fn stopped(cause: &str);
    }
}

pub(crate) use host::{announce, has_touch_screen, want_keyboard};

pub(crate) const CAN_QUIT: bool = false;
pub(crate) const TRANSFERS: Option<Transfers> = Some(Transfers {
    offer_picker: |Rect { min, max }, keys| host::offer_picker(min.x, min.y, max.x, max.y, &keys.join(" ")),
    download: host::download,
});
/// How long a background task may run at a stretch. In a browser, tasks share the thread that draws frames.
pub(crate) const TASK_SLICE: std::time::Duration = std::time::Duration::from_millis(8);

pub(crate) fn play(audio: Audio) {
    match audio {
        Audio::Effect(wav, volume) => host::play(wav, volume),
        Audio::Music(wav, volume) => host::play_music(wav, volume),
    }
}

pub(super) fn plugin(app: &mut App) {
    std::panic::set_hook(Box::new(|panic| host::stopped(&panic.to_string())));
    app.add_systems(First, host::withdraw_picker);
    app.add_systems(Update, receive).add_systems(Last, (report_start, report_exit, name_page));
}

#[expect(clippy::unnecessary_wraps, reason = "the page has checked for WebGL2")]
pub(crate) fn check_graphics() -> Result<(), String> {
    Ok(())
}

/// A stand-in that closes at once, since a page has [`TRANSFERS`] in place of a file dialog.
pub(crate) struct FileDialog;

#[expect(clippy::unused_self, reason = "the desktop's has state")]
impl FileDialog {
    pub fn at(_: &std::path::Path, _: bool) -> Self {
        Self
    }

    pub fn show(&mut self, _: &bevy_egui::egui::Context) -> std::task::Poll<Option<std::path::PathBuf>> {
        std::task::Poll::Ready(None)
    }
}

/// A page has no files to watch.
pub(super) fn watch(_: &std::path::Path, _: impl Fn()) -> Option<Box<dyn Send + Sync>> {
    None
}

pub(crate) fn window() -> Window {
    Window {
        canvas: Some("#game".to_owned()),
        fit_canvas_to_parent: true,
        // The page decides when to take focus, since an embedded game must not take the keyboard unasked.
        focused: false,
        // The page chooses which events to block, so that pasting and reloading still work.
        prevent_default_event_handling: false,
        ..default()
    }
}

#[expect(clippy::unnecessary_wraps, reason = "the desktop has none")]
pub(crate) fn site() -> Option<String> {
    Some(host::address())
}

#[expect(clippy::unnecessary_wraps, reason = "the page shows the text itself if the clipboard refuses it")]
pub(crate) fn copy(_: &mut World, text: &str) -> io::Result<()> {
    host::copy(text);
    Ok(())
}

/// The seconds since the start of 1970, in UTC.
pub(crate) fn now() -> u64 {
    host::now() as u64
}

pub(crate) fn switch_full_screen(_: &mut World) {
    host::switch_full_screen();
}

/// Has the page keep this text in memory, or forget it, to hand back if the game stops and is started again.
pub(crate) fn hold_for_restart(work: Unsaved, text: impl FnOnce() -> Option<String>) {
    host::hold(if work == Unsaved::Plan { "plan" } else { "draft" }, text());
}

fn receive(mut commands: Commands) {
    while let Some(incoming) = host::next_incoming() {
        let text = incoming.text();
        commands.trigger(match incoming.kind().as_str() {
            "file" => Incoming::File(Source::of_bytes(text, &incoming.bytes().unwrap_or_default())),
            "link" => Incoming::Link(text),
            "typed" => Incoming::Typed(text),
            "name" => Incoming::Name(text),
            "plan" => Incoming::Held(Unsaved::Plan, text),
            "draft" => Incoming::Held(Unsaved::Draft, text),
            _ => Incoming::Pasted(text),
        });
    }
}

/// Tells the page that the game has started, after the first frames, which only lay out the menu and compile shaders.
fn report_start(frames: Res<bevy::diagnostic::FrameCount>) {
    if frames.0 == 4 {
        host::started();
    }
}

fn report_exit(mut exits: MessageReader<AppExit>) {
    if exits.read().next().is_some() {
        host::stopped("The graphics device failed.");
    }
}

fn name_page(window: Single<&Window>, mut shown: Local<String>) {
    if *shown != window.title {
        shown.clone_from(&window.title);
        host::set_title(&shown);
    }
}

/// Named texts that outlast the page, in its local storage.
#[derive(Clone)]
pub(crate) struct Store(());

fn refusal(cause: JsValue) -> io::Error {
    io::Error::other(cause.as_string().unwrap_or_default())
}

#[expect(clippy::unused_self, reason = "the desktop's is a folder")]
impl Store {
    pub fn open() -> io::Result<Self> {
        host::read_stored("").map(|_| Self(())).map_err(refusal)
    }

    pub fn read(&self, name: &str) -> io::Result<Option<impl io::Read + use<>>> {
        Ok(host::read_stored(name).map_err(refusal)?.map(io::Cursor::new))
    }

    pub fn names(&self) -> io::Result<Vec<String>> {
        host::stored_names().map_err(refusal)
    }

    pub fn write(&self, name: &str, text: &str) -> io::Result<()> {
        host::write_stored(name, Some(text)).map_err(refusal)
    }

    pub fn remove(&self, name: &str) -> io::Result<()> {
        host::write_stored(name, None).map_err(refusal)
    }

    pub fn rename(&self, name: &str, new_name: &str) -> io::Result<()> {
        self.write(new_name, &host::read_stored(name).map_err(refusal)?.unwrap_or_default())?;
        self.remove(name)
    }

    pub fn place(&self, name: &str) -> String {
        format!("{name} in this browser's storage")
    }
}
