//! Robots and machines from files. The readers of URDF and MJCF both give one plain description, a [`Model`], in
//! which every part has its place in its file. This layer knows nothing of scripts or of a running world, and gets
//! its files only through [`Files`].
//!
//! The tree of XML notes each element and attribute that a reader asks for. Whatever is left at the end is named in
//! a warning, so a reader needs no list of what it does not know.

mod description;
mod mass;
mod mjcf;
mod names;
mod paths;
mod problem;
#[cfg(test)]
mod tests;
mod urdf;
mod xml;

use std::sync::Arc;

pub use description::*;
pub use problem::{Place, Problem, Source};

use crate::physics::Mesh;

/// Enough for the deepest nesting that is allowed, in a build that is not optimised.
const STACK: usize = 4 << 20;

/// How a reader gets the files that a model names. An error is a whole message.
pub trait Files {
    /// The path to read for one that the file `from` has written.
    fn resolve(&mut self, from: &str, written: &str) -> String;

    /// The path to read for one inside a ROS package, if the user has said where that package is.
    fn in_package(&mut self, package: &str, path: &str) -> Option<String>;

    fn read(&mut self, path: &str) -> Result<Arc<[u8]>, String>;

    fn exists(&mut self, path: &str) -> bool;

    /// All the triangles of a mesh file.
    fn mesh(&mut self, path: &str) -> Result<Arc<Mesh>, String>;

    /// The brightness of an image, in rows from its top.
    fn height_map(&mut self, path: &str) -> Result<Vec<Vec<f64>>, String>;
}

/// Reads the URDF or MJCF file at `path`, whose contents are `bytes`.
pub fn read(path: &str, bytes: &[u8], files: &mut dyn Files) -> Result<Model, Problem> {
    stacker::maybe_grow(STACK, 2 * STACK, || {
        let mut allowance = xml::Allowance::default();
        let root = xml::parse(path, bytes, 0, &mut allowance)?;
        let finder = paths::Finder::new(path, files);
        match root.tag() {
            "robot" => urdf::read(&root, finder),
            "mujoco" => mjcf::read(root, finder, &mut allowance),
            tag => {
                let hint = match tag {
                    "sdf" | "gazebo" => "this is SDF: convert it to URDF or MJCF",
                    "mujocoinclude" => "this is a part of a model: name the file that includes it",
                    _ => "URDF starts with `<robot>`, and MJCF with `<mujoco>`",
                };
                Err(root.place.problem(format!("{} does not start a URDF or MJCF model", root.label()), hint))
            }
        }
    })
}
