//! What the sensors of flows are made of. A flow's field is script, which a word cannot call, so each word
//! here gives a reading that `stdlib/flows.jnc` completes: `[velocity point [[field gain] …]]`.
//!
//! What a word is declared to give is what its function there gives, for the load-time check.

use super::frames;
use super::prelude::*;
use super::refusals::{figure, unsupported};
use crate::lang::arg_type::Frame;
use crate::physics::MAX_SPEED;

pub(super) fn declare(words: &mut Chapter) {
    let part = |name, gives| sensor(name).hidden().gives(ReturnRule::Quantity(gives));
    words.world(
        part("flow-at*", ArgType::SPEED.in_world()).param("p", ArgType::LENGTH.in_world()),
        |cx, args| {
            let target = cx.live_target();
            let point = frames::place(cx, args.at(0), target, Frame::World)?;
            let medium = cx.rapier(args)?.medium_at(point).map(str::to_owned);
            reading(cx, args, medium.as_deref(), point, DVec3::ZERO)
        },
    );
    words.world(part("apparent-wind*", ArgType::SPEED.in_world()).subject("b"), |cx, args| {
        let body = cx.body(args.subject())?;
        reading(cx, args, None, cx.world.center_of_mass(body), -cx.world.velocity(body))
    });
    words.world(part("wind-speed*", ArgType::SPEED).subject("b"), true_wind);
    words.world(part("wind-dir*", ArgType::RATIO.in_world()).subject("b"), true_wind);
    words.pure(function("field-velocity*").hidden().param("v", ArgType::ANY), |_, args| {
        field_velocity(args.at(0).value).map(Value::from)
    });
}

/// Checks what a field has given.
pub fn field_velocity(value: Value) -> Result<DVec3> {
    let hint = "it gives a velocity, as in (fn [p t] [(y p) 0 0])";
    match value {
        Value::Vec3(velocity) if velocity.length() <= MAX_SPEED => Ok(velocity),
        Value::Vec3(velocity) if velocity.is_nan() => Err(Fault::new("the `:field` of a flow gave NaN")
            .hint("NaN comes from such things as (/ 0 0) and (sqrt -1)")),
        Value::Vec3(_) => {
            Err(Fault::new(format!("the `:field` of a flow gave a speed above {}", figure(MAX_SPEED)))
                .hint("where it divides by a distance, keep that from zero with `max`"))
        }
        _ => Err(Fault::new("the `:field` of a flow must give a vector of three numbers").hint(hint)),
    }
}

/// At the body or the target, or with neither at the origin.
fn true_wind(cx: &mut Cx, args: &Args) -> Result<Value> {
    let point = match (args.subject(), cx.here.target) {
        (None, None) => DVec3::ZERO,
        (subject, _) => cx.body(subject).map(|body| cx.world.center_of_mass(body))?,
    };
    reading(cx, args, None, point, DVec3::ZERO)
}

/// The flows of a medium at a point, added to `velocity`.
fn reading(
    cx: &mut Cx,
    args: &Args,
    medium: Option<&str>,
    point: DVec3,
    mut velocity: DVec3,
) -> Result<Value> {
    let flows = &cx.world.rapier().ok_or_else(|| unsupported(args))?.flows;
    cx.heap.meter.charge(cx.scene.flow_states.sources.len())?;
    let mut fields = Vec::new();
    for (key, source) in &cx.scene.flow_states.sources {
        let Some(flow) = flows.get(*key).filter(|flow| flow.medium.as_deref() == medium) else { continue };
        let gain = cx.flow_gain(source, cx.here.time);
        velocity += flow.pattern(point) * gain;
        if let Some(field) = source.field.filter(|_| gain != 0.0 && flow.covers(point)) {
            fields.push(cx.heap.vector(&[Value::Function(field), gain.into()]));
        }
    }
    let fields = cx.heap.vector(&fields);
    // Adding zero makes -0.0 into 0.0.
    Ok(cx.heap.vector(&[(velocity + 0.0).into(), point.into(), fields]))
}
