//! The pictures that are built into the program.

macro_rules! pictures {
    ($($name:literal),+) => { [$(($name, include_bytes!(concat!("../../assets/pictures/", $name, ".png")))),+] };
}

pub(crate) const PICTURES: [(&str, &[u8]); 5] = pictures!["crown", "swords", "castle", "sun", "heart"];

/// The PNG file of a built-in picture.
pub fn picture_bytes(name: &str) -> Option<&'static [u8]> {
    PICTURES.iter().find(|(known, _)| *known == name).map(|(_, bytes)| *bytes)
}

const LANDSCAPES: [(&str, &[u8]); 1] = pictures!["valley"];

/// A picture of heights.
pub(super) fn landscape_bytes(name: &str) -> Option<&'static [u8]> {
    LANDSCAPES.iter().find(|(known, _)| *known == name).map(|(_, bytes)| *bytes)
}
