//! The plugin in apps with no window. It is one binary, since linking Bevy takes longer than most tests.

#[cfg(feature = "rapier")]
mod characters;
#[cfg(feature = "rapier")]
mod examples;
#[cfg(feature = "rapier")]
mod memory;
mod messages;
#[cfg(feature = "rapier")]
mod physics;
mod reloading;
mod scenes;
mod support;
mod transforms;
