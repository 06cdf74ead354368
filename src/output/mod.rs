//! What a run leaves behind, and the files that are made from it.
//!
//! There are two recordings, each sampled after every step. A `Table` holds the run's data, and becomes CSV, JSON,
//! plots and CSS. A `film` holds how the run looks, and becomes the viewer's page or glTF.

#[cfg(all(feature = "export", not(target_arch = "wasm32")))]
mod column_kinds;
#[cfg(feature = "cli")]
mod css;
#[cfg(feature = "cli")]
mod destination;
#[cfg(feature = "export")]
pub mod film;
#[cfg(feature = "export")]
mod gltf;
// On wasm32, Plotters takes no font and measures text in a page.
#[cfg(all(feature = "export", not(target_arch = "wasm32")))]
#[cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "only the command line draws heat maps, and charts as text")
)]
pub mod plot;
#[cfg(feature = "export")]
mod polyline;
mod rows;
mod sampler;
mod spool;
mod table;

#[cfg(feature = "export")]
pub use gltf::Gltf;
pub use table::{Column, Table};
#[cfg(feature = "cli")]
pub use {
    column_kinds::TableError, css::css, destination::Destination, rows::Csv, rows::Json, rows::RowSink,
};
