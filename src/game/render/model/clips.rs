//! Which of a model's clips serves for standing, walking, running, striking and dying.

use serde::{Deserialize, Serialize};

use super::animation::Clip;
use crate::files::{Error, Result};

/// So many clips have a use of their own. They come first in a baked model.
pub(crate) const CLIPS: usize = 5;
pub(super) const IDLE: usize = 0;
pub(super) const WALK: usize = 1;
pub(crate) const ATTACK: usize = 3;
pub(crate) const DEATH: usize = 4;

/// For each use, the words that name it, the likeliest first.
const USUAL_WORDS: [&[&str]; CLIPS] = [
    &["idle", "idling", "stand", "standing", "breathe", "breathing"],
    &["walk", "walking", "walkcycle", "march", "marching"],
    &["run", "running", "runcycle", "sprint", "sprinting", "jog", "jogging", "gallop", "trot"],
    &["attack", "attacking", "shoot", "shooting", "fire", "punch", "slash"],
    &["death", "die", "dying", "dead"],
];

/// Which of a model's clips to use. Give it to `AssetServer::load_builder` as the loader's settings.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct UnitModelSettings {
    /// The clip for standing, if the usual words do not find it.
    pub idle: Option<String>,
    /// The clip for walking, if the usual words do not find it.
    pub walk: Option<String>,
    /// The clip for running, if the usual words do not find it.
    pub run: Option<String>,
    /// The clips that a [`UnitClip`](crate::game::UnitClip) may name. By default they are all that there is room for.
    pub clips: Option<Vec<String>>,
}

/// `pace` is how fast a clip moves the mesh. A use that has no clip is shown by a still pose.
pub(super) fn choose<'a>(
    clips: &'a [Clip],
    settings: &UnitModelSettings,
    pace: impl Fn(&Clip) -> f32,
) -> Result<[Option<&'a Clip>; CLIPS]> {
    let with_word = |word: &&str| {
        clips.iter().filter(|clip| words(&clip.name).iter().any(|own| own == word)).min_by_key(|clip| clip.name.len())
    };
    let mut chosen = USUAL_WORDS.map(|usual| usual.iter().find_map(with_word));
    for (slot, name) in chosen.iter_mut().zip([&settings.idle, &settings.walk, &settings.run]) {
        *slot = name.as_ref().map(|name| named(clips, name)).transpose()?.or(*slot);
    }
    let [idle, walk, run, attack, death] = chosen;
    let mut spare: Vec<(f32, &Clip)> = Vec::new();
    if idle.is_none() || walk.or(run).is_none() {
        let is_chosen = |clip: &Clip| chosen.iter().flatten().any(|&other| std::ptr::eq(other, clip));
        let has_a_use =
            |clip: &Clip| words(&clip.name).iter().any(|word| USUAL_WORDS.concat().contains(&word.as_str()));
        spare.extend(clips.iter().filter(|clip| !is_chosen(clip) && !has_a_use(clip)).map(|clip| (pace(clip), clip)));
        spare.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    let walk = walk.or(run).or_else(|| spare.pop().map(|(_, liveliest)| liveliest));
    let is_calm = |&&(own, _): &&(f32, &Clip)| walk.is_none_or(|walk| own < pace(walk));
    let idle = idle.or_else(|| spare.first().filter(is_calm).map(|&(_, calmest)| calmest));
    Ok([idle, walk.or(idle), run.or(walk).or(idle), attack.or(idle), death.or(idle)])
}

pub(super) fn named<'a>(clips: &'a [Clip], name: &str) -> Result<&'a Clip> {
    clips.iter().find(|clip| clip.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let known: Vec<&str> = clips.iter().map(|clip| clip.name.as_str()).collect();
        Error::new(format!("it has no clip named `{name}`; its clips are: {}", known.join(", ")))
    })
}

/// In lower case. `Rig|NPCFastRun_02` has rig, npc, fast and run.
pub(super) fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let follows_lower = index > 0 && letters[index - 1].is_lowercase();
        let precedes_lower = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        if letter.is_uppercase() && (follows_lower || precedes_lower) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
    }
    spaced.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()).map(String::from).collect()
}
