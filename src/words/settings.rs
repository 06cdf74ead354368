//! What holds for a whole scene: its settings and its parameters.

use super::prelude::*;
use crate::lang::heap::format_number;
use crate::scene::form_effects::SceneSetup;
use crate::schedule::{Clock, LARGEST_SEED, MAX_RATE};

const MAX_SUBSTEPS: u64 = 256;

pub(super) fn declare(words: &mut Chapter) {
    words.world(
        instant("scene")
            .option("gravity", ArgType::ACCELERATION.in_world(), "`[0 -9.81 0]` by default.")
            .option("rate", ArgType::FREQUENCY, "Steps in a second: a whole number up to 100,000, set only at time 0. 120 by default.")
            .option("substeps", ArgType::ANY, "The least number of inner steps in a step. Each island takes as many as it needs, so this is seldom of use.")
            .option("seed", ArgType::ANY, "A whole number, which `random` and `noise` follow. 0 by default.")
            .option("for", ArgType::TIME, "How long the run lasts, and how long a test may take.")
            .doc("Sets up the scene. A later call overrides an earlier one, and the command line overrides both.")
            .example("(scene :gravity [0 -1.62 0] :rate 240hz :for 10s)"),
        scene,
    );
    words.world(
        instant("param*")
            .param("name", ArgType::ANY)
            .param("default", ArgType::ANY)
            .option("range", ArgType::ANY, "")
            .option("doc", ArgType::ANY, "")
            .usage("(param name default :range [lo hi]? :doc text?)")
            .gives(ReturnRule::Like(1))
            .hidden(),
        param,
    );
}

fn whole(arg: Arg, least: u64, most: u64) -> Result<u64> {
    match arg.finite()? {
        number if number.fract() == 0.0 && (least as f64..=most as f64).contains(&number) => {
            Ok(number as u64)
        }
        number => {
            Err(arg.out_of_range(&format!("a whole number from {least} to {most}"), format_number(number)))
        }
    }
}

fn scene(cx: &mut Cx, args: &Args) -> Result<Value> {
    // All is checked before anything is changed.
    let rate = args.read("rate", |rate| whole(rate, 1, MAX_RATE.into()))?.map(|rate| rate as u32);
    let substeps = args.read("substeps", |substeps| whole(substeps, 1, MAX_SUBSTEPS))?;
    let seed = args.read("seed", |seed| whole(seed, 0, LARGEST_SEED))?;
    let (gravity, length) = (args.read("gravity", Arg::finite_vec3)?, args.read("for", Arg::non_negative)?);
    let clock = cx.scene.schedule.clock;
    let new_rate = rate.filter(|rate| *rate != clock.rate() && cx.scene.overrides.rate.is_none());
    if let (Some(arg), Some(_), 1..) = (args.option("rate"), new_rate, clock.now) {
        return Err(arg
            .error("the rate can be set only at time 0")
            .hint("set it at the top of the file, or after `:reset`"));
    }
    if let Some(arg) = args.option("gravity").or(args.option("substeps")) {
        let world = cx.world.rapier_mut().ok_or_else(|| {
            arg.error(format!("{} cannot be set in a host's own world", arg.taker()))
                .hint("set it in the host")
        })?;
        let gravity_set = gravity.map_or(Ok(()), |gravity| world.set_gravity(gravity));
        let all_set =
            gravity_set.and_then(|()| substeps.map_or(Ok(()), |count| world.set_substeps(count as u32)));
        all_set.map_err(|_| arg.error("this is too large for the physics").hint("check its units"))?;
    }
    if let Some(rate) = new_rate {
        cx.scene.schedule.clock = Clock::new(rate);
    }
    cx.scene.form_effects.note_making();
    if let Some(form) = cx.scene.form_effects.of_starting() {
        form.setup = form.setup.then(SceneSetup {
            gravity,
            substeps: substeps.map(|count| count as u32),
            seed,
            length,
        });
    }
    let settings = &mut cx.scene.settings;
    settings.rate = rate.or(settings.rate);
    settings.seed = seed.or(settings.seed);
    settings.length = length.or(settings.length);
    Ok(Value::Nil)
}

fn param(cx: &mut Cx, args: &Args) -> Result<Value> {
    let (name, default) = (args.at(0).text(cx.heap)?, args.at(1).value);
    args.read("doc", |doc| doc.text(cx.heap))?;
    let value = cx.scene.params.get(name).copied().unwrap_or(default);
    let is_simple = matches!(
        default,
        Value::Num(_) | Value::Vec3(_) | Value::Bool(_) | Value::Str(_) | Value::Keyword(_)
    );
    if is_simple && std::mem::discriminant(&default) != std::mem::discriminant(&value) {
        let message =
            format!("`{name}` is {}, but has been set to {}", cx.heap.noun(default), cx.heap.noun(value));
        return Err(args
            .at(1)
            .error(message)
            .hint(format!("give it a value like `{}`", cx.heap.brief(default))));
    }
    cx.scene.param_ranges.remove(name);
    let Some(range) = args.option("range") else { return Ok(value) };
    let bound = |index| cx.heap.nth(range.value, index).and_then(|bound| bound.number());
    let (Some(2), Some(low), Some(high)) = (cx.heap.length(range.value), bound(0), bound(1)) else {
        return Err(range.mismatch("`[lo hi]`"));
    };
    cx.scene.param_ranges.insert(name.to_owned(), [low, high]);
    if value.number().is_none_or(|number| !(low..=high).contains(&number)) {
        let (value, low, high) = (cx.heap.brief(value), format_number(low), format_number(high));
        return Err(range
            .error(format!("`{name}` is {value}, which is outside its range"))
            .hint(format!("give it a value from {low} to {high}, or widen the range")));
    }
    Ok(value)
}
