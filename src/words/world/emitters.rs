//! Particle emitters.
//!
//! The action only updates its emitter's settings. The particles that fall due in a step are spawned after it, each
//! moved on by the time since it was due, so that their spacing does not depend on the rate of steps.

use std::f64::consts::{PI, TAU};

use super::bodies;
use super::body_data;
use super::body_options::BodyOptions;
use crate::physics::{BodySettings, Geometry, MassSpec, ParticleTemplate, rotation_by};
use crate::scene::emitters::{Emitter, EmitterSettings};
use crate::words::prelude::*;

/// The most particles in one place. The narrow phase looks at every pair of them in every step.
const MAX_CROWD: usize = 500;
/// The instructions that making a particle counts for.
const WORK_PER_PARTICLE: usize = 1000;

words! { emitter }

#[derive(Options)]
struct EmitterOptions<'a> {
    /// Particles a second. By default 10.
    #[arg(FREQUENCY, non_negative, or = 10.0)]
    rate: f64,
    /// How long each lasts. By default 2 s.
    #[arg(TIME, positive, or = 2.0)]
    life: f64,
    /// How far a direction may be from that of `:velocity`: 0, the default, to 180°.
    #[arg(ANGLE, spread_angle(arg), or = 0.0)]
    spread: f64,
    /// By default `(ball 2cm)`.
    shape: Option<Shape>,
    body: BodyOptions<'a>,
}

fn spread_angle(arg: Arg) -> Result<f64> {
    match arg.finite()? {
        angle if (0.0..=PI).contains(&angle) => Ok(angle),
        angle => Err(arg
            .out_of_range("an angle from 0° to 180°", format!("{}°", show_number(angle.to_degrees().round())))
            .hint("a plain number is in radians: write degrees as `20deg`")),
    }
}

/// Makes small bodies at a steady rate, the first at once, and removes each when its life ends, even after the action
/// has ended. They take the options of `body`. A particle passes through the others, and through any moving body that
/// it is born in, until it is first clear of them.
/// > (during 3s (emitter :rate 20 :life 1s :velocity [0 5 0] :spread 15deg))
/// > (count (bodies)) ;=> 20
#[word(
    Action,
    own_world,
    option_doc("at", "Where they are born: a vector or a named point. By default the origin."),
    option_doc("mass", "Of each. By default they are as dense as water.")
)]
fn emitter(cx: &mut Cx, call: &Args, action: ActionId, options: EmitterOptions) -> Result<Effect> {
    let EmitterOptions { rate, life, spread, shape, body } = options;
    let invalid = |invalid| invalid_field(call, invalid);
    let mut settings = BodySettings { mass: MassSpec::Density(1000.0), ..BodySettings::default() };
    let placement = body.apply(cx, cx.live_target(), &mut settings)?;
    let ball = || Shape::new(Geometry::Ball { radius: 0.02 }, DVec3::ZERO, DQuat::IDENTITY);
    let template =
        ParticleTemplate { shape: shape.map_or_else(ball, Ok).map_err(invalid)?, settings, placement };
    let spawn_overlaps = cx.world.own.spawn_overlaps(&template).map_err(invalid)?;
    let data = body_data::given(call).unwrap_or_default();
    let settings = EmitterSettings { template, rate, spread, life: ticks(life), data };
    let emitter = match cx.scene.emitters_mut().running.remove(&action) {
        Some(emitter) => emitter.with(settings),
        None => Emitter::new(settings, cx.origin(call), RngStream::new(cx.random().to_bits())),
    };
    let due = emitter.due_within(cx.scene.clock().end.saturating_sub(cx.here.time));
    if due > 0 && due.saturating_add(spawn_overlaps.particle_count) > MAX_CROWD {
        return Err(Fault::new(format!(
            "this emitter would put more than {MAX_CROWD} particles in one place"
        ))
        .hint("lower its `:rate`, or give it a `:velocity` that carries them away"));
    }
    let meter = &cx.heap.meter;
    if due > 0 && bodies::population(cx) + due > meter.limits.bodies {
        return Err(meter.limits.passed(Limit::Bodies));
    }
    meter.charge(WORK_PER_PARTICLE * due)?;
    cx.scene.emitters_mut().running.insert(action, emitter);
    Ok(Effect::Emit)
}

/// Makes the particles that fell due in the step just taken.
pub fn spawn_particles(cx: &mut Cx) {
    let mut running = std::mem::take(&mut cx.scene.emitters_mut().running);
    running.retain(|_, emitter| {
        if let Err(mut fault) = spawn_due(cx, emitter) {
            while emitter.next_birth().is_some() {}
            fault.span = Some(emitter.origin.span);
            cx.report(Severity::Error, fault);
        }
        !emitter.has_ended
    });
    cx.scene.emitters_mut().running = running;
}

fn spawn_due(cx: &mut Cx, emitter: &mut Emitter) -> Result<()> {
    let (now, seed, limits) = (cx.here.time, cx.seed(), cx.heap.meter.limits);
    let Some(first) = emitter.next_birth() else { return Ok(()) };
    let world = &mut *cx.world.own;
    let refused = |InvalidField { field, problem }| {
        explain("emitter", &format!("a particle's `:{field}`"), field, problem)
    };
    let spawn_overlaps = world.spawn_overlaps(&emitter.settings.template).map_err(refused)?;
    let mut next = Some(first);
    while let Some(born) = next {
        // Each emitter has checked this for itself, but several may pass it together.
        if world.body_count() + world.vertex_count() >= limits.bodies {
            return Err(limits.passed(Limit::Bodies));
        }
        let EmitterSettings { template, spread, life, data, .. } = &emitter.settings;
        let draws = [emitter.stream.draw(seed), emitter.stream.draw(seed)];
        let velocity = template.placement.velocity.unwrap_or_default();
        let velocity = match world.plane() {
            Some(plane) => {
                rotation_by(plane.normal() * (*spread * (2.0 * draws[0] - 1.0))) * plane.project(velocity)
            }
            None => within_cone(velocity, *spread, draws),
        };
        let body =
            world.add_particle(template, &spawn_overlaps, velocity, seconds(now - born)).map_err(refused)?;
        cx.heap.attach(Thing::Body(body).key(), world.name(body), *data);
        cx.scene.provenance_mut().record(Thing::Body(body).key(), emitter.origin);
        cx.scene.emitters_mut().expire_at(body, born.saturating_add(*life));
        next = emitter.next_birth();
    }
    Ok(())
}

/// Removes the particles whose lives ended in the step just taken.
pub fn expire_particles(cx: &mut Cx) {
    while let Some(body) = cx.scene.emitters_mut().take_expired(cx.here.time) {
        cx.remove(Thing::Body(body));
    }
    cx.scene.emitters_mut().prune(&*cx.world);
}

/// Samples a cone uniformly: a spherical cap's area is proportional to its height, so the cosine is uniform.
fn within_cone(velocity: DVec3, spread: f64, [height, bearing]: [f64; 2]) -> DVec3 {
    let Some(axis) = velocity.try_normalize() else { return velocity };
    let cos = 1.0 - height * (1.0 - libm::cos(spread));
    let ((u, v), (along_v, along_u)) = (axis.any_orthonormal_pair(), libm::sincos(TAU * bearing));
    velocity * cos + (u * along_u + v * along_v) * (1.0 - cos * cos).sqrt() * velocity.length()
}
