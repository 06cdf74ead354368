//! The hidden halves of the sensors of flows.
//!
//! A flow's field is a script's function, which a word cannot call. So each word here gives
//! `[velocity point [[field gain] …]]`, and the function of its name in `stdlib/flows.jnc` adds the fields. Each is
//! declared to give what that function gives, for the load-time check.

use crate::physics::MAX_SPEED;
use crate::words::prelude::*;

words! { flow_at, apparent_wind, wind_speed, wind_dir, field_velocity }

#[word("flow-at*", Sensor, hidden, own_world, gives(SPEED, in_world))]
fn flow_at(cx: &mut Cx, p: WorldPoint) -> Result<Value> {
    let point = frames::place(cx, p, cx.live_target(), Frame::World)?;
    let medium = cx.world.own.medium_at(point).map(str::to_owned);
    reading(cx, medium.as_deref(), point, DVec3::ZERO)
}

#[word("apparent-wind*", Sensor, hidden, own_world, gives(SPEED, in_world))]
fn apparent_wind(cx: &mut Cx, b: TargetBody) -> Result<Value> {
    reading(cx, None, cx.world.center_of_mass(b), -cx.world.velocity(b))
}

/// The true wind at the body or the target, or with neither at the origin.
#[word("wind-speed*", Sensor, hidden, own_world, gives(SPEED))]
fn wind_speed(cx: &mut Cx, b: SubjectArg) -> Result<Value> {
    let point = match (b, cx.here.target) {
        (None, None) => DVec3::ZERO,
        _ => cx.body(b).map(|body| cx.world.center_of_mass(body))?,
    };
    reading(cx, None, point, DVec3::ZERO)
}

#[word("wind-dir*", Sensor, hidden, own_world, gives(RATIO, in_world))]
fn wind_dir(cx: &mut Cx, b: SubjectArg) -> Result<Value> {
    wind_speed(cx, b)
}

/// Checks what a field has given.
#[word("field-velocity*", hidden)]
pub fn field_velocity(value: Value) -> Result<DVec3> {
    let hint = "it gives a velocity, as in (fn [p t] [(y p) 0 0])";
    match value {
        Value::Vec3(velocity) if velocity.length() <= MAX_SPEED => Ok(velocity),
        Value::Vec3(velocity) if velocity.is_nan() => Err(Fault::new("the `:field` of a flow gave NaN")
            .hint("NaN comes from such things as (/ 0 0) and (sqrt -1)")),
        Value::Vec3(_) => {
            Err(Fault::new(format!("the `:field` of a flow gave a speed above {}", show_number(MAX_SPEED)))
                .hint("where it divides by a distance, keep that from zero with `max`"))
        }
        _ => Err(Fault::new("the `:field` of a flow must give a vector of three numbers").hint(hint)),
    }
}

/// The flows of a medium at a point, added to `velocity`.
fn reading(cx: &mut Cx, medium: Option<&str>, point: DVec3, mut velocity: DVec3) -> Result<Value> {
    let flows = &cx.world.own.flows;
    cx.heap.meter.charge(cx.scene.flow_states().sources.len())?;
    let mut fields = Vec::new();
    for (key, source) in &cx.scene.flow_states().sources {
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
