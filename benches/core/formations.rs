//! Sampling a picture, and assigning a square of units to it.

use tercio::formation::{Formation, Ink, Picture, assign};

use crate::{Bench, timed};

pub fn run(bench: &mut Bench) {
    let picture = Formation::from(
        Picture::from_bytes(include_bytes!("../../assets/pictures/swords.png"), Ink::Auto).expect("it has ink"),
    );
    for count in [1000, 10_000, 100_000] {
        let (case, square, places) =
            (count.to_string(), Formation::default().places(count, 1.2), picture.places(count, 1.2));
        bench.measure(("sampling", &case, "tercio"), count, 1, || timed(|| picture.places(count, 1.2)));
        bench.measure(("assignment", &case, "tercio"), count, 1, || timed(|| assign(&square.points, &places.points)));
    }
}
