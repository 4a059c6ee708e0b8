//! A small drawing of a formation's places, over its picture, with its count and size.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};

use super::style::{WARNING, WIDTH};
use crate::files::Result;
use crate::formation::{Picture, Places};
use crate::game::formations::Entry;

const HEIGHT: f32 = 104.0;
const MAX_DOTS: usize = 3000;
const BACKDROP_PIXELS: u32 = 256;

/// Everything that decides the places.
#[derive(PartialEq)]
pub(super) struct Subject {
    pub entry: Entry,
    pub count: usize,
    /// The largest unit's.
    pub radius: f32,
    pub map_size: IVec2,
}

/// Sampling a picture is slow, so the places are kept until the subject changes.
#[derive(Default)]
pub(super) struct Thumbnail(Option<Sample>);

struct Sample {
    subject: Subject,
    places: Result<Places>,
    /// The box round the places, in metres.
    bounds: Rect,
    /// The picture, and the rectangle in metres that it covers.
    backdrop: Option<(egui::TextureHandle, Rect)>,
    /// How many blocks have ink, where that may differ from the number of units.
    blocks: Option<usize>,
}

impl Thumbnail {
    pub fn show(&mut self, ui: &mut egui::Ui, subject: Subject) {
        self.0.take_if(|sample| sample.subject != subject);
        let sample = self.0.get_or_insert_with(|| Sample::new(ui.ctx(), subject));
        let (response, painter) = ui.allocate_painter(egui::vec2(WIDTH - 10.0, HEIGHT), egui::Sense::hover());
        painter.rect_filled(response.rect, 4.0, Color32::from_rgb(44, 62, 42));
        match &sample.places {
            Ok(places) => {
                sample.paint(places, &painter, response.rect);
                let blocks = sample.blocks.map(|blocks| format!(" for {blocks} blocks")).unwrap_or_default();
                let size = sample.size();
                let count = places.points.len();
                let noun = if places.points.len() == 1 { "unit" } else { "units" };
                ui.label(format!("{count} {noun}{blocks}, {:.1} × {:.1} m", size.x, size.y))
            }
            Err(reason) => {
                // Inside the frame, so that the slider that caused it does not move from under the pointer.
                let font = egui::TextStyle::Body.resolve(ui.style());
                let text = painter.layout(reason.to_string(), font, WARNING, response.rect.width() - 30.0);
                painter.galley(response.rect.center() - text.size() / 2.0, text, WARNING);
                ui.label(format!("{} units", sample.subject.count))
            }
        };
    }
}

impl Sample {
    fn new(context: &egui::Context, subject: Subject) -> Self {
        let Subject { entry, count, radius, map_size } = &subject;
        let places = entry.places(*count, *radius, *map_size);
        let first_place = places.as_ref().ok().and_then(|places| places.points.first());
        let backdrop = entry.artwork.as_ref().zip(first_place).map(|(artwork, &first_place)| {
            (texture(context, &artwork.picture), subject.ground_under(&artwork.picture, first_place))
        });
        let blocks = entry.block_count().filter(|_| !entry.fit_army);
        let (min, max) = crate::math::bounds(places.iter().flat_map(|places| &places.points).copied());
        Self { subject, places, bounds: Rect { min, max }, backdrop, blocks }
    }

    fn size(&self) -> Vec2 {
        self.bounds.size().max(Vec2::ZERO)
    }

    fn paint(&self, places: &Places, painter: &egui::Painter, frame: egui::Rect) {
        let Rect { min, max } = self.bounds;
        let radius = self.subject.radius;
        let zoom = (Vec2::new(frame.width(), frame.height()) * 0.9 / (self.size() + 4.0 * radius)).min_element();
        let to_screen =
            |point: Vec2| frame.center() + egui::Vec2::from(((point - min.midpoint(max)) * zoom).to_array());
        if let Some((texture, area)) = &self.backdrop {
            let whole = egui::Rect::from_min_max(egui::pos2(0.0, 0.0), egui::pos2(1.0, 1.0));
            let area = egui::Rect::from_min_max(to_screen(area.min), to_screen(area.max));
            painter.image(texture.id(), area, whole, Color32::from_white_alpha(110));
        }
        let dot = egui::Vec2::splat((1.6 * radius * zoom).clamp(1.0, 5.0));
        let mut dots = egui::Mesh::default();
        for &point in places.points.iter().step_by((places.points.len() / MAX_DOTS) | 1) {
            dots.add_colored_rect(egui::Rect::from_center_size(to_screen(point), dot), Color32::WHITE);
        }
        painter.add(dots);
    }
}

impl Subject {
    /// The rectangle that the picture covers, in the metres of the places.
    fn ground_under(&self, picture: &Picture, first_place: Vec2) -> Rect {
        let size = picture.size().as_vec2();
        if self.entry.by_blocks {
            return Rect::from_center_size(Vec2::ZERO, size * self.entry.scale);
        }
        let (pitch, centres) = picture.spread_in_pixels(self.count);
        let scale = self.entry.plan(Vec2::ZERO, Vec2::NEG_Y).spacing_for(self.radius) / pitch;
        let corner = first_place - centres[0] * scale;
        Rect::from_corners(corner, corner + size * scale)
    }
}

fn texture(context: &egui::Context, picture: &Picture) -> egui::TextureHandle {
    let small = image::DynamicImage::from(picture.pixels().clone()).thumbnail(BACKDROP_PIXELS, BACKDROP_PIXELS);
    let size = [small.width() as usize, small.height() as usize];
    context.load_texture("formation", egui::ColorImage::from_rgba_unmultiplied(size, &small.into_rgba8()), default())
}
