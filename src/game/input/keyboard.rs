//! Keys by what is printed on them. A `KeyCode` is only a position, named after the US layout.

use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use leafwing_input_manager::prelude::ModifierKey;

use super::bindings::{Binding, Button};

#[rustfmt::skip]
const LETTERS: [KeyCode; 26] = {
    use KeyCode::*;
    [
        KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM,
        KeyN, KeyO, KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
    ]
};
const SIGNS: [(KeyCode, char); 3] = [(KeyCode::Equal, '='), (KeyCode::Minus, '-'), (KeyCode::Period, '.')];

fn character(key: &KeyboardInput) -> Option<char> {
    let Key::Character(text) = &key.logical_key else { return None };
    text.chars().next().map(|character| character.to_ascii_uppercase())
}

/// The key that has the same letter or sign in the US layout. Digits, and letters of other scripts, go by position.
pub(super) fn by_label(key: &KeyboardInput) -> KeyCode {
    let is_digit = format!("{:?}", key.key_code).starts_with("Digit");
    let mut labels = LETTERS.into_iter().zip('A'..='Z').chain(SIGNS);
    labels.find(|&(_, label)| Some(label) == character(key) && !is_digit).map_or(key.key_code, |(code, _)| code)
}

/// What keys other than letters and digits have been seen to type.
#[derive(Debug, Default)]
pub(crate) struct KeyNames(HashMap<KeyCode, char>);

impl KeyNames {
    pub(super) fn learn(&mut self, key: &KeyboardInput) {
        let code = by_label(key);
        let is_named = LETTERS.contains(&code) || format!("{code:?}").starts_with(['D', 'N']);
        self.0.extend(character(key).filter(|_| !is_named).map(|character| (code, character)));
    }

    pub fn name(&self, binding: Binding) -> String {
        let is_mac = cfg!(target_os = "macos");
        let modifier = match binding.modifier {
            None => String::new(),
            Some(ModifierKey::Control) => if is_mac { "Cmd+" } else { "Ctrl+" }.into(),
            Some(modifier) => format!("{modifier:?}+"),
        };
        let button = match binding.button {
            Button::Mouse(button) => format!("{button:?} mouse"),
            Button::Key(KeyCode::ControlLeft | KeyCode::ControlRight) => "Ctrl".into(),
            Button::Key(KeyCode::ShiftLeft | KeyCode::ShiftRight) => "Shift".into(),
            Button::Key(KeyCode::AltLeft | KeyCode::AltRight) => "Alt".into(),
            Button::Key(KeyCode::SuperLeft | KeyCode::SuperRight) => if is_mac { "Cmd" } else { "Super" }.into(),
            Button::Key(key) => self.name_of_key(key),
        };
        modifier + &button
    }

    fn name_of_key(&self, key: KeyCode) -> String {
        let usual = SIGNS.iter().find(|(code, _)| *code == key).map(|(_, sign)| sign);
        let by_code = || format!("{key:?}").trim_start_matches("Key").trim_start_matches("Digit").replace("Arrow", "");
        self.0.get(&key).or(usual).map_or_else(by_code, char::to_string)
    }
}
