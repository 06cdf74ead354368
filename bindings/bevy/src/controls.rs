//! Sets the inputs that scripts have put on the keyboard with `controls`.

use bevy::input::keyboard::Key;
use bevy::prelude::*;
use jounce::MotionRuntime;

use crate::{Jounce, JounceScene};

/// Runs in every frame, since a key may go down and up between two fixed steps.
pub(crate) fn read_keys(
    keys: Option<Res<ButtonInput<Key>>>,
    mut jounce: ResMut<Jounce>,
    mut scenes: Query<&mut JounceScene>,
) {
    let has_changed =
        |keys: &Res<ButtonInput<Key>>| keys.get_just_pressed().len() + keys.get_just_released().len() > 0;
    let Some(keys) = keys.filter(has_changed) else { return };
    feed(jounce.runtime(), &keys);
    for mut scene in &mut scenes {
        feed(scene.runtime(), &keys);
    }
}

/// An input is set only when its keys change, so the game may set it too.
fn feed(runtime: &mut MotionRuntime, keys: &ButtonInput<Key>) {
    let mut changes = Vec::new();
    for (input, names) in runtime.controls() {
        if keys.get_just_pressed().chain(keys.get_just_released()).any(|key| sign(&names, key) != 0.0) {
            // The first value keeps a tap that has already been released.
            let with_taps = value(&names, keys.get_pressed().chain(keys.get_just_pressed()));
            changes.extend(
                [with_taps, value(&names, keys.get_pressed())].map(|value| (input.to_owned(), value)),
            );
        }
    }
    for (input, value) in changes {
        if let Err(error) = runtime.set_input(&input, value) {
            error!(target: "jounce", "{error}");
        }
    }
}

fn value<'a>(names: &[&str], down: impl Iterator<Item = &'a Key>) -> f64 {
    let signs = down.map(|key| sign(names, key));
    let (low, high) = signs.fold((0.0, 0.0), |(low, high), sign| (sign.min(low), sign.max(high)));
    low + high
}

/// What a key gives to a button or an axis, which is 0 if it is none of its keys.
fn sign(names: &[&str], key: &Key) -> f64 {
    let is = |wanted: &str| name(key).is_some_and(|name| name.to_lowercase() == wanted.to_lowercase());
    match names {
        [.., positive] if is(positive) => 1.0,
        [negative, _] if is(negative) => -1.0,
        _ => 0.0,
    }
}

fn name(key: &Key) -> Option<&str> {
    Some(match key {
        Key::Character(text) => text,
        Key::Space => "space",
        Key::Enter => "enter",
        Key::Tab => "tab",
        Key::Escape => "escape",
        Key::Backspace => "backspace",
        Key::Delete => "delete",
        Key::Insert => "insert",
        Key::Home => "home",
        Key::End => "end",
        Key::PageUp => "pageup",
        Key::PageDown => "pagedown",
        Key::ArrowLeft => "left",
        Key::ArrowRight => "right",
        Key::ArrowUp => "up",
        Key::ArrowDown => "down",
        Key::Shift => "shift",
        Key::Control => "control",
        Key::Alt => "alt",
        _ => return None,
    })
}
