//! A command as bytes. `docs/network.md` gives the format.

use super::{ControlOp, DropReason, Stamp, StampedCommand};
use crate::physics::MAX_LOAD;

const MAGIC: &[u8; 4] = b"JNCL";
const VERSION: u8 = 1;

pub const MAX_NAME_BYTES: usize = 255;

/// The magic, the version, the operation, the stamp, the value, the name and the checksum.
const MAX_PACKET_BYTES: usize = 4 + 1 + 1 + 24 + 8 + MAX_NAME_BYTES + 4;

pub fn encode(StampedCommand { stamp, actuator, order }: &StampedCommand) -> Vec<u8> {
    let (code, value) = match *order {
        ControlOp::Command(value) => (0, value),
        ControlOp::Switch(true) => (1, 0.0),
        ControlOp::Switch(false) => (2, 0.0),
        ControlOp::Fire => (3, 0.0),
    };
    let mut packet = MAGIC.to_vec();
    packet.extend([VERSION, code]);
    packet.extend([stamp.time, stamp.sender, stamp.sequence, value.to_bits()].map(u64::to_le_bytes).concat());
    packet.extend(actuator.as_bytes());
    packet.extend(crc32fast::hash(&packet).to_le_bytes());
    packet
}

pub fn decode(packet: &[u8]) -> Result<StampedCommand, DropReason> {
    match packet.strip_prefix(MAGIC) {
        None => Err(DropReason::Foreign),
        Some([version, ..]) if *version != VERSION => Err(DropReason::Version),
        Some(_) if packet.len() > MAX_PACKET_BYTES => Err(DropReason::Huge),
        Some(_) => read(packet).ok_or(DropReason::Damaged),
    }
}

fn read(packet: &[u8]) -> Option<StampedCommand> {
    let (checked, checksum) = packet.split_last_chunk()?;
    if crc32fast::hash(checked) != u32::from_le_bytes(*checksum) {
        return None;
    }
    let (&[.., code], mut rest) = checked.split_first_chunk::<6>()?;
    let mut number = || Some(u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?));
    let stamp = Stamp { time: number()?, sender: number()?, sequence: number()? };
    let value = f64::from_bits(number()?);
    let order = match code {
        0 if value.abs() <= MAX_LOAD => ControlOp::Command(value),
        1 | 2 => ControlOp::Switch(code == 1),
        3 => ControlOp::Fire,
        _ => return None,
    };
    Some(StampedCommand { stamp, actuator: str::from_utf8(rest).ok()?.into(), order })
}
