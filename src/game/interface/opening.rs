//! Files that the player has dropped on the window or chosen.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy::window::WindowEvent;

use super::dialog::FileKind;
use super::offer::Offer;
use crate::game::Notices;
use crate::game::command::reform::Reform;
use crate::game::formations::list::{Entry, Formations};
use crate::game::render::units::give_model_to_selection;
use crate::game::session::Request;
use crate::game::view::command_camera::Cameras;
use crate::scenario::Reading;

pub(super) const FONTS: &[&str] = &["ttf", "otf", "ttc"];
const MODELS: &[&str] = &["glb", "gltf"];
pub(super) const GAMES: &[&str] = &["toml", "map"];
pub(super) const PICTURES: &[&str] = &["png", "jpg", "jpeg", "bmp", "gif", "webp"];

/// The font file that words are set in, if it is not the built-in one.
#[derive(Resource, Default)]
pub(super) struct WordFont(pub Option<PathBuf>);

/// A file, and what it is for if the player has said so.
#[derive(Event)]
pub(super) struct OpenFile(pub PathBuf, pub Option<FileKind>);

pub(super) fn has_extension(path: &std::path::Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|known| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known)))
}

pub(super) fn take_dropped_files(mut events: MessageReader<WindowEvent>, cameras: Cameras, mut commands: Commands) {
    for event in events.read() {
        if let WindowEvent::FileDragAndDrop(FileDragAndDrop::DroppedFile { path_buf, window }) = event
            && cameras.window().is_some_and(|(ours, _)| ours == *window)
        {
            commands.trigger(OpenFile(path_buf.clone(), None));
        }
    }
}

pub(super) fn open_file(
    file: On<OpenFile>,
    (mut formations, mut font, mut notices): (ResMut<Formations>, ResMut<WordFont>, ResMut<Notices>),
    mut commands: Commands,
) {
    let path = file.0.clone();
    let by_name =
        [(FONTS, FileKind::Font), (GAMES, FileKind::Game)].into_iter().find(|(known, _)| has_extension(&path, known));
    match file.1.or(by_name.map(|(_, kind)| kind)) {
        Some(FileKind::Font) => font.0 = Some(path),
        Some(FileKind::Game) if Reading::guess(&path).is_doubtful => commands.insert_resource(Offer(path, None)),
        Some(FileKind::Game) => commands.trigger(Request::Open(path)),
        None if has_extension(&path, MODELS) => commands.queue(move |world: &mut World| {
            if let Err(error) = give_model_to_selection(world, &path) {
                world.resource_mut::<Notices>().post(error);
            }
        }),
        None if Reading::guess(&path).reading == Reading::Landscape => commands.insert_resource(Offer(path, None)),
        _ => match Entry::from_file(&path) {
            Ok(entry) => commands.queue(Reform::Pick(formations.add(entry))),
            Err(error) => notices.post(error),
        },
    }
}
