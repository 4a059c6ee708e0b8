//! Sampling a picture, and assigning a square of units to it.

use tercio::formation::PictureFile;
use tercio::formation::{Formation, Ink, Picture, assign};

use crate::bench::{Bench, timed};

pub fn run(bench: &mut Bench) {
    let picture = Formation::from(
        Picture::from_bytes(include_bytes!("../../assets/pictures/swords.png"), Ink::Auto).expect("it has ink"),
    );
    for count in [1000, 10_000, 100_000] {
        let case = count.to_string();
        let square = Formation::default().places(count, 1.2);
        let places = picture.places(count, 1.2);
        bench.measure("sampling", &case, count, &mut || timed(|| picture.places(count, 1.2)), &mut []);
        bench.measure("assignment", &case, count, &mut || timed(|| assign(&square.points, &places.points)), &mut []);
    }
}
