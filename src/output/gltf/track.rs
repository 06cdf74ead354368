//! The keys of a node's position, rotation and scale.

use glam::{DQuat, DVec3};
use gltf_json::animation::{Interpolation, Property};
use gltf_json::scene::UnitQuaternion;
use gltf_json::{Index, Node};

use super::document::{GltfBuilder, Keys};
use crate::output::polyline::Polyline;

/// In metres along each axis, and as a factor of scale.
const TOLERANCE: f64 = 1e-4;
/// A jump takes this share of the time since the sample before it.
const JUMP: f64 = 0.05;

pub struct Keyframes<const N: usize> {
    line: Polyline<N>,
    /// Whether it has ever changed, other than by a jump.
    has_glided: bool,
}

impl<const N: usize> Keyframes<N> {
    pub fn new(tolerance: f64) -> Self {
        Self { line: Polyline::new(tolerance), has_glided: false }
    }

    fn last(&self) -> Option<[f64; N]> {
        self.line.keys().last().map(|(_, value)| *value)
    }

    pub fn push(&mut self, time: f64, value: [f64; N], is_jump: bool) {
        match self.line.keys().last() {
            _ if !value.iter().all(|part| (*part as f32).is_finite()) => return,
            Some(&(then, last)) if is_jump && last != value => {
                self.line.push(time - JUMP * (time - then), last);
                self.line.pin();
                self.line.push(time, value);
                return self.line.pin();
            }
            Some((_, last)) => self.has_glided |= *last != value,
            None => {}
        }
        self.line.push(time, value);
    }

    pub fn first(&self) -> Option<[f32; N]> {
        self.line.keys().first().map(|(_, value)| value.map(|part| part as f32))
    }

    fn animate(&self, document: &mut GltfBuilder, node: Index<Node>, property: Property) {
        if let Some((interpolation, keys)) = self.animation() {
            document.animate(node, property, interpolation, keys);
        }
    }

    /// `None` if it stays as it began.
    pub fn animation(&self) -> Option<(Interpolation, Keys<N>)> {
        let keys = self.line.keys();
        let tolerance = self.line.tolerance;
        if keys.iter().all(|(_, value)| (0..N).all(|i| (value[i] - keys[0].1[i]).abs() <= tolerance)) {
            return None;
        }
        let mut keys: Vec<_> =
            keys.iter().map(|(time, value)| (*time as f32, value.map(|part| part as f32))).collect();
        if !self.has_glided {
            keys.dedup_by_key(|(_, value)| *value);
        }
        // Times must rise, even where they are too close for an `f32`. The later value holds.
        keys.dedup_by(|later, earlier| (later.0 <= earlier.0).then(|| earlier.1 = later.1).is_some());
        let interpolation = if self.has_glided { Interpolation::Linear } else { Interpolation::Step };
        Some((interpolation, keys))
    }
}

pub struct NodeAnimation {
    position: Keyframes<3>,
    rotation: Keyframes<4>,
    scale: Keyframes<3>,
}

impl NodeAnimation {
    /// Each part of its quaternion keeps within `turn_tolerance`.
    pub fn new(turn_tolerance: f64) -> Self {
        Self {
            position: Keyframes::new(TOLERANCE),
            rotation: Keyframes::new(turn_tolerance),
            scale: Keyframes::new(TOLERANCE),
        }
    }

    pub fn place(&mut self, time: f64, position: DVec3, rotation: DQuat, is_jump: bool) {
        let rotation = rotation.normalize();
        // Both signs mean the same, and the nearer one turns the short way in every player.
        let is_far = self.rotation.last().is_some_and(|last| DQuat::from_array(last).dot(rotation) < 0.0);
        self.position.push(time, position.into(), is_jump);
        self.rotation.push(time, if is_far { -rotation } else { rotation }.into(), is_jump);
    }

    /// Until it is first shown it has no size, which is glTF's only way to hide a node.
    pub fn show(&mut self, time: f64, scale: DVec3) {
        if self.scale.last().is_none() && time > 0.0 {
            self.scale.push(0.0, [0.0; 3], false);
            // So that the jump is as short as any other, however late the birth.
            self.scale.push((time - 1e-3).max(time / 2.0), [0.0; 3], false);
        }
        self.scale.push(time, scale.into(), self.scale.last() == Some([0.0; 3]));
    }

    pub fn hide(&mut self, time: f64) {
        match self.scale.last() {
            Some(_) => self.scale.push(time, [0.0; 3], true),
            None => self.show(time, DVec3::ZERO),
        }
    }

    pub fn keys(&self) -> usize {
        self.position.line.keys().len() + self.rotation.line.keys().len() + self.scale.line.keys().len()
    }

    /// Adds `node`, as it is at time 0, and its animation.
    pub fn write(&self, document: &mut GltfBuilder, node: Node) -> Index<Node> {
        let node = document.node(Node {
            translation: self.position.first().filter(|position| *position != [0.0; 3]),
            rotation: self.rotation.first().filter(|turn| *turn != [0.0, 0.0, 0.0, 1.0]).map(UnitQuaternion),
            scale: self.scale.first().filter(|scale| *scale != [1.0; 3]),
            ..node
        });
        self.position.animate(document, node, Property::Translation);
        self.rotation.animate(document, node, Property::Rotation);
        self.scale.animate(document, node, Property::Scale);
        node
    }
}
