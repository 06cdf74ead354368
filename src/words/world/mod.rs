//! The words that make, push and sense things in the physical world.
//!
//! Bodies, characters, loads, zones and queries work in any world, a host's too, through the trait `World`. A word that needs
//! Jounce's own world says `own_world` in its declaration, and then uses `cx.world.own`. Beside a host's world that
//! one is empty, so it may be searched freely, but a host's `BodyId` must never index it.

pub mod attribution;
pub mod bodies;
pub mod body_data;
pub mod body_options;
pub mod cameras;
pub mod characters;
pub mod couplings;
pub mod emitters;
pub mod flow_sensors;
pub mod flows;
pub mod fracture;
pub mod frames;
pub mod joints;
pub mod loads;
pub mod media;
pub mod meshes;
pub mod models;
pub mod poses;
pub mod queries;
pub mod ragdolls;
pub mod reach;
mod reload;
pub mod sensors;
pub mod set_joint;
pub mod settings;
pub mod shafts;
pub mod shapes;
pub mod soft_bodies;
