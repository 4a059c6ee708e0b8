//! A small drawing of a formation's places, over its picture, with its count and size.

use bevy::math::Affine2;
use bevy::prelude::*;
use bevy_egui::egui;
use image::{Pixel, Rgba, RgbaImage};

use super::style::{ACCENT, WIDTH};
use super::widgets::texture;
use crate::engine::{Army, Fitted};
use crate::formation::Formation;
use crate::game::formations::list::Entry;
use crate::math;

const SIZE: Vec2 = Vec2::new(WIDTH - 12.0, 92.0);
const GROUND: Rgba<u8> = Rgba([44, 62, 42, 255]);
const BACKDROP_ALPHA: u8 = 80;
/// Dots nearer than this many pixels would beat against the pixels, so they are drawn large enough to merge.
const LEAST_DOT_PITCH: f32 = 3.0;

/// Everything that decides the drawing.
#[derive(PartialEq)]
pub(in crate::game) struct Subject {
    pub entry: Entry,
    pub army: Army,
    /// On the screen, in whole degrees clockwise from up.
    pub facing: i32,
}

/// Sampling a picture is slow, so the drawing is kept until the subject changes.
#[derive(Default)]
pub(super) struct Thumbnail(Option<(Subject, Fitted, egui::TextureHandle)>);

impl Thumbnail {
    /// Returns the formation as it is fitted to the map.
    pub fn show(&mut self, ui: &mut egui::Ui, subject: Subject) -> &Fitted {
        self.0.take_if(|(known, ..)| *known != subject);
        let (_, fitted, picture) = self.0.get_or_insert_with(|| {
            let (fitted, picture) = subject.draw();
            (subject, fitted, texture(ui.ctx(), &picture))
        });
        let frame = ui.add(egui::Image::new(&*picture).corner_radius(4)).rect;
        if let Some(note) = fitted.note {
            // Inside the frame, so that the slider that caused it does not move from under the pointer.
            let text = ui.painter().layout(note.into(), egui::FontId::proportional(11.0), ACCENT, frame.width());
            let place = egui::Align2::CENTER_BOTTOM.anchor_size(frame.center_bottom(), text.size());
            ui.painter().rect_filled(place.expand(1.0), 2, egui::Color32::from_black_alpha(200));
            ui.painter().galley(place.min, text, ACCENT);
        }
        let count = fitted.places.points.len();
        ui.label(format!(
            "{count} unit{}, {:.1} × {:.1} m",
            if count == 1 { "" } else { "s" },
            fitted.size().x,
            fitted.size().y
        ));
        fitted
    }
}

impl Subject {
    pub fn draw(&self) -> (Fitted, RgbaImage) {
        let facing = math::bearing_to_direction(self.facing as f32);
        let army = Army {
            count: self.entry.block_count().filter(|_| self.entry.fit_army).unwrap_or(self.army.count),
            ..self.army
        };
        let army = if (1..=crate::crowd::MAX_AGENTS).contains(&army.count) { army } else { self.army };
        let fitted = army.fit(self.entry.drill().plan(Vec2::ZERO, math::direction_to_bearing(facing)), facing);
        let turn = math::rotation_between(Vec2::NEG_Y, facing);
        let (min, max) = math::bounds(fitted.places.points.iter().map(|&point| turn.rotate(point)));
        let zoom = (0.9 * SIZE / (max - min + 4.0 * army.radius)).min_element();
        let spacing = match fitted.plan.formation {
            Formation::Blocks { step, scale, .. } => step as f32 * scale,
            _ => fitted.plan.spacing_for(army.radius),
        };
        // A whole number of pixels from dot to dot draws them all alike.
        let pitch = if zoom * spacing < LEAST_DOT_PITCH { zoom * spacing } else { (zoom * spacing).floor() };
        let zoom = pitch / spacing;
        let to_pixels = Affine2::from_translation(SIZE / 2.0 - min.midpoint(max) * zoom)
            * Affine2::from_mat2(Mat2::from_cols(turn, turn.perp()) * zoom);
        let mut picture = RgbaImage::from_pixel(SIZE.x as u32, SIZE.y as u32, GROUND);
        draw_backdrop(&mut picture, &fitted, army, to_pixels.inverse());
        let radius = if pitch < LEAST_DOT_PITCH { 0.75 * pitch + 0.5 } else { (army.radius * zoom).clamp(1.0, 4.0) };
        for (index, &point) in fitted.places.points.iter().enumerate() {
            let color = fitted.places.colors.get(index).copied().filter(|_| fitted.plan.tint).unwrap_or([235; 3]);
            draw_dot(&mut picture, to_pixels.transform_point2(point), radius, color);
        }
        (fitted, picture)
    }
}

fn draw_dot(picture: &mut RgbaImage, centre: Vec2, radius: f32, [red, green, blue]: [u8; 3]) {
    for pixel in crate::map::CellRect::covering((centre - radius - 0.5, centre + radius + 0.5)).cells() {
        let cover = (radius + 0.5 - centre.distance(pixel.as_vec2() + 0.5)).clamp(0.0, 1.0);
        if let Some(shown) = picture.get_pixel_mut_checked(pixel.x as u32, pixel.y as u32) {
            shown.blend(&Rgba([red, green, blue, (255.0 * cover) as u8]));
        }
    }
}

fn draw_backdrop(canvas: &mut RgbaImage, fitted: &Fitted, army: Army, to_metres: Affine2) {
    let Some(picture) = fitted.plan.formation.picture() else { return };
    let (corner, scale) = match fitted.plan.formation {
        Formation::Blocks { scale, .. } => (picture.size().as_vec2() * scale / -2.0, scale),
        _ => {
            let (pitch, centres) = picture.spread_in_pixels(army.count);
            let scale = fitted.plan.spacing_for(army.radius) / pitch;
            (fitted.places.points[0] - centres[0] * scale, scale)
        }
    };
    for (x, y, shown) in canvas.enumerate_pixels_mut() {
        let at = ((to_metres.transform_point2(UVec2::new(x, y).as_vec2() + 0.5) - corner) / scale).floor().as_ivec2();
        if let Some(&Rgba([red, green, blue, alpha])) = picture.pixels().get_pixel_checked(at.x as u32, at.y as u32) {
            shown.blend(&Rgba([red, green, blue, alpha.min(BACKDROP_ALPHA)]));
        }
    }
}
