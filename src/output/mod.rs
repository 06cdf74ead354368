//! What a run leaves behind: a table of its records, and the files that are made from it.

mod csv;
mod destination;
pub mod film;
mod json;
mod sampler;
mod spool;
mod table;

pub use csv::Csv;
pub use destination::Destination;
pub use json::Json;
pub use table::{Column, RowSink, Table};
