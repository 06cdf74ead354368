//! A table's rows, as bytes in a file or in memory.

use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use serde::{Deserialize, Serialize};

use crate::runtime::Cell;

pub trait Storage: Read + Write + Seek + Send {}

impl<T: Read + Write + Seek + Send> Storage for T {}

/// Tells Serde how to store a [`Cell`], whose public API has no serialisation.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Cell")]
enum StoredCell {
    Empty,
    Number(f64),
    Bool(bool),
    Text(String),
}

/// A cell that is not empty, after its slot.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct SlotCell(pub usize, #[serde(with = "StoredCell")] pub Cell);

/// Each row is its length in bytes, and then its cells in Postcard's format.
pub struct Spool {
    file: BufWriter<Box<dyn Storage>>,
    pub rows: u64,
}

impl Spool {
    pub fn new(file: Box<dyn Storage>) -> Self {
        Self { file: BufWriter::new(file), rows: 0 }
    }

    pub fn push(&mut self, cells: &[SlotCell]) -> io::Result<()> {
        let bytes = postcard::to_stdvec(cells).map_err(io::Error::other)?;
        self.file.write_all(&bytes.len().to_ne_bytes())?;
        self.file.write_all(&bytes)?;
        self.rows += 1;
        Ok(())
    }

    pub fn replay(&mut self, mut take: impl FnMut(&[SlotCell]) -> io::Result<()>) -> io::Result<()> {
        self.file.rewind()?;
        let mut reader = BufReader::new(self.file.get_mut());
        let outcome = (0..self.rows).try_for_each(|_| take(&read_row(&mut reader)?));
        self.file.seek(SeekFrom::End(0))?;
        outcome
    }
}

fn read_row(reader: &mut impl Read) -> io::Result<Vec<SlotCell>> {
    let mut length = [0; size_of::<usize>()];
    reader.read_exact(&mut length)?;
    let mut bytes = vec![0; usize::from_ne_bytes(length)];
    reader.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_move_to_disk_and_come_back_as_they_were() {
        let row = |index: usize| {
            let text = Cell::Text("é".repeat(index % 40));
            vec![
                SlotCell(0, Cell::Number(index as f64 / 7.0)),
                SlotCell(2, Cell::Bool(index.is_multiple_of(3))),
                SlotCell(index + 3, text),
            ]
        };
        let file = tempfile::tempfile().unwrap();
        let mut spool = Spool::new(Box::new(file.try_clone().unwrap()));
        // A replay in between must not disturb the rows that follow it.
        for rows in [0..10, 10..20_000] {
            rows.clone().for_each(|index| spool.push(&row(index)).unwrap());
            let mut expected = (0..rows.end).map(row);
            let compare = |cells: &[SlotCell]| {
                assert_eq!(Some(cells), expected.next().as_deref());
                Ok(())
            };
            spool.replay(compare).unwrap();
            assert_eq!(expected.next(), None);
        }
        assert!(file.metadata().unwrap().len() > 1 << 20);
    }
}
