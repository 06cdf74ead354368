//! Input actions, their keys, and things that can be used.

use crate::scene::inputs::{InputChange, Keys, use_event};
use crate::words::prelude::*;
use crate::words::time::events::send;

/// The keys that are not written as the character that they type.
const NAMED_KEYS: &[&str] = &[
    "space",
    "enter",
    "tab",
    "escape",
    "backspace",
    "delete",
    "insert",
    "home",
    "end",
    "pageup",
    "pagedown",
    "left",
    "right",
    "up",
    "down",
    "shift",
    "control",
    "alt",
];

words! { input, pressed, just_pressed, set_input, controls, interact }

/// The value of an input action: a number, or `[x y]`. It is 0 if it was never set.
/// > (set-input "throttle" 0.25)
/// > (input "throttle") ;=> 0.25
#[word(Sensor, has_effects)]
fn input(cx: &mut Cx, name: Arg) -> Result<Value> {
    let input = cx.scene.inputs_mut().get(input_name(cx.heap, name)?);
    Ok(if input.is_pair { cx.heap.vector(&input.parts.map(Value::Num)) } else { input.parts[0].into() })
}

/// Whether an input action is above a half; for a pair, whether its length is. A press that came and went since the
/// last step holds for this one.
/// > (set-input "jump" 1)
/// > (pressed "jump") ;=> true
#[word(Sensor, has_effects)]
fn pressed(cx: &mut Cx, name: Arg) -> Result<bool> {
    Ok(cx.scene.inputs_mut().get(input_name(cx.heap, name)?).is_pressed_in(cx.scene.clock().step))
}

/// Whether an input action has been pressed since the last step. It holds for the whole of one step, however long the
/// key stays down. A press by `set-input` counts in the next step, so that every program sees it once.
/// > (set-input "jump" 1)
/// > (for [_ (range 2)] (wait) (just-pressed "jump")) ;=> [true false]
#[word(Sensor, has_effects)]
fn just_pressed(cx: &mut Cx, name: Arg) -> Result<bool> {
    Ok(cx.scene.inputs_mut().get(input_name(cx.heap, name)?).is_just_pressed_in(cx.scene.clock().step))
}

/// Sets an input action to a number or `[x y]`. `true` is 1 and `false` is 0.
/// > (set-input "stick" [0 -1])
/// > (input "stick") ;=> [0 -1]
#[word(Instant)]
fn set_input(cx: &mut Cx, name: Arg, value: Arg) -> Result<()> {
    let name = input_name(cx.heap, name)?;
    let step = cx.scene.clock().step;
    cx.scene.inputs_mut().set(name, change(cx.heap, value)?, step);
    if !cx.scene.bindings().is_empty() {
        let name = name.to_owned();
        cx.follow_input(&name);
    }
    cx.heap.reserve(cx.scene.inputs().bytes())
}

/// Says which keys set which input actions in a viewer. One key is a button, and a pair is an axis from -1 to 1.
/// Without `map`, gives the controls so far.
/// > (controls {"throttle" ["s" "w"] "jump" "space"})
/// > (get (controls) "jump") ;=> "space"
#[word(Instant)]
fn controls(cx: &mut Cx, map: Option<Arg>) -> Result<Value> {
    match map {
        Some(map) => set_controls(cx, map),
        None => controls_so_far(cx),
    }
}

/// Uses something, such as a lever: sends the event `:use`, with `:name` and `:actor`. Any name will do.
/// > (spawn (after 1s (interact "Lever")))
/// > (:name (wait-for :use)) ;=> "Lever"
#[word(Instant)]
fn interact(
    cx: &mut Cx,
    call: &Args,
    name: Arg,
    /// The body that uses it; by default the target, if there is one.
    #[option]
    actor: Option<BodyId>,
) -> Result<()> {
    input_name(cx.heap, name)?;
    let actor = actor.or(cx.here.target).map_or(Value::Nil, |actor| cx.body_handle(actor));
    cx.heap.meter.charge(50)?;
    let (kind, map) = use_event(cx.heap, name.value, actor);
    send(cx, call, kind, map);
    Ok(())
}

fn input_name<'h>(heap: &'h Heap, arg: Arg) -> Result<&'h str> {
    let hint = "a name is a string, such as \"jump\"";
    match heap.text(arg.value) {
        Some("") => Err(arg.error(format!("{} takes a name, but this is empty", arg.taker())).hint(hint)),
        Some(name) => heap.meter.charge(name.len() / 8).map(|()| name),
        None => Err(arg.mismatch("a name").hint(hint)),
    }
}

/// The items of a sequence of exactly two.
fn two_items(heap: &Heap, value: Value) -> Option<[Value; 2]> {
    (heap.length(value)? == 2).then_some([heap.nth(value, 0)?, heap.nth(value, 1)?])
}

fn change(heap: &Heap, arg: Arg) -> Result<InputChange> {
    match (arg.value, two_items(heap, arg.value)) {
        (Value::Bool(is_on), _) => Ok(InputChange::Number(f64::from(is_on))),
        (_, Some([x, y])) => {
            Ok(InputChange::Pair([Some(arg.part(x).finite()?), Some(arg.part(y).finite()?)]))
        }
        (value, _) if value.number().is_some() => arg.finite().map(InputChange::Number),
        _ => Err(arg.mismatch("a number or `[x y]`")),
    }
}

fn key(heap: &Heap, arg: Arg) -> Result<String> {
    let Value::Str(written) = arg.value else {
        return Err(arg
            .mismatch("a key or a pair of keys for each input")
            .hint("write \"space\", or [\"s\" \"w\"]"));
    };
    let key = heap.str(written).to_lowercase();
    let is_character =
        key.chars().count() == 1 && !key.starts_with(|c: char| c.is_whitespace() || c.is_control());
    if is_character || NAMED_KEYS.contains(&key.as_str()) {
        return Ok(key);
    }
    let within = || {
        let is_like = |name: &&str| key.len() > 2 && (key.ends_with(*name) || name.starts_with(&key));
        NAMED_KEYS.iter().copied().find(is_like)
    };
    let hint = match nearest(&key, NAMED_KEYS.iter().copied()).or_else(within) {
        Some(near) => format!("did you mean {near:?}?"),
        None => format!("a key is one character, or one of {}", NAMED_KEYS.join(", ")),
    };
    Err(arg.error(format!("there is no key named {}", heap.brief(arg.value))).hint(hint))
}

fn set_controls(cx: &mut Cx, map: Arg) -> Result<Value> {
    let entries = cx.heap.entries(map.value).ok_or_else(|| map.mismatch("a map from inputs to keys"))?;
    let (owner, mut controls) = (cx.owner(), Vec::new());
    for (input, keys) in entries {
        cx.heap.meter.charge(50)?;
        let input = input_name(cx.heap, map.part(input))?;
        let keys = match two_items(cx.heap, keys) {
            Some([less, more]) => Keys::Axis([key(cx.heap, map.part(less))?, key(cx.heap, map.part(more))?]),
            None => Keys::Button(key(cx.heap, map.part(keys))?),
        };
        if let Keys::Axis([less, more]) = &keys
            && less == more
        {
            let message = format!("the axis {input:?} has the key {less:?} at both ends");
            return Err(map.error(message).hint("give the key for -1, and then the key for 1"));
        }
        controls.push((input.to_owned(), (keys, owner)));
    }
    cx.scene.form_effects_mut().note_making();
    cx.scene.inputs_mut().controls.extend(controls);
    cx.heap.reserve(cx.scene.inputs().bytes())?;
    Ok(Value::Nil)
}

fn controls_so_far(cx: &mut Cx) -> Result<Value> {
    cx.heap.meter.charge(50 * cx.scene.inputs().controls.len())?;
    let mut entries = Vec::new();
    for (input, (keys, _)) in &cx.scene.inputs().controls {
        let keys = match keys {
            Keys::Button(key) => cx.heap.string(key),
            Keys::Axis(ends) => {
                let ends = ends.each_ref().map(|key| cx.heap.string(key));
                cx.heap.vector(&ends)
            }
        };
        entries.extend([cx.heap.string(input), keys]);
    }
    cx.heap.map(&entries)
}
