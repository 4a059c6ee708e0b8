//! Hosting and joining from the window, on the loopback address.

use bevy::prelude::*;
use bevy_egui::egui::pos2;

use super::desk::{Desk, desk, desk_with};
use crate::game::session::two_players::Rematch;
use crate::game::session::{Request, Venue, saved_games};
use crate::network::{Network, Seat, Status};
use crate::scenario::Scenario;

const DUEL: &str = "version = 1\nname = 'duel'\nmap.size = [60, 60]
    battle = { attacker = 1, defender = 2, seconds = 60 }
    group = [{ name = 'blue', team = 1, count = 4, at = [30, 50], health = 4, damage = 2 },
        { name = 'red', team = 2, count = 3, at = [30, 10], health = 4, damage = 2 }]";

fn hosting() -> (Desk, tempfile::TempDir) {
    let (mut host, home) = desk_with(&Scenario::parse(DUEL, "").unwrap());
    Rematch::As(Seat::Host("127.0.0.1:0".into())).apply(host.app.world_mut());
    host.wait(0.4);
    (host, home)
}

/// The network keeps real time, so this waits for it and not for so many frames.
#[track_caller]
fn run_until(host: &mut Desk, guest: &mut Desk, is_done: impl Fn(&Desk) -> bool) {
    let begun = std::time::Instant::now();
    while !is_done(guest) {
        assert!(begun.elapsed().as_secs() < 120, "{:?}", guest.texts);
        host.wait(0.1);
        guest.wait(0.1);
    }
}

#[test]
fn a_guest_with_no_battle_open_is_sent_the_hosts() {
    let ((mut host, _home), (mut guest, _other_home)) = (hosting(), desk());
    let address = host.get::<Network>().address().unwrap();
    Rematch::As(Seat::Guest(address.to_string())).apply(guest.app.world_mut());
    run_until(&mut host, &mut guest, |guest| guest.shows("Open it and join"));
    guest.wait(0.4).click("Open it and join");
    run_until(&mut host, &mut guest, |guest| *guest.get::<Network>().status() == Status::Playing);
    assert_eq!((guest.state().unit_count(), guest.get::<Network>().team()), (7, 2));
}

#[test]
fn only_cancel_ends_the_wait_for_a_guest() {
    let (mut host, _home) = hosting();
    assert!(host.quick_click(pos2(20.0, 300.0)).shows("Waiting"));
    host.click("Cancel").wait(0.4);
    assert!(!host.shows("Waiting") && !host.app.world().contains_resource::<Network>());
}

#[test]
fn cancelling_goes_back_to_the_set_up_which_is_saved_once() {
    let (mut host, home) = desk_with(&Scenario::parse(&DUEL.replace("health", "arm = 'pike', health"), "").unwrap());
    host.app.world_mut().trigger(Request::SetUp(Venue::ThisBattle));
    for _ in 0..3 {
        Rematch::As(Seat::Host("127.0.0.1:0".into())).apply(host.wait(0.4).app.world_mut());
        assert!(host.wait(0.4).click("Cancel").wait(0.4).shows("Your army: 4 of"));
    }
    assert_eq!(saved_games(&home.path().join("saves")).len(), 1);
}
