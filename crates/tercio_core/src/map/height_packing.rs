//! Exact heights as short text, which is how saves carry them.
//!
//! The text is deflated bytes in Base64, in one of two packings. All numbers have 32 bits, with the low byte first.
//!
//! - *Planes*, which is written: 0, the columns, the rows, and the length and the entries of a palette of heights.
//!   Each sample is then its place in the palette, or its own bits if the palette is empty, less what its three
//!   neighbours to the north and west predict. All the lowest bytes of those come first, then all the next, and so on.
//! - *Steps*, which is only read: the columns, the rows, and the bits of each sample less those of the one before.

use base64::prelude::*;
use glam::UVec2;
use rayon::prelude::*;

const COMPRESSION_LEVEL: u8 = 4;
/// Heights from a picture of 16 bits have no more values than this.
const MAX_PALETTE: usize = 1 << 16;
/// The most heights that there can be take this many bytes.
const MAX_BYTES: usize = 4 * (8193 * 8193 + MAX_PALETTE + 4);

/// A sample's value if the ground were a plane through its neighbours.
#[inline]
fn predicted(values: &[u32], index: usize, columns: usize) -> u32 {
    match (index.is_multiple_of(columns), index < columns) {
        (true, true) => 0,
        (true, false) => values[index - columns],
        (false, true) => values[index - 1],
        (false, false) => {
            values[index - 1].wrapping_add(values[index - columns]).wrapping_sub(values[index - columns - 1])
        }
    }
}

pub(super) fn pack(size: UVec2, samples: &[f32]) -> String {
    let mut palette = samples.to_vec();
    palette.par_sort_unstable_by(f32::total_cmp);
    palette.dedup_by_key(|height| height.to_bits());
    // A palette pays only where heights repeat.
    if palette.len() > MAX_PALETTE.min(samples.len() / 4) {
        palette.clear();
    }
    let value_of = |height: &f32| {
        palette.binary_search_by(|known| known.total_cmp(height)).map_or(height.to_bits(), |place| place as u32)
    };
    let values: Vec<u32> = samples.par_iter().map(value_of).collect();
    let head = [0, size.x, size.y, palette.len() as u32].into_iter().chain(palette.iter().copied().map(f32::to_bits));
    let mut bytes: Vec<u8> = head.flat_map(u32::to_le_bytes).collect();
    let miss_at = |index: usize| {
        let miss = values[index].wrapping_sub(predicted(&values, index, size.x as usize)) as i32;
        // The sign goes in the lowest bit, so that the high bytes of a small miss are zero.
        ((miss << 1) ^ (miss >> 31)) as u32
    };
    let misses: Vec<u32> = (0..values.len()).map(miss_at).collect();
    for plane in 0..size_of::<u32>() {
        bytes.extend(misses.iter().map(|miss| miss.to_le_bytes()[plane]));
    }
    BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec(&bytes, COMPRESSION_LEVEL))
}

/// The columns and rows, and the samples. `None` if the text is damaged.
pub(super) fn unpack(text: &str) -> Option<(UVec2, Vec<f32>)> {
    let packed = BASE64_STANDARD.decode(text).ok()?;
    let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, MAX_BYTES).ok()?;
    let mut words = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    match words.next()? {
        0 => {
            let size = UVec2::new(words.next()?, words.next()?);
            let palette_length = words.next()? as usize;
            let palette: Vec<f32> = words.by_ref().take(palette_length).map(f32::from_bits).collect();
            let planes = &bytes[bytes.len() - words.len() * size_of::<u32>()..];
            Some((size, unpack_planes(size, &palette, planes)?))
        }
        columns => {
            let size = UVec2::new(columns, words.next()?);
            let samples = words.scan(0u32, |bits, step| {
                *bits = bits.wrapping_add(step);
                Some(f32::from_bits(*bits))
            });
            Some((size, samples.collect()))
        }
    }
}

fn unpack_planes(size: UVec2, palette: &[f32], planes: &[u8]) -> Option<Vec<f32>> {
    let count = planes.len() / size_of::<u32>();
    if size.as_u64vec2().element_product() != count as u64 {
        return None;
    }
    let mut values = Vec::with_capacity(count);
    for index in 0..count {
        let folded = u32::from_le_bytes(std::array::from_fn(|plane| planes[plane * count + index]));
        let miss = (folded >> 1) ^ (folded & 1).wrapping_neg();
        values.push(predicted(&values, index, size.x as usize).wrapping_add(miss));
    }
    let height_of =
        |value| if palette.is_empty() { Some(f32::from_bits(value)) } else { palette.get(value as usize).copied() };
    values.into_iter().map(height_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::chance;

    #[test]
    fn heights_come_back_to_the_bit_with_a_palette_or_without() {
        for (size, levels) in [([1, 1], 5.0), ([1, 9], 2.0), ([9, 1], 1e6), ([40, 23], 7.0), ([23, 40], 1e6)] {
            let size = UVec2::from(size);
            let height = |index: u32| ((chance(&[index.into()]) - 0.5) * levels).trunc() * 0.003;
            let samples: Vec<f32> = (0..size.element_product()).map(height).collect();
            let (read_size, read) = unpack(&pack(size, &samples)).unwrap();
            assert_eq!(read_size, size);
            assert!(read.into_iter().map(f32::to_bits).eq(samples.into_iter().map(f32::to_bits)));
        }
    }

    #[test]
    fn a_landscape_from_a_picture_takes_under_a_byte_for_each_sample() {
        let tone =
            |index: u32| (3e4 + 2e4 * ((index % 1000) as f32 / 170.0).sin() * (index as f32 / 2e5).cos()).round();
        let samples: Vec<f32> = (0..1_000_000).map(|index| tone(index) * 60.0 / 65_535.0).collect();
        assert!(pack(UVec2::splat(1000), &samples).len() < samples.len());
    }
}
