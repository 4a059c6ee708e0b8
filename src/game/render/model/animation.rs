//! Animation clips, and their values between keys.

use bevy::prelude::*;
use gltf::json;
use gltf::json::animation::{Interpolation, Property};
use gltf::json::validation::Checked;

use super::document::{Document, valid};
use crate::files::{Error, Result, ensure};

const SHORTEST_CLIP_SECONDS: f32 = 1e-3;

/// What a clip can change about a node.
#[derive(Clone)]
pub(super) struct NodePose {
    pub transform: Transform,
    /// The weights of its mesh's morph targets.
    pub weights: Vec<f32>,
}

struct Track {
    node: usize,
    property: Property,
    /// Which morph target, if it is a weight.
    target: usize,
    interpolation: Interpolation,
    times: Vec<f32>,
    /// A spline has three for each key: its tangent in, its value and its tangent out.
    values: Vec<Vec4>,
}

impl Track {
    fn at(&self, time: f32) -> Vec4 {
        let next = self.times.partition_point(|&key| key <= time);
        let last = next.saturating_sub(1);
        let next = next.min(self.times.len() - 1);
        let seconds = self.times[next] - self.times[last];
        let share = if seconds > 0.0 { (time - self.times[last]) / seconds } else { 0.0 };
        match self.interpolation {
            Interpolation::Step => self.values[last],
            Interpolation::Linear if self.property == Property::Rotation => {
                rotation_of(self.values[last]).slerp(rotation_of(self.values[next]), share).into()
            }
            Interpolation::Linear => self.values[last].lerp(self.values[next], share),
            Interpolation::CubicSpline => {
                let from = self.values[3 * last + 1];
                let to = self.values[3 * next + 1];
                let leaving = from + self.values[3 * last + 2] * seconds / 3.0;
                let arriving = to - self.values[3 * next] * seconds / 3.0;
                CubicSegment::new_bezier([from, leaving, arriving, to]).position(share)
            }
        }
    }
}

fn rotation_of(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

pub(super) struct Clip {
    pub name: String,
    pub seconds: f32,
    start: f32,
    tracks: Vec<Track>,
}

impl Clip {
    pub fn read(document: &Document, animation: &json::Animation) -> Result<Self> {
        let mut tracks = Vec::new();
        for channel in &animation.channels {
            let Checked::Valid(property) = channel.target.path else { continue };
            document.get(channel.target.node)?;
            let sampler = animation.samplers.get(channel.sampler.value());
            let sampler = sampler.ok_or(Error::new("a clip lacks one of its samplers"))?;
            let interpolation = valid(sampler.interpolation)?;
            let times = document.read::<1>(sampler.input)?.into_flattened();
            let values = document.read::<4>(sampler.output)?;
            let needed = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
            ensure!((1..=values.len()).contains(&needed), "a clip has fewer values than keys");
            // The weights of all the morph targets are interleaved in one channel.
            let targets = if property == Property::MorphTargetWeights { values.len() / needed } else { 1 };
            tracks.extend((0..targets).map(|target| Track {
                node: channel.target.node.value(),
                property,
                target,
                interpolation,
                times: times.clone(),
                values: values[target..].iter().step_by(targets).map(|&value| value.into()).collect(),
            }));
        }
        let times = || tracks.iter().flat_map(|track| track.times.iter().copied());
        let start = times().reduce(f32::min).unwrap_or(0.0);
        let seconds = (times().fold(0.0, f32::max) - start).max(SHORTEST_CLIP_SECONDS);
        Ok(Self { name: animation.name.clone().unwrap_or_default(), start, seconds, tracks })
    }

    /// Moves the nodes to where they are at a share of its length.
    pub fn apply(&self, phase: f32, nodes: &mut [NodePose]) {
        for track in &self.tracks {
            let value = track.at(self.start + phase * self.seconds);
            let NodePose { transform, weights } = &mut nodes[track.node];
            match track.property {
                Property::Translation => transform.translation = value.xyz(),
                Property::Rotation => transform.rotation = rotation_of(value),
                Property::Scale => transform.scale = value.xyz(),
                Property::MorphTargetWeights => _ = weights.get_mut(track.target).map(|weight| *weight = value.x),
            }
        }
    }
}
