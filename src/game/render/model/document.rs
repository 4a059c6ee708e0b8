//! A glTF file's numbers and pictures, read so that a damaged file gives an error and never a panic.

use std::path::Path;

use base64::prelude::*;
use gltf::json::accessor::ComponentType;
use gltf::json::accessor::sparse::Sparse;
use gltf::json::buffer::View;
use gltf::json::root::Get;
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Image, Index, Root};

use crate::files::{Context, Error, Result, decode_picture, ensure, read_bytes};

const MAX_TEXTURE_SIDE: u32 = 2048;
/// An accessor with no data of its own may claim this many elements.
const MAX_ZEROS: u64 = 4_000_000;

pub(super) struct Document<'a> {
    pub root: Root,
    buffers: Vec<Vec<u8>>,
    folder: &'a Path,
}

/// How an accessor's elements are stored.
#[derive(Clone, Copy)]
struct Layout {
    kind: ComponentType,
    components: usize,
    is_normalized: bool,
}

impl Layout {
    fn element<const N: usize>(self, bytes: &[u8]) -> [f32; N] {
        std::array::from_fn(|c| if c < self.components { self.number(&bytes[c * self.kind.size()..]) } else { 1.0 })
    }

    fn number(self, at: &[u8]) -> f32 {
        let (value, full) = match self.kind {
            ComponentType::I8 => (f32::from(at[0] as i8), 127.0),
            ComponentType::U8 => (f32::from(at[0]), 255.0),
            ComponentType::I16 => (f32::from(i16::from_le_bytes([at[0], at[1]])), 32_767.0),
            ComponentType::U16 => (f32::from(u16::from_le_bytes([at[0], at[1]])), 65_535.0),
            ComponentType::U32 => (u32::from_le_bytes([at[0], at[1], at[2], at[3]]) as f32, 1.0),
            ComponentType::F32 => (f32::from_le_bytes([at[0], at[1], at[2], at[3]]), 1.0),
        };
        if self.is_normalized { (value / full).max(-1.0) } else { value }
    }
}

pub(super) fn valid<T>(checked: Checked<T>) -> Result<T> {
    match checked {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(Error::new("it has a value that glTF 2.0 does not define")),
    }
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &[u8], folder: &'a Path) -> Result<Self> {
        let (json, binary) = split(bytes)?;
        let root = super::schema::parse(json)?;
        let mut document = Self { root, buffers: Vec::new(), folder };
        let load = |buffer: &gltf::json::Buffer| match &buffer.uri {
            Some(uri) => fetch(uri, folder),
            None => binary.map(<[u8]>::to_vec).ok_or(Error::new("the file is cut short")),
        };
        document.buffers = document.root.buffers.iter().map(load).collect::<Result<_>>()?;
        Ok(document)
    }

    pub fn get<T>(&self, index: Index<T>) -> Result<&T>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or(Error::new("it refers to a part that it does not have"))
    }

    /// An accessor's elements as floats, each cut or padded with ones to `N` components.
    pub fn read<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f32; N]>> {
        let accessor = self.get(index)?;
        let layout = Layout {
            kind: valid(accessor.component_type)?.0,
            components: valid(accessor.type_)?.multiplicity(),
            is_normalized: accessor.normalized,
        };
        let mut elements = match accessor.buffer_view {
            Some(view) => self.elements(view, accessor.byte_offset.unwrap_or_default().0, accessor.count.0, layout)?,
            None => {
                ensure!(accessor.count.0 <= MAX_ZEROS, "an accessor runs past its data");
                vec![std::array::from_fn(|c| f32::from(c >= layout.components)); accessor.count.0 as usize]
            }
        };
        if let Some(Sparse { count, indices, values, .. }) = &accessor.sparse {
            let of_index = Layout { kind: valid(indices.component_type)?.0, components: 1, is_normalized: false };
            let places = self.elements(indices.buffer_view, indices.byte_offset.0, count.0, of_index)?;
            let values = self.elements(values.buffer_view, values.byte_offset.0, count.0, layout)?;
            for ([place], value) in places.into_iter().zip(values) {
                *elements.get_mut(place as usize).ok_or(Error::new("a sparse accessor runs past its end"))? = value;
            }
        }
        ensure!(elements.as_flattened().iter().all(|number| number.is_finite()), "it has a number that is not finite");
        Ok(elements)
    }

    fn elements<const N: usize>(
        &self,
        view: Index<View>,
        offset: u64,
        count: u64,
        layout: Layout,
    ) -> Result<Vec<[f32; N]>> {
        let size = layout.kind.size() * layout.components;
        let stride = self.get(view)?.byte_stride.map_or(size, |stride| stride.0).max(1);
        let bytes = self.view(view)?.get(offset as usize..).unwrap_or_default();
        let end = count.saturating_sub(1).saturating_mul(stride as u64).saturating_add(size as u64);
        ensure!(end <= bytes.len() as u64, "an accessor runs past its data");
        Ok((0..count as usize).map(|index| layout.element(&bytes[index * stride..])).collect())
    }

    pub fn picture(&self, index: Index<Image>) -> Result<image::RgbaImage> {
        let image = self.get(index)?;
        let bytes = match (&image.uri, image.buffer_view) {
            (Some(uri), _) => fetch(uri, self.folder)?,
            (None, view) => self.view(view.ok_or(Error::new("a texture has no picture"))?)?.to_vec(),
        };
        let picture = image::DynamicImage::from(decode_picture(&bytes, |_, _| Ok(())).within("a texture")?);
        let too_large = picture.width().max(picture.height()) > MAX_TEXTURE_SIDE;
        Ok(if too_large { picture.thumbnail(MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE) } else { picture }.into_rgba8())
    }

    fn view(&self, index: Index<View>) -> Result<&[u8]> {
        let view = self.get(index)?;
        let from_start = self
            .buffers
            .get(view.buffer.value())
            .and_then(|bytes| bytes.get(view.byte_offset.map_or(0, |offset| offset.0) as usize..));
        from_start
            .and_then(|bytes| bytes.get(..view.byte_length.0 as usize))
            .ok_or(Error::new("a buffer view runs past its data"))
    }
}

/// A file's JSON, and its binary chunk if it has one.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let chunk = |at: usize| {
        let length = u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize;
        bytes.get(at + 8..at + 8 + length)
    };
    let json = if bytes.starts_with(b"glTF") { chunk(12).ok_or(Error::new("the file is cut short"))? } else { bytes };
    Ok((json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json), chunk(20 + json.len())))
}

/// Embedded data, or a neighbouring file.
pub(super) fn fetch(uri: &str, folder: &Path) -> Result<Vec<u8>> {
    match uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
        Some((_, data)) => BASE64_STANDARD.decode(data).within("embedded data"),
        None => read_bytes(&folder.join(path_in(uri)), 1024),
    }
}

/// The relative path that a URI stands for.
pub(super) fn path_in(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/")
}
