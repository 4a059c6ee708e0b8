//! The panel, the session and the settings, in an app with no window.

mod battle;
mod desk;
mod figures;
mod formations;
mod interface;
mod regiments;
mod saving;
mod shows;
mod touch;
#[cfg(feature = "network")]
mod two_players;
