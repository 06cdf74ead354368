//! What holds for a whole scene: its settings and its parameters.

use crate::lang::tree::{Expr, ExprKind};
use crate::physics::ScenePlane;
use crate::scene::form_effects::SceneSetup;
use crate::schedule::{Clock, MAX_RATE, MAX_SEED};
use crate::words::prelude::*;

const MAX_SUBSTEPS: u64 = 256;

words! { scene, param }

#[derive(Options)]
struct SceneOptions<'a> {
    /// `[0 -9.81 0]` by default.
    #[arg(ACCELERATION, in_world, finite_vec3)]
    gravity: Option<Located<'a, DVec3>>,
    /// `:xy`, `:xz` or `:yz`. Everything then moves only along those two axes, and turns only about the third.
    #[arg(arg.choice(heap, &ScenePlane::NAMES))]
    plane: Option<Located<'a, ScenePlane>>,
    /// Steps in a second: a whole number up to 100,000, set only at time 0. 120 by default.
    #[arg(FREQUENCY, whole_between(arg, 1, MAX_RATE.into()))]
    rate: Option<Located<'a, u64>>,
    /// The least number of inner steps in a step. Each island takes as many as it needs, so this is seldom of use.
    #[arg(whole_between(arg, 1, MAX_SUBSTEPS))]
    substeps: Option<Located<'a, u64>>,
    /// A whole number, which `random` and `noise` follow. 0 by default.
    #[arg(whole_between(arg, 0, MAX_SEED))]
    seed: Option<u64>,
    /// How long the run lasts, and how long a test may take.
    #[arg(TIME, non_negative)]
    r#for: Option<f64>,
}

fn whole_between(arg: Arg, least: u64, most: u64) -> Result<u64> {
    match arg.finite()? {
        number if number.fract() == 0.0 && (least as f64..=most as f64).contains(&number) => {
            Ok(number as u64)
        }
        number => {
            Err(arg.out_of_range(&format!("a whole number from {least} to {most}"), format_number(number)))
        }
    }
}

/// Sets up the scene. A later call overrides an earlier one, and the command line overrides both.
/// > (scene :gravity [0 -1.62 0] :rate 240hz :for 10s)
#[word(Instant)]
fn scene(cx: &mut Cx, options: SceneOptions) -> Result<()> {
    let (rate, substeps) =
        (options.rate.map(|rate| *rate as u32), options.substeps.map(|count| *count as u32));
    let (gravity, seed, length) = (options.gravity.map(|gravity| *gravity), options.seed, options.r#for);
    let plane = options.plane.map(|plane| *plane);
    // All is checked before anything is changed.
    let clock = cx.scene.clock();
    let new_rate = rate.filter(|rate| *rate != clock.rate() && cx.scene.overrides().rate.is_none());
    if let (Some(Located { arg, .. }), Some(_), 1..) = (options.rate, new_rate, clock.now) {
        let hint = "set it at the top of the file, or after `:reset`";
        return Err(arg.error("the rate can be set only at time 0").hint(hint));
    }
    let of_world = options.gravity.map(|given| given.arg).or(options.substeps.map(|given| given.arg));
    if let Some(arg) = of_world.or(options.plane.map(|given| given.arg)) {
        if !cx.world.is_own() {
            let message = format!("{} cannot be set in a host's own world", arg.taker());
            return Err(arg.error(message).hint("set it in the host"));
        }
        let world = &mut *cx.world.own;
        let gravity_set = gravity.map_or(Ok(()), |gravity| world.set_gravity(gravity));
        let all_set = gravity_set.and_then(|()| substeps.map_or(Ok(()), |count| world.set_substeps(count)));
        all_set.map_err(|_| arg.error("this is too large for the physics").hint("check its units"))?;
        world.set_plane(plane.or(world.plane()));
    }
    if let Some(rate) = new_rate {
        cx.scene.schedule_mut().clock = Clock::new(rate);
    }
    cx.scene.form_effects_mut().note_making();
    if let Some(form) = cx.scene.form_effects_mut().of_starting() {
        form.setup = form.setup.then(SceneSetup { gravity, plane, substeps, seed, length });
    }
    let settings = cx.scene.settings_mut();
    settings.rate = rate.or(settings.rate);
    settings.seed = seed.or(settings.seed);
    settings.length = length.or(settings.length);
    Ok(())
}

#[word("param*", Instant, hidden, gives = Like(1), check = After(check_range),
       usage("(param name default :range [lo hi]? :doc text?)"))]
fn param(
    cx: &mut Cx,
    name: Arg,
    default: Arg,
    #[option] range: Option<Arg>,
    #[option] _doc: Option<String>,
) -> Result<Value> {
    let (name, arg, default) = (name.text(cx.heap)?, default, default.value);
    let value = cx.scene.variables().params.get(name).copied().unwrap_or(default);
    check_param_type(cx.heap, name, default, value).map_err(|fault| arg.blame(fault))?;
    cx.scene.variables_mut().param_ranges.remove(name);
    let Some(range) = range else { return Ok(value) };
    let bound = |index| cx.heap.nth(range.value, index).and_then(|bound| bound.number());
    let (Some(2), Some(low), Some(high)) = (cx.heap.length(range.value), bound(0), bound(1)) else {
        return Err(range.mismatch("`[lo hi]`"));
    };
    cx.scene.variables_mut().param_ranges.insert(name.to_owned(), [low, high]);
    check_param_range(cx.heap, name, [low, high], value).map_err(|fault| range.blame(fault))?;
    Ok(value)
}

/// A parameter whose `old` value is of a simple type keeps that type.
pub fn check_param_type(heap: &Heap, name: &str, old: Value, new: Value) -> Result<()> {
    let is_simple =
        matches!(old, Value::Num(_) | Value::Vec3(_) | Value::Bool(_) | Value::Str(_) | Value::Keyword(_));
    if is_simple && std::mem::discriminant(&old) != std::mem::discriminant(&new) {
        let message = format!("`{name}` is {}, but has been set to {}", heap.noun(old), heap.noun(new));
        return Err(Fault::new(message).hint(format!("give it a value like `{}`", heap.brief(old))));
    }
    Ok(())
}

pub fn check_param_range(heap: &Heap, name: &str, [low, high]: [f64; 2], value: Value) -> Result<()> {
    if value.number().is_none_or(|number| !(low..=high).contains(&number)) {
        let (value, low, high) = (heap.brief(value), format_number(low), format_number(high));
        return Err(Fault::new(format!("`{name}` is {value}, which is outside its range"))
            .hint(format!("give it a value from {low} to {high}, or widen the range")));
    }
    Ok(())
}

/// The default and both ends of the range must have one dimension.
fn check_range(walk: &mut Walk, taker: Taker, call: &WordCall, facts: &[Fact]) {
    let range = call.options.iter().find(|(index, _)| taker.word.options[*index].name == "range");
    if let ([_, default], [_, fact]) = (&call.positional[..], facts)
        && let Some((_, Expr { kind: ExprKind::Vector(ends), .. })) = range
    {
        let ends = ends.iter().map(|end| (end, walk.known(end)));
        let quantities: Vec<_> = std::iter::once((default, *fact)).chain(ends).collect();
        walk.check_agreement(taker, quantities.into_iter());
    }
}
