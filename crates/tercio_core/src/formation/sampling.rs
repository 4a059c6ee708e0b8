//! From ink to places: by count, or by blocks of pixels.

use glam::Vec2;

use super::{Picture, Places};

/// A lattice square is a candidate from this share of ink up. Less than half keeps thin strokes.
const INKED: f32 = 0.4;
const MAX_PLACES_TRIED: usize = 40_000;

/// The centre of weighted points, and their root mean square distance from it.
fn moments(points: impl Iterator<Item = (Vec2, f32)>) -> (Vec2, f32) {
    let (sum, squares, total) = points.fold((glam::DVec2::ZERO, 0.0, 0.0), |(sum, squares, total), (point, weight)| {
        let point = point.as_dvec2();
        let weight = f64::from(weight);
        (sum + point * weight, squares + point.length_squared() * weight, total + weight)
    });
    ((sum / total).as_vec2(), (squares / total - (sum / total).length_squared()).max(0.0).sqrt() as f32)
}

impl Picture {
    /// One place for each block of `step` × `step` pixels that has more than `step` pixels of ink, or at step 1 is
    /// ink. A pixel is `scale` metres, and the picture's centre is the origin.
    pub fn blocks(&self, step: u32, scale: f32) -> Places {
        let mut places = Places::default();
        for centre in self.inked_blocks(step) {
            places.points.push((centre - self.size().as_vec2() / 2.0) * scale);
            places.colors.push(self.color_near(centre));
        }
        places
    }

    /// The centres of those blocks, in pixels.
    pub fn inked_blocks(&self, step: u32) -> impl Iterator<Item = Vec2> {
        let size = self.size();
        let step = step.max(1);
        let corners = (0..size.y)
            .step_by(step as usize)
            .flat_map(move |y| (0..size.x).step_by(step as usize).map(move |x| (x, y)));
        let inked = corners.filter(move |&(x, y)| {
            let rows = y..size.y.min(y.saturating_add(step));
            let pixels = rows.flat_map(|y| (x..size.x.min(x.saturating_add(step))).map(move |x| (x, y)));
            pixels.filter(|&at| self.pixels()[at][3] > 0).nth(if step == 1 { 0 } else { step as usize }).is_some()
        });
        inked.map(move |(x, y)| Vec2::new(x as f32, y as f32) + step as f32 / 2.0)
    }

    /// Exactly `count` places on a square lattice, scaled until that many squares hold ink.
    pub(super) fn spread(&self, count: usize, spacing: f32) -> Places {
        let (pitch, centres) = self.spread_in_pixels(count);
        let middle = (self.coverage().min + self.coverage().max) / 2.0;
        Places {
            points: centres.iter().map(|&centre| (centre - middle) * (spacing / pitch)).collect(),
            colors: centres.iter().map(|&centre| self.color_near(centre)).collect(),
        }
    }

    /// The lattice's pitch and the chosen squares' centres.
    pub fn spread_in_pixels(&self, count: usize) -> (f32, Vec<Vec2>) {
        // A stroke a few squares wide gains or loses a whole file by where the lattice falls. So try several
        // lattices, and keep the one whose places have most nearly the ink's own centre and spread.
        let coverage = self.coverage();
        let ink =
            moments(coverage.lattice((coverage.max - coverage.min).max_element() / 200.0, Vec2::ZERO).into_iter());
        let tries = (MAX_PLACES_TRIED / count.max(1)).clamp(1, 24);
        let spreads = (0..tries).map(|i| self.spread_shifted(count, (Vec2::new(0.618, 0.414) * i as f32).fract()));
        let imbalance = |(_, centres): &(f32, Vec<Vec2>)| {
            let places = moments(centres.iter().map(|&centre| (centre, 1.0)));
            ((places.0.distance(ink.0) + 1.7 * (places.1 - ink.1).abs()) * 1e3) as u64
        };
        spreads.min_by_key(imbalance).unwrap_or_default()
    }

    fn spread_shifted(&self, count: usize, shift: Vec2) -> (f32, Vec<Vec2>) {
        let coverage = self.coverage();
        let mut pitch = (coverage.sums[coverage.sums.len() - 1] as f32 / count.max(1) as f32).sqrt();
        // Ink so sparse that this lattice would be vast gets a coarser one, and spare units line up beside it.
        let finest = ((coverage.max - coverage.min).element_product() / (4e6 + 16.0 * count as f32)).sqrt();
        let mut squares = Vec::new();
        for attempt in 0.. {
            squares = coverage.lattice(pitch.max(finest), shift);
            let inked = squares.iter().filter(|(_, share)| *share >= INKED).count();
            let surplus = inked as f32 / count as f32;
            if (1.0..1.02).contains(&surplus) || attempt >= 5 && squares.len() >= count || pitch < finest {
                break;
            }
            // Strokes thinner than a square never fill one. Then the best-covered squares trace them instead.
            pitch *= if attempt >= 5 { 0.9 } else { (surplus / 1.005).clamp(0.7, 1.4).sqrt() };
            if surplus < 0.5 && squares.len() >= count {
                pitch /= 0.7f32.sqrt();
                break;
            }
        }
        let pitch = pitch.max(finest);
        if squares.len() > count {
            // Ties fall at random, so that a solid area thins evenly instead of losing its last rows.
            let rank = |(centre, share): &(Vec2, f32)| {
                share + 1e-3 * crate::math::chance(&centre.to_array().map(|c| c.to_bits().into()))
            };
            let mut ranked: Vec<(f32, usize)> = squares.iter().map(rank).zip(0..).collect();
            ranked.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            ranked[count..].iter().for_each(|&(_, i)| squares[i].1 = 0.0);
            squares.retain(|(_, share)| *share > 0.0);
        }
        let mut centres: Vec<Vec2> = squares.into_iter().map(|(centre, _)| centre).collect();
        let spare = count - centres.len();
        let below = Vec2::new(coverage.min.x, coverage.max.y + 2.0 * pitch);
        centres.extend(
            (0..spare).map(|i| below + Vec2::new((i % spare.isqrt()) as f32, (i / spare.isqrt()) as f32) * pitch),
        );
        (pitch, centres)
    }

    fn color_near(&self, pixel: Vec2) -> [u8; 3] {
        let [x, y] = self.coverage().ink_pixel[self.coverage().cell_at(pixel)];
        self.pixels().get_pixel_checked(x, y).map_or([128; 3], |pixel| [pixel[0], pixel[1], pixel[2]])
    }
}
