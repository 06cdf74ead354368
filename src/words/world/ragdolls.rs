//! The options of `chain` and `ragdoll`.
//!
//! Both are built of bodies and joints by `stdlib/figures.jnc`. The hidden words here check all the options before
//! any part is made, and give them back as a map with the defaults filled in.

use super::bodies;
use super::body_options::color;
use super::joints::half_angle;
use crate::physics::MAX_DISTANCE;
use crate::words::prelude::*;

/// A longer chain has shorter and lighter links, which need more inner steps.
const MAX_LINKS: usize = 200;
const RAGDOLL_PARTS: usize = 11;
const ENDS: &[(&str, usize)] = &[("from", 0), ("to", 1)];

words! { chain, ragdoll }

#[derive(Options)]
struct PartOptions<'a> {
    /// The total.
    #[arg(MASS, positive)]
    mass: Option<f64>,
    /// Of each part's velocity and angular velocity.
    #[arg(FREQUENCY, non_negative, or = 0.1)]
    damping: f64,
    /// Of every part.
    velocity: Option<WorldVelocity<'a>>,
    /// Of every part.
    #[arg(RATIO, non_negative, or = 0.5)]
    friction: f64,
    /// Of every part.
    #[arg(or = "default".into())]
    layer: Label,
    /// Of every part, beside the name.
    #[arg(or = Vec::new())]
    tags: Labels,
    /// Of every part.
    color: Option<Color>,
}

#[derive(Options)]
struct ChainOptions<'a> {
    parts: PartOptions<'a>,
    /// One end.
    from: Option<WorldPoint<'a>>,
    /// The other.
    to: Option<WorldPoint<'a>>,
    /// How many.
    #[arg(RATIO, between(arg, 1.0, MAX_LINKS as f64).and_then(|_| arg.count()), or = 10)]
    links: usize,
    /// Of all its links.
    #[arg(LENGTH, positive)]
    length: Option<Located<'a, f64>>,
    /// Of a link.
    #[arg(LENGTH, positive)]
    radius: Option<Located<'a, f64>>,
    /// The most that a link turns from the last.
    #[arg(ANGLE, half_angle(arg))]
    bend: Option<f64>,
    /// The ends that are fixed.
    #[arg(one_or_many(heap, arg, |arg| arg.choice(heap, ENDS)), or = vec![0])]
    pin: Vec<usize>,
}

#[word("chain*", Instant, hidden, own_world, usage("(chain name? :from p :to p options…)"))]
fn chain(cx: &mut Cx, call: &Args, name: NewName, options: ChainOptions) -> Result<Value> {
    let ChainOptions { parts, from, to, links, length, radius, bend, pin } = options;
    let mut end = |end: Option<Arg>, name| {
        end.try_map(|end| place(cx, end))?.ok_or_else(|| {
            Fault::new(format!("`chain` needs a `:{name}`"))
                .hint("give both its ends, as in `:from [0 2 0] :to [1 2 0]`")
        })
    };
    let (from, to) = (end(from, "from")?, end(to, "to")?);
    let link = chain_length(length, from.distance(to), links)? / links as f64;
    if let Some(Located { arg, .. }) = radius.filter(|radius| radius.value > link / 2.0) {
        let hint = "give a smaller `:radius`, or fewer `:links`";
        return Err(arg.error("these links are thicker than they are long").hint(hint));
    }
    let name = choose_name(cx, call, name, "1", links)?;
    let mut plan = parts.plan(cx, &name, 1.0, DVec3::splat(0.6))?;
    plan.extend([
        ("from", from.into()),
        ("to", to.into()),
        ("links", (links as f64).into()),
        ("link", link.into()),
        ("radius", radius.map_or(link / 5.0, |radius| *radius).into()),
        ("bend", bend.map_or(Value::Nil, Value::from)),
        ("pin-from", pin.contains(&0).into()),
        ("pin-to", pin.contains(&1).into()),
    ]);
    Ok(cx.heap.record(&plan))
}

fn chain_length(given: Option<Located<f64>>, span: f64, links: usize) -> Result<f64> {
    match (given.map_or(span, |given| *given), given) {
        (length, Some(Located { arg, .. })) if length < span * (1.0 - 1e-6) => Err(arg
            .error("this chain is too short to reach from `:from` to `:to`")
            .hint(format!("they are {} m apart", show_number(span)))),
        (length, Some(Located { arg, .. })) if links == 1 && length > span * (1.0 + 1e-6) => {
            Err(arg.error("a chain of one link cannot sag").hint("give it more `:links`"))
        }
        (length, _) if length >= 1e-3 * links as f64 => Ok(length),
        _ => Err(Fault::new("the links of this chain would be shorter than 1 mm")
            .hint("move its ends apart, or give it a `:length` or fewer `:links`")),
    }
}

#[word("ragdoll*", Instant, hidden, own_world, usage("(ragdoll name? options…)"))]
fn ragdoll(
    cx: &mut Cx,
    call: &Args,
    name: NewName,
    parts: PartOptions,
    /// Where its feet are.
    #[option(LENGTH, in_world, place(cx, arg), or = DVec3::ZERO)]
    at: DVec3,
    /// About its feet.
    #[option(or = DQuat::IDENTITY)]
    rotation: DQuat,
    /// From its feet to the top of its head.
    #[option(LENGTH, between(arg, 0.1, 100.0), or = 1.8)]
    height: f64,
) -> Result<Value> {
    let name = choose_name(cx, call, name, "pelvis", RAGDOLL_PARTS)?;
    let mut plan = parts.plan(cx, &name, 70.0, DVec3::new(0.87, 0.68, 0.45))?;
    plan.extend([("at", at.into()), ("rotation", cx.heap.rotation(rotation)), ("height", height.into())]);
    Ok(cx.heap.record(&plan))
}

/// Also checks that there is room for its `parts`, the first of which has a name that ends in `first`.
fn choose_name(cx: &Cx, call: &Args, given: NewName, first: &str, parts: usize) -> Result<String> {
    let is_free = |name: &str| cx.world.find(&format!("{name}-{first}")).is_none();
    let mut names = (1u64..).map(|number| format!("{}-{number}", call.word.shown_name()));
    let name = given.text.or_else(|| names.find(|name| is_free(name))).unwrap_or_default();
    let limits = &cx.heap.meter.limits;
    if is_free(&name) && bodies::population(cx) + parts > limits.bodies {
        return Err(limits.passed(Limit::Bodies));
    }
    Ok(name)
}

impl PartOptions<'_> {
    /// `mass` and `color` are the defaults.
    fn plan(self, cx: &mut Cx, name: &str, mass: f64, color: DVec3) -> Result<Vec<(&'static str, Value)>> {
        let unturned = Basis::Turned(DQuat::IDENTITY);
        let velocity =
            self.velocity.try_map(|velocity| frames::vector(cx, velocity, unturned, Frame::World))?;
        let heap = &mut *cx.heap;
        let tags = self.tags.iter().map(String::as_str).chain([name]);
        let tags: Vec<Value> = tags.map(|tag| heap.string(tag)).collect();
        Ok(vec![
            ("name", heap.string(name)),
            ("tags", heap.vector(&tags)),
            ("layer", heap.string(&self.layer)),
            ("color", self.color.unwrap_or(color).into()),
            ("mass", self.mass.unwrap_or(mass).into()),
            ("damping", self.damping.into()),
            ("friction", self.friction.into()),
            ("velocity", velocity.unwrap_or_default().into()),
        ])
    }
}

fn place(cx: &mut Cx, arg: Arg) -> Result<DVec3> {
    let place = frames::place(cx, arg, None, Frame::World)?;
    match place.abs().max_element() {
        distance if distance <= MAX_DISTANCE => Ok(place),
        distance => Err(arg
            .out_of_range(&format!("a place within {MAX_DISTANCE} m of the origin"), show_number(distance))),
    }
}

fn between(arg: Arg, least: f64, most: f64) -> Result<f64> {
    within(arg, least..=most, format_args!("a number from {least} to {most}"))
}
