//! Describing actuators and bindings, in a script or in a file.
//!
//! The options here are only declared, for the reference and the load-time check. They go unconverted to the rig
//! validator, which reads JSON in the same way.

use super::check::{check_call, check_map};
use super::data_tree::{self, fault, tree};
use crate::actuators::read::{self, FieldError, Notation, RawNode, RawSpan, json};
use crate::lang::read::decode;
use crate::lang::source::{Source, SourceId, Span};
use crate::words::prelude::*;

const SPEED: ArgType = ArgType::of(&[Dimension::ANGULAR_SPEED, Dimension::SPEED]);
const EFFORT: ArgType = ArgType::of(&[Dimension::TORQUE, Dimension::FORCE]);

words! { actuator, binding, load_actuators }

/// Adds a load that is described as data, in place of any of that name, and gives it. Its output is the profile's
/// value, times its command, times its magnitude or speed. `fields` is a map of further options, which may include
/// those of a host's kind.
/// > (body "Puck" (ball 10cm))
/// > (actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 10N
/// >   :profile {:periodic {:period 0.5s :duty 0.25}})
#[word(Instant, with(actuator_options), check = Before(check_call), check = Maps(check_map))]
fn actuator(cx: &mut Cx, call: &Args, name: Arg, fields: Option<Arg>) -> Result<Value> {
    let fields = data_tree::fields(cx.heap, call, ("name", name), fields)?;
    let definition =
        read::actuator(&fields, Notation::Script, &cx.names()).map_err(|found| fault(found, None))?;
    let origin = cx.origin(call);
    Ok(cx.add_actuator(definition, origin))
}

fn actuator_options(word: Word) -> Word {
    word
        .option("node", ArgType::ANY, "A body, or a target or spin sink that a host added.")
        .option("kind", ArgType::ANY, "`:force`, `:impulse`, `:torque`, `:motor`, `:spin`, `:blade`, or one that a host registered.")
        .option("at", ArgType::LENGTH.in_body(), "Where it pushes, in the body's frame. By default the centre of mass.")
        .option("point", ArgType::ANY, "A named point, in place of `:at`.")
        .option("dir", ArgType::ANY.in_body(), "The direction of a force or an impulse, in the body's frame.")
        .option("axis", ArgType::ANY.in_body(), "An axis in the body's frame. By default its own joint, or else its z.")
        .option("magnitude", ArgType::ANY, "In N, in N·s for each firing, or in N·m. 1 by default.")
        .option("speed", SPEED, "Of a motor or a spin.")
        .option("max-torque", EFFORT, "Of a motor or a jammable spin. On a slider it is a force.")
        .option("gain", ArgType::ANY, "The torque for each rad/s of error. By default infinite.")
        .option("mode", ArgType::ANY, "Of a spin: `:unstoppable` (the default), `:jammable`, `:switchable`, or a list.")
        .option("ramp-up", ArgType::TIME, "How long a spin takes from rest to full speed. By default 0.")
        .option("ramp-down", ArgType::TIME, "How long it takes from full speed to rest. By default 0.")
        .option("initial-angle", ArgType::ANGLE, "A spin's angle at time 0.")
        .option("stall-time", ArgType::TIME, "How long a spin is jammed before it has stalled. By default 0.5 s.")
        .option("area", ArgType::of(&[Dimension::AREA]), "Of one face of a blade. The output scales it.")
        .option("normal", ArgType::ANY.in_body(), "The direction perpendicular to a blade's face, in the body's frame.")
        .option("profile", ArgType::ANY, "A profile, or its data. By default `:const`.")
        .option(
            "over",
            ArgType::ANY,
            "What the profile's x is: `{:angle b :turns n}`, `{:phase name}` or `{:sensor name}`. By default the \
             running time.",
        )
        .option("offset", ArgType::ANY, "The profile is read at x − offset. Over an angle, cycles or a string such as \"180deg\".")
        .option("instances", ArgType::ANY, "`[{:offset o} …]`: a copy at each offset.")
        .option("command", ArgType::RATIO, "Scales the output. By default 1.")
        .option("on", ArgType::ANY, "By default true.")
}

/// Connects one source to an actuator, or publishes the actuator's state, and gives the binding. `fields` is a map of
/// further options.
/// > (body "Puck" (ball 10cm))
/// > (actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N)
/// > (binding "Jet" :action "throttle" :as :axis)
#[word(Instant, with(binding_options))]
fn binding(cx: &mut Cx, call: &Args, actuator: Arg, fields: Option<Arg>) -> Result<Value> {
    let fields = data_tree::fields(cx.heap, call, ("actuator", actuator), fields)?;
    let definition =
        read::binding(&fields, Notation::Script, &cx.names()).map_err(|found| fault(found, None))?;
    let origin = cx.origin(call);
    Ok(cx.add_binding(definition, origin))
}

fn binding_options(word: Word) -> Word {
    word.option("name", ArgType::ANY, "What `unbind` calls it.")
        .option(
            "action",
            ArgType::ANY,
            "An input action, as `:hold` (the default), `:press`, `:toggle` or `:axis`.",
        )
        .option(
            "interactable",
            ArgType::ANY,
            "A name given to `interact`, as `:toggle` (the default), `:press`, `:on` or `:off`.",
        )
        .option("zone", ArgType::ANY, "A zone's name, as `:inside`: it is active while a body is there.")
        .option(
            "event",
            ArgType::ANY,
            "An event's type, as `:press` (the default), `:on`, `:off`, `:toggle` or `:set`.",
        )
        .option("as", ArgType::ANY, "How it responds to its source.")
        .option("component", ArgType::ANY, "Which part of an action it reads: `:x` (the default) or `:y`.")
        .option("match", ArgType::ANY, "A map with which the event must agree.")
        .option("actor", ArgType::ANY, "Whose use, presence or event counts: a name, or `\"tag:player\"`.")
        .option("value", ArgType::RATIO, "The command while it is active. By default 1.")
        .option("rest", ArgType::RATIO, "The command while it is idle. By default 0.")
        .option(
            "animate",
            ArgType::ANY,
            "`{:entity e :param p :from f :scale s}`, `{:entity e :trigger t :on event}`, or a list of them.",
        )
}

/// Adds the actuators and bindings of a rig, and gives the actuators. A rig is the path of a JSON file, or the same
/// as data: a list of actuators, or a map of `:actuators` and `:bindings`. Every mistake in it is reported at once,
/// and then nothing is added.
/// > (body "Puck" (ball 10cm))
/// > (count (load-actuators
/// >   [{:name "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N}])) ;=> 1
#[word(Instant)]
fn load_actuators(cx: &mut Cx, call: &Args, rig: Arg) -> Result<Value> {
    let rig = match rig.value {
        Value::Str(_) => cx.read_file(call, rig, |cx, name, bytes| {
            let (file, tree) = parse(name, bytes, cx.heap)?;
            let rig = tree
                .map_err(|mistake| vec![mistake])
                .and_then(|tree| read::rig(&tree, Notation::Json, &cx.names()));
            rig.map_err(|found| fault(found, Some((&file, call.site.span()))))
        })?,
        other => {
            let tree = tree(cx.heap, other, RawSpan::Argument(rig.slot()), 0)?;
            read::rig(&tree, Notation::Script, &cx.names()).map_err(|found| fault(found, None))?
        }
    };
    let origin = cx.origin(call);
    let made: Vec<Value> =
        rig.actuators.into_iter().map(|actuator| cx.add_actuator(actuator, origin)).collect();
    for binding in rig.bindings {
        cx.add_binding(binding, origin);
    }
    Ok(cx.heap.vector(&made))
}

/// A file's text, or as much of it as can be shown, and its data.
fn parse(name: &str, bytes: &[u8], heap: &Heap) -> Result<(Arc<Source>, Result<RawNode, FieldError>)> {
    let source = |text: &str| Arc::new(Source::new(SourceId::DATA, name, text));
    match decode(bytes) {
        Ok(text) => {
            heap.meter.charge(text.len())?;
            heap.reserve(json::memory_to_parse(&text))?;
            let file = source(&text);
            let tree = json::parse(&file, json::Purpose::Rig);
            Ok((file, tree))
        }
        Err(error) => {
            let file = source(&error.readable);
            let (start, end) = (error.offset as u32, file.text.ceil_char_boundary(error.offset + 1) as u32);
            let place = RawSpan::File(Span { source: file.id, start, end });
            Ok((file, Err(FieldError::new(place, error.message, "save the rig as JSON, in UTF-8"))))
        }
    }
}
