use std::{fs, time::Duration};

use bevy::input::{
    ButtonState,
    keyboard::{Key, KeyboardInput},
};

use super::*;

#[test]
fn every_way_of_saving_is_noticed_twice_over_and_through_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let (path, spare) = (folder.path().join("a.ron"), folder.path().join("a.tmp"));
    fs::write(&path, "0").unwrap();
    let mut watched = vec![(path.clone(), FileWatch::default())];
    #[cfg(unix)]
    {
        let link = folder.path().join("elsewhere/b.ron");
        fs::create_dir(folder.path().join("elsewhere"))
            .and_then(|()| std::os::unix::fs::symlink(&path, &link))
            .unwrap();
        watched.push((link, FileWatch::default()));
    }
    let ways: [&dyn Fn() -> std::io::Result<()>; 3] =
        [&|| fs::write(&path, "1"), &|| fs::write(&spare, "2").and_then(|()| fs::rename(&spare, &path)), &|| {
            fs::remove_file(&path).and_then(|()| fs::write(&path, "3"))
        }];
    assert!(watched.iter_mut().all(|(path, watch)| watch.take_change(path) && !watch.take_change(path)));
    for save in ways.into_iter().flat_map(|way| [way; 2]) {
        save().unwrap();
        for (path, watch) in &mut watched {
            let mut looks = (0..3000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
            assert!(looks.any(|_| watch.take_change(path)));
        }
    }
}

#[test]
fn drafts_are_listed_newest_first_among_other_files() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store(folder.path().to_owned());
    for name in ["draft.ron", "draft-9.ron", "draft-2.ron.damaged", "drafty.ron", "progress.ron"] {
        store.write(name, name).unwrap();
    }
    assert_eq!(store.add_draft("new").unwrap(), "draft-10.ron");
    assert_eq!(store.drafts().unwrap(), ["draft-10.ron", "draft-9.ron", "draft.ron"]);
    assert_eq!(store.all_drafts().unwrap(), ["draft-10.ron", "draft-9.ron", "draft.ron", "draft-2.ron.damaged"]);
    assert_eq!((store.text("draft-10.ron").as_deref(), store.text("gone.ron")), (Some("new"), None));
}

#[test]
fn a_slot_never_writes_over_what_it_cannot_read() {
    #[derive(Debug, serde::Deserialize)]
    struct Saved {
        version: u32,
    }
    for (stored, is_left) in [("(version: 1", false), ("(version: 2)", true)] {
        let folder = tempfile::tempdir().unwrap();
        let store = Store(folder.path().to_owned());
        store.write("a.ron", stored).unwrap();
        let mut slot = Slot::new(Ok(store.clone()), "a.ron", "it");
        slot.load(1, |saved: &Saved| saved.version).unwrap_err();
        assert_eq!(slot.save("(version: 1)").is_err(), is_left);
        assert_eq!(store.text(if is_left { "a.ron" } else { "a.ron.damaged" }).unwrap(), stored);
    }
}

#[test]
fn a_sign_on_a_letters_key_is_not_that_letter() {
    let (logical_key, state) = (Key::Character(";".into()), ButtonState::Pressed);
    let press = KeyboardInput {
        key_code: KeyCode::KeyZ,
        logical_key,
        state,
        text: None,
        repeat: false,
        window: Entity::PLACEHOLDER,
    };
    assert_eq!(as_labelled(&press), KeyCode::Semicolon);
}
