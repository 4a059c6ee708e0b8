//! Files that the player has dropped on the window or chosen.

use std::path::PathBuf;

use bevy::prelude::*;

use super::dialog::FileKind;
use super::offer::Offer;
use crate::game::Notices;
use crate::game::command::reform::Reform;
use crate::game::formations::list::{Entry, Formations};
use crate::game::render::units::give_model_to_selection;
use crate::game::session::Request;
use crate::scenario::Reading;

const FONTS: &[&str] = &["ttf", "otf", "ttc"];
const MODELS: &[&str] = &["glb", "gltf"];
const GAMES: &[&str] = &["toml", "map"];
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

pub(super) fn extensions_of(kind: FileKind) -> Vec<&'static str> {
    match kind {
        FileKind::Picture => PICTURES.to_vec(),
        FileKind::Font => FONTS.to_vec(),
        FileKind::Model => MODELS.to_vec(),
        FileKind::Game => [GAMES, PICTURES].concat(),
    }
}

/// What comes together with a model or a scenario is taken for the files that it names.
pub(super) fn without_parts(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_whole = |path: &PathBuf| has_extension(path, &["gltf", "toml"]);
    if paths.iter().any(is_whole) {
        paths.retain(is_whole);
    }
    paths
}

pub(super) fn open_dropped_files(In(paths): In<Vec<PathBuf>>, mut commands: Commands) {
    without_parts(paths).into_iter().for_each(|path| commands.trigger(OpenFile(path, None)));
}

pub(super) fn open_file(
    file: On<OpenFile>,
    (mut formations, mut font, mut notices): (ResMut<Formations>, ResMut<WordFont>, ResMut<Notices>),
    mut commands: Commands,
) {
    let path = file.0.clone();
    let by_name = [(FONTS, FileKind::Font), (MODELS, FileKind::Model), (GAMES, FileKind::Game)]
        .into_iter()
        .find(|(known, _)| has_extension(&path, known));
    match file.1.or(by_name.map(|(_, kind)| kind)) {
        Some(FileKind::Font) => font.0 = Some(path),
        Some(FileKind::Game) if Reading::guess(&path).is_doubtful => commands.insert_resource(Offer(path, None)),
        Some(FileKind::Game) => commands.trigger(Request::Open(path)),
        Some(FileKind::Model) => commands.queue(move |world: &mut World| {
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
