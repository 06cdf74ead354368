//! Delimited text as people and spreadsheets save it, for data files and tables of inputs alike.

pub mod cells;
pub mod rows;

/// In order of preference, where several split a text equally well.
pub const DELIMITERS: [u8; 4] = [b'\t', b';', b',', b'|'];

/// Whether bytes start as `.xlsx` and `.ods` do, which are zip archives, or as `.xls` does.
pub fn is_workbook(bytes: &[u8]) -> bool {
    [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"].iter().any(|start| bytes.starts_with(*start))
}
