//! The frame of saved bytes, which tells a damaged or foreign file before anything in it is read.

use crate::runtime::Error;

const MAGIC: &[u8; 8] = b"JOUNCE\x1a\n";
const FORMAT: u32 = 1;

/// The parts, in the order written. Each has its length before it, and a CRC-32 of all that follows them.
pub struct Parts<'a> {
    pub portable: &'a [u8],
    pub take: &'a [u8],
    pub image: &'a [u8],
}

pub fn refusal(cause: impl std::fmt::Display, hint: &str) -> Error {
    Error::new(format!("these saved bytes {cause}"), hint)
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    refusal(format!("are damaged: {cause}"), "restore another copy")
}

impl<'a> Parts<'a> {
    pub fn seal(&self) -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &FORMAT.to_le_bytes()].concat();
        for part in [self.portable, self.take, self.image] {
            bytes.extend((part.len() as u64).to_le_bytes());
            bytes.extend(part);
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let cut_short = || damaged(format!("they end after {} bytes, before their contents do", bytes.len()));
        let rest = match bytes.strip_prefix(MAGIC) {
            Some(rest) => rest,
            None if MAGIC.starts_with(bytes) => return Err(cut_short()),
            None => return Err(refusal("are not Jounce's", "give the bytes that `save` made, unchanged")),
        };
        let (format, mut rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
        match u32::from_le_bytes(*format) {
            FORMAT => {}
            0 => return Err(damaged("there is no format 0")),
            newer => {
                let cause = format!("are of format {newer}, and this release reads up to format {FORMAT}");
                return Err(refusal(cause, "restore them with a newer release of Jounce"));
            }
        }
        let mut part = || {
            let (length, after) = rest.split_first_chunk()?;
            let part;
            (part, rest) = after.split_at_checked(usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
            Some(part)
        };
        let (Some(portable), Some(take), Some(image)) = (part(), part(), part()) else {
            return Err(cut_short());
        };
        let (checksum, extra) = rest.split_first_chunk().ok_or_else(cut_short)?;
        if u32::from_le_bytes(*checksum) != crc32fast::hash(&bytes[..bytes.len() - rest.len()]) {
            return Err(damaged("their checksum does not match"));
        }
        if !extra.is_empty() {
            return Err(damaged("more bytes follow their end"));
        }
        Ok(Self { portable, take, image })
    }
}
