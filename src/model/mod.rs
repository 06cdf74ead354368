//! Robots and machines from files. The readers of URDF and MJCF both give one plain description, a [`Model`], in
//! which every part has its place in its file. This layer knows nothing of scripts or of a running world, and gets
//! its files only through [`Files`].

mod description;
mod problem;

use std::sync::Arc;

pub use description::*;
pub use problem::{Place, Problem, Source};

use crate::physics::Mesh;

/// How a reader gets the files that a model names. An error is a whole message.
pub trait Files {
    /// The path to read for one that the file `from` has written.
    fn resolve(&mut self, from: &str, written: &str) -> String;

    fn read(&mut self, path: &str) -> Result<Arc<[u8]>, String>;

    fn exists(&mut self, path: &str) -> bool;

    /// All the triangles of a mesh file.
    fn mesh(&mut self, path: &str) -> Result<Arc<Mesh>, String>;
}

/// Reads the URDF or MJCF file at `path`, whose contents are `bytes`. `packages` has the folders of ROS packages.
pub fn read(
    path: &str,
    _bytes: &[u8],
    _packages: &[(String, String)],
    _files: &mut dyn Files,
) -> Result<Model, Problem> {
    let place = Place { source: Arc::new(Source { path: path.into(), text: String::new() }), range: 0..0 };
    Err(Problem { message: "this is not a model".into(), hint: String::new(), place })
}
