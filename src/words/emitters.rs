//! `emitter`: the births and deaths of particles.

use std::f64::consts::{PI, TAU};

use glam::DQuat;

use super::body_options::{moving, read_all, standing};
use super::prelude::*;
use super::refusals::{explain, figure, refusal};
use super::things::{Thing, remove_thing};
use crate::lang::diagnostic::Severity;
use crate::lang::limits::Limit;
use crate::physics::{BodySettings, Geometry, InvalidField, MassSpec, ParticleTemplate, Shape, World};
use crate::scene::emitters::{Emitter, EmitterSettings};
use crate::scene::{ActionId, Effect};
use crate::schedule::{Stream, seconds, ticks};

/// The most particles in one place. The physics looks at every pair of them in every step.
const MAX_CROWD: usize = 500;
/// The instructions that making a particle counts for.
const WORK_PER_PARTICLE: usize = 1000;

pub(super) fn declare(words: &mut Chapter) {
    let own = action("emitter")
        .option("rate", ArgType::FREQUENCY, "Particles a second. By default 10.")
        .option("life", ArgType::TIME, "How long each lasts. By default 2 s.")
        .option(
            "spread",
            ArgType::ANGLE,
            "How far a direction may be from that of `:velocity`: 0, the default, to 180°.",
        )
        .option("shape", ArgType::ANY, "By default `(ball 2cm)`.");
    let mut word = standing(moving(own));
    for option in &mut word.options {
        match option.name.as_ref() {
            "at" => {
                option.doc = "Where they are born: a vector or a named point. By default the origin.".into()
            }
            "mass" => option.doc = "Of each. By default they are as dense as water.".into(),
            _ => {}
        }
    }
    words.effect(
        word.doc(
            "Makes small bodies at a steady rate, the first at once, and removes each when its life ends, even \
             after the action has ended. They take the options of `body`. A particle passes through the others, \
             and through any moving body that it is born in, until it is first clear of them.",
        )
        .example("(during 3s (emitter :rate 20 :life 1s :velocity [0 5 0] :spread 15deg))\n(count (bodies))\n;=> 20"),
        emitter,
    );
}

fn read_spray(cx: &mut Cx, args: &Args) -> Result<EmitterSettings> {
    let mut settings = BodySettings { mass: MassSpec::Density(1000.0), ..BodySettings::default() };
    let target = cx.live_target();
    let placement = read_all(cx, args, target, &mut settings)?;
    let shape = match args.option("shape") {
        Some(arg) => arg.object::<Shape>(cx.heap, "a shape, such as (ball 0.1)")?.clone(),
        None => Shape::new(Geometry::Ball { radius: 0.02 }, DVec3::ZERO, DQuat::IDENTITY)
            .map_err(|invalid| refusal(args, invalid))?,
    };
    let spread = |arg: Arg| match arg.finite()? {
        angle if (0.0..=PI).contains(&angle) => Ok(angle),
        angle => Err(arg
            .out_of_range("an angle from 0° to 180°", format!("{}°", figure(angle.to_degrees().round())))
            .hint("a plain number is in radians: write degrees as `20deg`")),
    };
    Ok(EmitterSettings {
        template: ParticleTemplate { shape, settings, placement },
        rate: args.read("rate", Arg::non_negative)?.unwrap_or(10.0),
        spread: args.read("spread", spread)?.unwrap_or(0.0),
        life: ticks(args.read("life", Arg::positive)?.unwrap_or(2.0)),
    })
}

fn emitter(cx: &mut Cx, args: &Args, action: ActionId) -> Result<Effect> {
    cx.rapier(args)?;
    let spray = read_spray(cx, args)?;
    let mouth = cx.rapier(args)?.mouth(&spray.template).map_err(|invalid| refusal(args, invalid))?;
    let emitter = match cx.scene.emitters.running.remove(&action) {
        Some(emitter) => emitter.with(spray),
        None => Emitter::new(spray, cx.birth(args), Stream::new(cx.random().to_bits())),
    };
    let due = emitter.due_within(cx.scene.schedule.clock.end.saturating_sub(cx.here.time));
    if due > 0 && due.saturating_add(mouth.crowd) > MAX_CROWD {
        return Err(Fault::new(format!(
            "this emitter would put more than {MAX_CROWD} particles in one place"
        ))
        .hint("lower its `:rate`, or give it a `:velocity` that carries them away"));
    }
    let meter = &cx.heap.meter;
    if due > 0 && super::bodies::population(cx) + due > meter.limits.bodies {
        return Err(meter.limits.passed(Limit::Bodies));
    }
    meter.charge(WORK_PER_PARTICLE * due)?;
    cx.scene.emitters.running.insert(action, emitter);
    Ok(Effect::Emit)
}

/// Makes the particles that were born in the step just taken.
pub fn bear_particles(cx: &mut Cx) {
    let mut running = std::mem::take(&mut cx.scene.emitters.running);
    running.retain(|_, emitter| {
        if let Err(mut fault) = bear(cx, emitter) {
            while emitter.next_birth().is_some() {}
            fault.span = Some(emitter.birth.span);
            cx.report(Severity::Error, fault);
        }
        !emitter.has_ended
    });
    cx.scene.emitters.running = running;
}

fn bear(cx: &mut Cx, emitter: &mut Emitter) -> Result<()> {
    let (now, seed, limits) = (cx.here.time, cx.seed(), cx.heap.meter.limits);
    let (Some(first), Some(world)) = (emitter.next_birth(), cx.world.rapier_mut()) else { return Ok(()) };
    let refused = |InvalidField { field, problem }| {
        explain("emitter", &format!("a particle's `:{field}`"), field, problem)
    };
    let mouth = world.mouth(&emitter.spray.template).map_err(refused)?;
    let mut next = Some(first);
    while let Some(born) = next {
        // Each emitter has checked this for itself, but several may pass it together.
        if world.body_count() + world.vertex_count() >= limits.bodies {
            return Err(limits.passed(Limit::Bodies));
        }
        let EmitterSettings { template, spread, life, .. } = &emitter.spray;
        let draws = [emitter.stream.draw(seed), emitter.stream.draw(seed)];
        let velocity = within_cone(template.placement.velocity.unwrap_or_default(), *spread, draws);
        let body = world.add_particle(template, &mouth, velocity, seconds(now - born)).map_err(refused)?;
        let (kind, id) = Thing::Body(body).key();
        cx.scene.provenance.record(kind, id, emitter.birth);
        cx.scene.emitters.doom(body, born.saturating_add(*life));
        next = emitter.next_birth();
    }
    Ok(())
}

/// Removes the particles whose lives ended in the step just taken.
pub fn bury_particles(cx: &mut Cx) {
    while let Some(body) = cx.scene.emitters.take_dead(cx.here.time) {
        let (kind, id) = Thing::Body(body).key();
        remove_thing(cx, kind, id);
    }
    cx.scene.emitters.prune(&*cx.world);
}

/// A cap of a sphere has an area in proportion to its height, so an even cosine gives even directions.
fn within_cone(velocity: DVec3, spread: f64, [height, bearing]: [f64; 2]) -> DVec3 {
    let Some(axis) = velocity.try_normalize() else { return velocity };
    let cos = 1.0 - height * (1.0 - libm::cos(spread));
    let ((u, v), (along_v, along_u)) = (axis.any_orthonormal_pair(), libm::sincos(TAU * bearing));
    velocity * cos + (u * along_u + v * along_v) * (1.0 - cos * cos).sqrt() * velocity.length()
}
