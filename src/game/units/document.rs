//! A glTF file's numbers and pictures, read so that a damaged file gives an error and never a panic.

use std::path::Path;

use base64::prelude::*;
use gltf::json::accessor::ComponentType;
use gltf::json::root::Get;
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index, Root, Texture};

use crate::files::{Context, Error, Result, decode_picture, ensure, read_bytes};

const MAX_TEXTURE_SIDE: u32 = 2048;
/// Required extensions that do no harm here.
const UNDERSTOOD: [&str; 3] = ["KHR_texture_transform", "KHR_mesh_quantization", "KHR_materials_unlit"];

pub(super) struct Document<'a> {
    pub root: Root,
    buffers: Vec<Vec<u8>>,
    folder: &'a Path,
}

pub(super) fn valid<T>(checked: Checked<T>) -> Result<T> {
    match checked {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(Error::new("it has a value that glTF 2.0 does not define")),
    }
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &[u8], folder: &'a Path) -> Result<Self> {
        let chunk = |at: usize| {
            let length = u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize;
            bytes.get(at + 8..at + 8 + length)
        };
        let json =
            if bytes.starts_with(b"glTF") { chunk(12).ok_or(Error::new("the file is cut short"))? } else { bytes };
        let root = Root::from_slice(json).within("not a glTF 2.0 model")?;
        if let Some(extension) = root.extensions_required.iter().find(|name| !UNDERSTOOD.contains(&name.as_str())) {
            return Err(Error::new(format!(
                "it needs the extension {extension}; export it without compression or extensions"
            )));
        }
        let mut document = Self { root, buffers: Vec::new(), folder };
        let load = |buffer: &gltf::json::Buffer| match &buffer.uri {
            Some(uri) => document.fetch(uri),
            None => chunk(20 + json.len()).map(<[u8]>::to_vec).ok_or(Error::new("the file is cut short")),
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
        let view = accessor
            .buffer_view
            .filter(|_| accessor.sparse.is_none())
            .ok_or(Error::new("sparse accessors are not supported"))?;
        let kind = valid(accessor.component_type)?.0;
        let components = valid(accessor.type_)?.multiplicity();
        let stride = self.get(view)?.byte_stride.map_or(kind.size() * components, |stride| stride.0).max(1);
        let bytes =
            self.view(view)?.get(accessor.byte_offset.map_or(0, |offset| offset.0) as usize..).unwrap_or_default();
        let last_start = accessor.count.0.saturating_sub(1).saturating_mul(stride as u64);
        ensure!(
            last_start.saturating_add((kind.size() * components) as u64) <= bytes.len() as u64,
            "an accessor runs past its data"
        );
        let number = |at: &[u8]| {
            let (value, full) = match kind {
                ComponentType::I8 => (f32::from(at[0] as i8), 127.0),
                ComponentType::U8 => (f32::from(at[0]), 255.0),
                ComponentType::I16 => (f32::from(i16::from_le_bytes([at[0], at[1]])), 32_767.0),
                ComponentType::U16 => (f32::from(u16::from_le_bytes([at[0], at[1]])), 65_535.0),
                ComponentType::U32 => (u32::from_le_bytes([at[0], at[1], at[2], at[3]]) as f32, 1.0),
                ComponentType::F32 => (f32::from_le_bytes([at[0], at[1], at[2], at[3]]), 1.0),
            };
            if accessor.normalized { value / full } else { value }
        };
        let element = |i: usize| {
            std::array::from_fn(|c| if c < components { number(&bytes[i * stride + c * kind.size()..]) } else { 1.0 })
        };
        let elements: Vec<[f32; N]> = (0..accessor.count.0 as usize).map(element).collect();
        ensure!(elements.as_flattened().iter().all(|number| number.is_finite()), "it has a number that is not finite");
        Ok(elements)
    }

    pub fn texture(&self, index: Index<Texture>) -> Result<image::RgbaImage> {
        let image = self.get(self.get(index)?.source)?;
        let bytes = match (&image.uri, image.buffer_view) {
            (Some(uri), _) => self.fetch(uri)?,
            (None, view) => self.view(view.ok_or(Error::new("a texture has no picture"))?)?.to_vec(),
        };
        let picture = image::DynamicImage::from(decode_picture(&bytes, |_, _| Ok(())).within("a texture")?);
        let too_large = picture.width().max(picture.height()) > MAX_TEXTURE_SIDE;
        Ok(if too_large { picture.thumbnail(MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE) } else { picture }.into_rgba8())
    }

    fn view(&self, index: Index<gltf::json::buffer::View>) -> Result<&[u8]> {
        let view = self.get(index)?;
        let from_start = self
            .buffers
            .get(view.buffer.value())
            .and_then(|bytes| bytes.get(view.byte_offset.map_or(0, |offset| offset.0) as usize..));
        from_start
            .and_then(|bytes| bytes.get(..view.byte_length.0 as usize))
            .ok_or(Error::new("a buffer view runs past its data"))
    }

    /// Embedded data, or a neighbouring file.
    fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        match uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
            Some((_, data)) => BASE64_STANDARD.decode(data).within("embedded data"),
            None => read_bytes(
                &self.folder.join(percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/")),
                1024,
            ),
        }
    }
}
