//! Input actions, their keys, and things that can be used.

use super::prelude::*;
use crate::lang::diagnostic::nearest;
use crate::scene::Emitted;
use crate::scene::inputs::{InputChange, Keys, use_event};
use crate::schedule::Event;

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

pub(super) fn declare(words: &mut Chapter) {
    words.world(
        sensor("input")
            .param("name", ArgType::ANY)
            .doc("The value of an input action: a number, or `[x y]`. It is 0 if it was never set.")
            .example("(set-input \"throttle\" 0.25)\n(input \"throttle\")\n;=> 0.25"),
        |cx, args| {
            let input = cx.scene.inputs.get(name(cx.heap, args.at(0))?);
            Ok(match input.is_pair {
                true => cx.heap.vector(&input.parts.map(Value::Num)),
                false => input.parts[0].into(),
            })
        },
    );
    words.world(
        sensor("pressed")
            .param("name", ArgType::ANY)
            .gives(ReturnRule::Truth)
            .doc(
                "Whether an input action is above a half; for a pair, whether its length is. A press that came \
                 and went since the last step holds for this one.",
            )
            .example("(set-input \"jump\" 1)\n(pressed \"jump\")\n;=> true"),
        |cx, args| {
            let input = cx.scene.inputs.get(name(cx.heap, args.at(0))?);
            Ok(Value::Bool(input.is_pressed_in(cx.scene.schedule.clock.step)))
        },
    );
    words.world(
        instant("set-input")
            .param("name", ArgType::ANY)
            .param("value", ArgType::ANY)
            .doc("Sets an input action to a number or `[x y]`. `true` is 1 and `false` is 0.")
            .example("(set-input \"stick\" [0 -1])\n(input \"stick\")\n;=> [0 -1]"),
        |cx, args| {
            let name = name(cx.heap, args.at(0))?;
            cx.scene.inputs.set(name, change(cx.heap, args.at(1))?);
            if !cx.scene.bindings.is_empty() {
                let name = name.to_owned();
                cx.follow_input(&name);
            }
            cx.heap.reserve(cx.scene.inputs.bytes())?;
            Ok(Value::Nil)
        },
    );
    words.world(
        instant("controls")
            .optional("map", ArgType::ANY)
            .doc(
                "Says which keys set which input actions in a viewer. One key is a button, and a pair is an axis \
                 from -1 to 1. Without `map`, gives the controls so far.",
            )
            .example("(controls {\"throttle\" [\"s\" \"w\"] \"jump\" \"space\"})\n(get (controls) \"jump\")\n;=> \"space\""),
        |cx, args| match args.optional(0) {
            Some(map) => set_controls(cx, map),
            None => controls(cx),
        },
    );
    words.world(
        instant("interact")
            .param("name", ArgType::ANY)
            .option("actor", ArgType::ANY, "The body that uses it; by default the target, if there is one.")
            .doc("Uses something, such as a lever: sends the event `:use`, with `:name` and `:actor`. Any name will do.")
            .example("(spawn (after 1s (interact \"Lever\")))\n(:name (wait-for :use))\n;=> \"Lever\""),
        interact,
    );
}

fn name<'h>(heap: &'h Heap, arg: Arg) -> Result<&'h str> {
    let hint = "a name is a string, such as \"jump\"";
    match heap.text(arg.value) {
        Some("") => Err(arg.error(format!("{} takes a name, but this is empty", arg.taker())).hint(hint)),
        Some(name) => heap.meter.charge(name.len() / 8).map(|()| name),
        None => Err(arg.mismatch("a name").hint(hint)),
    }
}

/// The items of a sequence of exactly two.
fn pair(heap: &Heap, value: Value) -> Option<[Value; 2]> {
    (heap.length(value)? == 2).then_some([heap.nth(value, 0)?, heap.nth(value, 1)?])
}

fn change(heap: &Heap, arg: Arg) -> Result<InputChange> {
    match (arg.value, pair(heap, arg.value)) {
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
        NAMED_KEYS
            .iter()
            .copied()
            .find(|name| key.len() > 2 && (key.ends_with(name) || name.starts_with(&key)))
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
        let input = name(cx.heap, map.part(input))?;
        let keys = match pair(cx.heap, keys) {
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
    cx.scene.form_effects.note_making();
    cx.scene.inputs.controls.extend(controls);
    cx.heap.reserve(cx.scene.inputs.bytes())?;
    Ok(Value::Nil)
}

fn controls(cx: &mut Cx) -> Result<Value> {
    cx.heap.meter.charge(50 * cx.scene.inputs.controls.len())?;
    let mut entries = Vec::new();
    for (input, (keys, _)) in &cx.scene.inputs.controls {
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

fn interact(cx: &mut Cx, args: &Args) -> Result<Value> {
    name(cx.heap, args.at(0))?;
    let actor = args.read("actor", |actor| cx.body(Some(actor)))?.or(cx.here.target);
    let actor = actor.map_or(Value::Nil, |actor| cx.body_handle(actor));
    cx.heap.meter.charge(50)?;
    let (kind, map) = use_event(cx.heap, args.at(0).value, actor);
    cx.scene.schedule.events.queue.push_back(Event::Map(kind, map));
    cx.scene.outbox.emitted.push(Emitted { kind, map, time: cx.here.time, span: args.site.span() });
    Ok(Value::Nil)
}
