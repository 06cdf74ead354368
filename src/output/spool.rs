//! A table's rows, as bytes in a file or in memory.

use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use crate::runtime::Cell;

const END_OF_ROW: u8 = 0;
const NUMBER: u8 = 1;
const FALSE: u8 = 2;
const TRUE: u8 = 3;
const TEXT: u8 = 4;

pub trait Storage: Read + Write + Seek + Send {}

impl<T: Read + Write + Seek + Send> Storage for T {}

/// Each cell is a tag, its slot, and any number or text.
pub struct Spool {
    file: BufWriter<Box<dyn Storage>>,
    rows: u64,
}

impl Spool {
    pub fn new(file: Box<dyn Storage>) -> Self {
        Self { file: BufWriter::new(file), rows: 0 }
    }

    pub fn len(&self) -> u64 {
        self.rows
    }

    pub fn push(&mut self, cells: &[(usize, Cell)]) -> io::Result<()> {
        for (slot, cell) in cells {
            let tag = match cell {
                Cell::Empty => continue,
                Cell::Number(_) => NUMBER,
                Cell::Bool(false) => FALSE,
                Cell::Bool(true) => TRUE,
                Cell::Text(_) => TEXT,
            };
            self.file.write_all(&[tag])?;
            self.file.write_all(&slot.to_ne_bytes())?;
            match cell {
                Cell::Number(number) => self.file.write_all(&number.to_ne_bytes())?,
                Cell::Text(text) => {
                    self.file.write_all(&text.len().to_ne_bytes())?;
                    self.file.write_all(text.as_bytes())?;
                }
                Cell::Empty | Cell::Bool(_) => {}
            }
        }
        self.rows += 1;
        self.file.write_all(&[END_OF_ROW])
    }

    pub fn replay(&mut self, mut take: impl FnMut(&[(usize, Cell)]) -> io::Result<()>) -> io::Result<()> {
        self.file.rewind()?;
        let (mut reader, mut cells) = (BufReader::new(self.file.get_mut()), Vec::new());
        let outcome = (0..self.rows).try_for_each(|_| {
            read_row(&mut reader, &mut cells)?;
            take(&cells)
        });
        self.file.seek(SeekFrom::End(0))?;
        outcome
    }
}

fn read_row(reader: &mut impl Read, cells: &mut Vec<(usize, Cell)>) -> io::Result<()> {
    cells.clear();
    while let [tag] = read_array(reader)?
        && tag != END_OF_ROW
    {
        let slot = usize::from_ne_bytes(read_array(reader)?);
        let cell = match tag {
            NUMBER => Cell::Number(f64::from_ne_bytes(read_array(reader)?)),
            TEXT => {
                let length = usize::from_ne_bytes(read_array(reader)?);
                Cell::Text(io::read_to_string(reader.take(length as u64))?)
            }
            truth => Cell::Bool(truth == TRUE),
        };
        cells.push((slot, cell));
    }
    Ok(())
}

fn read_array<const LENGTH: usize>(reader: &mut impl Read) -> io::Result<[u8; LENGTH]> {
    let mut bytes = [0; LENGTH];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_move_to_disk_and_come_back_as_they_were() {
        let row = |index: usize| {
            let text = Cell::Text("é".repeat(index % 40));
            vec![
                (0, Cell::Number(index as f64 / 7.0)),
                (2, Cell::Bool(index.is_multiple_of(3))),
                (index + 3, text),
            ]
        };
        let file = tempfile::tempfile().unwrap();
        let mut spool = Spool::new(Box::new(file.try_clone().unwrap()));
        // A replay in between must not disturb the rows that follow it.
        for rows in [0..10, 10..20_000] {
            rows.clone().for_each(|index| spool.push(&row(index)).unwrap());
            let mut expected = (0..rows.end).map(row);
            let compare = |cells: &[(usize, Cell)]| {
                assert_eq!(Some(cells), expected.next().as_deref());
                Ok(())
            };
            spool.replay(compare).unwrap();
            assert_eq!(expected.next(), None);
        }
        assert!(file.metadata().unwrap().len() > 1 << 20);
    }
}
