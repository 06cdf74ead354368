//! What a run leaves behind: a table of its records, and the files that are made from it.

mod column_kinds;
mod css;
mod csv;
mod destination;
pub mod film;
mod gltf;
mod json;
pub mod plot;
mod polyline;
mod sampler;
mod spool;
mod table;

pub use column_kinds::Unfit;
pub use css::css;
pub use csv::Csv;
pub use destination::Destination;
pub use gltf::Gltf;
pub use json::Json;
pub use table::{Cell, Column, RowSink, Table};
