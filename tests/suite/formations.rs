use bevy::prelude::*;
use image::{Rgba, RgbaImage};
use pathfinding::prelude::{Matrix, kuhn_munkres_min};
use proptest::prelude::*;
use tercio::formation::PictureFile;
use tercio::formation::{Formation, Ink, Picture, Shape, assign};

use crate::run::{Dice, least_gap};

const BLUE: [u8; 4] = [20, 40, 200, 255];

fn painted(side: u32, paint: impl Fn(Vec2) -> [u8; 4]) -> Result<Picture, tercio::Error> {
    let mut png = std::io::Cursor::new(Vec::new());
    let pixels =
        RgbaImage::from_fn(side, side, |x, y| Rgba(paint((Vec2::new(x as f32, y as f32) + 0.5) / side as f32)));
    pixels.write_to(&mut png, image::ImageFormat::Png).unwrap();
    Picture::from_bytes(png.get_ref(), Ink::Auto)
}

proptest! {
    #![proptest_config(crate::cases(40))]

    #[test]
    fn every_formation_gives_exactly_the_count_and_keeps_the_spacing(
        seed: u64, count in 1..500usize, spacing in 0.3..4.0f32, sparseness in 2..60u32,
    ) {
        let mut dice = Dice(seed);
        let is_speck = |at: Vec2| {
            let pixel = u64::from((at.x * 1e3 + at.y * 1e6) as u32);
            Dice(seed ^ (pixel * 7919)).below(sparseness) == 0 || at.max_element() < 0.02
        };
        let speckled = painted(40, |at| if is_speck(at) { BLUE } else { [0; 4] });
        let ranks = Formation::Ranks(1 + dice.below(40));
        let curve = Formation::Curve((0..dice.below(6)).map(|_| dice.point(40.0)).collect());
        let others = [ranks, curve, speckled.unwrap().into()];
        for formation in Shape::ALL.iter().map(|&shape| shape.into()).chain(others) {
            let points = formation.places(count, spacing).points;
            prop_assert_eq!(points.len(), count);
            prop_assert!(least_gap(&points) > spacing * 0.995, "{formation:?}");
        }
    }
}

#[test]
fn assignment_is_within_five_percent_of_an_exact_solver() {
    let square = Formation::default().places(1000, 1.2).points;
    let blob = painted(64, |at| if at.distance(Vec2::splat(0.5)) < 0.45 { BLUE } else { [0; 4] }).unwrap();
    for picture in [
        Picture::load("assets/pictures/swords.png", Ink::Auto).unwrap(),
        Picture::from_text("Tercio", None).unwrap(),
        blob,
    ] {
        let places = Formation::from(picture).places(1000, 1.2).points;
        let places: Vec<Vec2> = places.iter().map(|&place| place - crate::run::centre(&places)).collect();
        let costs =
            Matrix::from_fn(1000, 1000, |(unit, place)| (square[unit].distance_squared(places[place]) * 1e3) as i64);
        let ours = assign(&square, &places);
        let cost: i64 = ours.iter().enumerate().map(|(unit, &place)| costs[(unit, place as usize)]).sum();
        assert!(cost as f64 <= 1.05 * kuhn_munkres_min(&costs).0 as f64);
        assert_eq!(ours.into_iter().collect::<std::collections::BTreeSet<_>>().len(), 1000);
    }
}

#[test]
fn a_large_assignment_gives_each_unit_its_own_place() {
    let [from, to] = [Shape::Square, Shape::Ring].map(|shape| Formation::from(shape).places(5003, 1.2).points);
    let mut taken = assign(&from, &to);
    taken.sort_unstable();
    assert!(taken.into_iter().eq(0..5003));
}

#[test]
fn thin_strokes_and_holes_are_kept() {
    let hoop = painted(400, |at| if (0.395..0.405).contains(&at.distance(Vec2::splat(0.5))) { BLUE } else { [255; 4] })
        .unwrap();
    let places = Formation::from(hoop).places(80, 1.0);
    let radius = places.points.iter().map(|point| point.length()).sum::<f32>() / 80.0;
    assert!(places.points.iter().all(|point| (point.length() - radius).abs() < 1.0));
    let covered = |degrees: u16| {
        places
            .points
            .iter()
            .any(|point| point.distance(Vec2::from_angle(f32::from(degrees).to_radians()) * radius) < 1.8)
    };
    assert!((0..360).all(covered));
    assert!(places.colors.iter().all(|color| color[..] == BLUE[..3]));
}

#[test]
fn auto_ink_finds_both_colours_of_a_flags_emblem() {
    let flag = painted(40, |at| match ((at - 0.5).abs().max_element() < 0.25, at.x < 0.5) {
        (false, _) => [200, 30, 30, 255],
        (true, true) => [255, 255, 255, 255],
        (true, false) => [200, 130, 30, 255],
    });
    assert_eq!(flag.unwrap().blocks(1, 1.0).points.len(), 400);
}

#[test]
fn blocks_need_more_ink_than_their_side() {
    let corner = painted(8, |at| if at.y < 0.125 || at.max_element() < 0.25 { BLUE } else { [0; 4] }).unwrap();
    assert_eq!(corner.blocks(4, 0.5).points, [Vec2::new(-1.0, -1.0)]);
    assert_eq!(Formation::Blocks { picture: corner, step: 4, scale: 0.5 }.places(5, 1.0).points.len(), 5);
}

#[test]
fn a_missing_glyph_a_bad_font_and_a_blank_picture_say_so() {
    assert!(Picture::from_text("方阵", None).unwrap_err().to_string().contains('方'));
    assert!(Picture::from_text("a", Some(b"nonsense")).unwrap_err().to_string().contains("font"));
    assert!(painted(9, |_| [255; 4]).unwrap_err().to_string().contains("blank"));
    assert_ne!(
        Picture::from_text("a", Some(epaint_default_fonts::HACK_REGULAR)).unwrap(),
        Picture::from_text("a", None).unwrap()
    );
}
