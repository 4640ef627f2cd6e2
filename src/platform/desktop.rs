//! The back end for Linux, macOS and Windows.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use bevy::{
    clipboard::Clipboard,
    ecs::system::NonSendMarker,
    image::ImageType,
    input::keyboard::KeyboardInput,
    prelude::*,
    window::{WindowCreated, WindowMode},
    winit::WINIT_WINDOWS,
};
use notify_debouncer_mini::{
    DebounceEventResult, DebouncedEvent, DebouncedEventBatch, DebouncedEventKind, new_debouncer, notify::RecursiveMode,
};
use winit::window::Icon;

use super::{Incoming, Transfers, Unsaved};
use crate::level::{Source, write};

pub(crate) const CAN_QUIT: bool = true;
pub(crate) const TRANSFERS: Option<Transfers> = None;

/// How long a background task may run at a stretch. On the desktop a task has its own thread, so there is no limit.
pub(crate) const TASK_SLICE: Duration = Duration::MAX;

pub(crate) use super::file_dialog::FileDialog;
#[cfg(all(feature = "game", not(all(windows, target_env = "gnu"))))]
pub(crate) use super::speaker::play;
#[cfg(not(all(feature = "game", not(all(windows, target_env = "gnu")))))]
pub(crate) fn play(_: super::Audio) {}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (receive_drop, receive_paste, set_icon.run_if(on_message::<WindowCreated>)));
}

fn set_icon(_: NonSendMarker) -> Result {
    let (png, kind) = (include_bytes!("../../assets/icon.png"), ImageType::Extension("png"));
    let image = Image::from_buffer(png, kind, default(), true, default(), default())?;
    let (size, pixels) = (image.size(), image.data.unwrap_or_default());
    let icon = Icon::from_rgba(pixels, size.x, size.y)?;
    WINIT_WINDOWS.with_borrow(|all| all.windows.values().for_each(|window| window.set_window_icon(Some(icon.clone()))));
    Ok(())
}

pub(crate) fn switch_full_screen(world: &mut World) {
    for mut window in world.query::<&mut Window>().iter_mut(world) {
        let is_windowed = window.mode == WindowMode::Windowed;
        window.mode = if is_windowed {
            WindowMode::BorderlessFullscreen(MonitorSelection::Current)
        } else {
            WindowMode::Windowed
        };
    }
}

/// The desktop keeps its graphics device, so there is no restart to prepare for.
pub(crate) fn hold_for_restart(_: Unsaved, _: impl FnOnce() -> Option<String>) {}

/// Says what this machine lacks for a window, before Bevy would panic over it.
pub(crate) fn check_graphics() -> Result<(), String> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos")))
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
    {
        return Err("no display could be opened: DISPLAY is not set".to_owned());
    }
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let hint = if cfg!(target_os = "linux") { ": install libvulkan1 and a Vulkan driver" } else { "" };
    bevy::tasks::block_on(instance.request_adapter(&default()))
        .map(drop)
        .map_err(|_| format!("no GPU, or no driver for one, was found{hint}"))
}

/// Calls `on_save` once the file has been left alone for a moment, until the result is dropped.
pub(super) fn watch(path: &Path, on_save: impl Fn() + Send + 'static) -> Option<Box<dyn Send + Sync>> {
    // Folders are watched, since an editor may save by renaming. A link's target has a folder of its own.
    let files: Vec<_> = [std::path::absolute(path), path.canonicalize()].into_iter().flatten().collect();
    let names: Vec<_> = files.iter().filter_map(|file| Some(file.file_name()?.to_owned())).collect();
    let handle = move |events: DebounceEventResult| {
        let is_ours = |event: &DebouncedEvent| {
            event.kind == DebouncedEventKind::Any && names.iter().any(|name| event.path.ends_with(name))
        };
        if !matches!(events, Ok(DebouncedEventBatch::Events(events)) if !events.iter().any(is_ours)) {
            on_save();
        }
    };
    let watcher = new_debouncer(Duration::from_millis(150), handle).and_then(|mut debouncer| {
        let mut folders = files.iter().filter_map(|file| file.parent());
        folders
            .try_for_each(|folder| debouncer.watcher().watch(folder, RecursiveMode::NonRecursive))
            .map(|()| debouncer)
    });
    Some(Box::new(Mutex::new(
        watcher.inspect_err(|error| warn!("{} will not be reloaded: {error}", path.display())).ok()?,
    )))
}

pub(crate) fn window() -> Window {
    Window::default()
}

/// The address that a link begins with. The desktop knows of none, so it shares the bare code.
pub(crate) fn site() -> Option<String> {
    None
}

/// The seconds since the start of 1970, in UTC.
pub(crate) fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

/// Whether to assume a touch screen before the first touch.
pub(crate) fn has_touch_screen() -> bool {
    false
}

/// Repeats a message that is on the screen, for those who cannot read it there.
pub(crate) fn announce(words: &str) {
    info!("{words}");
}

pub(crate) fn copy(world: &mut World, text: &str) -> io::Result<()> {
    world.resource_mut::<Clipboard>().set_text(text).map_err(io::Error::other)
}

/// The desktop has no on-screen keyboard.
pub(crate) fn want_keyboard(_: bool) {}

fn receive_paste(
    mut commands: Commands,
    mut clipboard: ResMut<Clipboard>,
    keys: Res<ButtonInput<KeyCode>>,
    mut presses: MessageReader<KeyboardInput>,
) {
    let is_v = presses.read().any(|press| press.state.is_pressed() && super::as_labelled(press) == KeyCode::KeyV);
    if is_v && super::is_control_down(&keys) {
        commands
            .trigger(Incoming::Pasted(clipboard.fetch_text().poll_result().and_then(Result::ok).unwrap_or_default()));
    }
}

fn receive_drop(mut commands: Commands, mut drops: MessageReader<FileDragAndDrop>) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            commands.trigger(Incoming::File(Ok(Source::new(path_buf))));
        }
    }
}

/// Named texts that outlast the program: files in the user's data folder.
#[derive(Clone)]
pub(crate) struct Store(pub PathBuf);

impl Store {
    pub fn open() -> io::Result<Self> {
        let folders = directories::ProjectDirs::from("", "", "Escort")
            .ok_or_else(|| io::Error::other("there is no home folder"))?;
        fs::create_dir_all(folders.data_dir())?;
        Ok(Self(folders.data_dir().to_owned()))
    }

    pub fn read(&self, name: &str) -> io::Result<Option<impl io::Read + use<>>> {
        match fs::File::open(self.0.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            opened => opened.map(Some),
        }
    }

    pub fn names(&self) -> io::Result<Vec<String>> {
        Ok(self.0.read_dir()?.flatten().filter_map(|file| file.file_name().into_string().ok()).collect())
    }

    pub fn write(&self, name: &str, text: &str) -> io::Result<()> {
        write::replace(&self.0.join(name), text)
    }

    pub fn remove(&self, name: &str) -> io::Result<()> {
        fs::remove_file(self.0.join(name))
    }

    pub fn rename(&self, name: &str, new_name: &str) -> io::Result<()> {
        fs::rename(self.0.join(name), self.0.join(new_name))
    }

    /// Where a stored text is, in words for the player.
    pub fn place(&self, name: &str) -> String {
        self.0.join(name).display().to_string()
    }
}
