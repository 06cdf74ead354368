//! Colours for things that have been given none.

use glam::DVec3;

/// Calm on a light ground and on a dark one. Neighbours differ in hue.
const COLORS: [u32; 8] = [0xe0a84f, 0x5b8fd6, 0xe07b67, 0x56ad94, 0x9b83cf, 0x8fb562, 0xd482a8, 0x58aec7];

/// That of the thing with this id.
pub fn color(id: u64) -> DVec3 {
    let [_, red, green, blue] = COLORS[id as usize % COLORS.len()].to_be_bytes();
    DVec3::new(red.into(), green.into(), blue.into()) / 255.0
}
