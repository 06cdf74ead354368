//! Turns the physics' report of a step into what scripts see: events, errors and warnings.

use super::prelude::*;
use crate::lang::value::Value;
use crate::lang::wording::{counted, counted_as, grouped};
use crate::physics::{Break, Conflict, PairOverflow, StepReport, ZoneCrossing, ZoneId};
use crate::schedule::QueuedEvent;
use crate::words::{expire_particles, shatter_fragile, spawn_particles};

const RUNAWAY_HINT: &str =
    "look for a controller whose gain is too high, or a load too large for the body's mass";

pub fn take_in(cx: &mut Cx, report: &StepReport) {
    let queue = &mut cx.scene.schedule_mut().events.queue;
    queue.extend(report.contacts.iter().copied().map(QueuedEvent::Contact));
    queue.extend(report.separations.iter().map(|(body, other)| QueuedEvent::Separation(*body, *other)));
    report.crossings.iter().for_each(|crossing| announce_crossing(cx, crossing));
    report.breaks.iter().for_each(|broken| announce_break(cx, broken));
    report.pair_overflow.into_iter().for_each(|pair_overflow| refuse_crowd(cx, pair_overflow));
    remove_overfull_zones(cx, &report.overfull_zones);
    for &body in &report.overloaded {
        let name = cx.world.name(body);
        let message =
            format!("the loads on {name:?} add up to more than the physics can take, and are left out");
        cx.report_at_origin(Severity::Error, Thing::Body(body), Fault::new(message).hint(RUNAWAY_HINT));
    }
    for &body in &report.undersampled {
        let message = format!(
            "the force on {:?} changes too fast to be read once in a step, so its motion is off",
            cx.world.name(body)
        );
        let hint = "for a stiff spring use `spring-joint`, and for strong drag `:damping`; or raise `(scene :rate …)`";
        cx.report_at_origin(Severity::Warning, Thing::Body(body), Fault::new(message).hint(hint));
    }
    for &body in &report.quarantined {
        let message =
            format!("{:?} moves too fast for the physics, and is held where it was", cx.world.name(body));
        cx.report_at_origin(Severity::Error, Thing::Body(body), Fault::new(message).hint(RUNAWAY_HINT));
    }
    for &soft in &report.soft_runaways {
        let name = cx.world.own.soft_name(soft).unwrap_or_default();
        let fault = Fault::new(format!("{name:?} moves too fast for the physics, and is taken away"))
            .hint("look for a load or a speed too large for its mass");
        cx.report_at_origin(Severity::Error, Thing::Soft(soft), fault);
        cx.remove(Thing::Soft(soft));
    }
    if let Some(conflict) = report.conflict {
        warn_of_conflict(cx, conflict);
    }
    if let Some((id, name)) =
        report.failed_coupling.and_then(|id| Some((id, cx.world.own.coupling_name(id)?)))
    {
        let warning = Fault::new(format!("the coupling {name:?} cannot hold"))
            .hint("look for another coupling, a limit or a kinematic body that contradicts it");
        cx.report_at_origin(Severity::Warning, Thing::Coupling(id), warning);
    }
    for &body in &report.removed {
        cx.scene.provenance_mut().forget(Thing::Body(body).key());
        cx.body_removed(body);
    }
    // Births come before removals, so that no new body takes the slot of one that an event tells of.
    let has_particles = !cx.scene.emitters().is_empty();
    if has_particles {
        spawn_particles(cx);
    }
    if !report.impacts.is_empty() {
        shatter_fragile(cx, &report.impacts);
    }
    if has_particles {
        expire_particles(cx);
    }
}

fn announce_crossing(cx: &mut Cx, crossing: &ZoneCrossing) {
    let name = cx.heap.intern(if crossing.enters { "enter" } else { "exit" });
    let body = match Thing::from(crossing.body) {
        Thing::Body(body) if cx.name_of(body).is_some() => cx.body_handle(body),
        other => other.handle(cx.heap, &crossing.body_name),
    };
    let fields = [
        ("type", Value::Keyword(name)),
        ("zone", Thing::Zone(crossing.zone).handle(cx.heap, &crossing.zone_name)),
        ("body", body),
    ];
    let event = QueuedEvent::Map(name, cx.heap.record(&fields));
    cx.scene.schedule_mut().events.queue.push_back(event);
}

fn announce_break(cx: &mut Cx, broken: &Break) {
    let joint = Thing::Joint(broken.joint);
    cx.scene.provenance_mut().forget(joint.key());
    cx.forget_vanished_couplings();
    let name = cx.heap.intern("break");
    let fields = [
        ("type", Value::Keyword(name)),
        ("joint", joint.handle(cx.heap, &broken.name)),
        ("body", cx.body_handle(broken.body)),
        ("other", broken.other.map_or(Value::Nil, |other| cx.body_handle(other))),
        ("force", broken.force.into()),
    ];
    let event = QueuedEvent::Map(name, cx.heap.record(&fields));
    cx.scene.schedule_mut().events.queue.push_back(event);
}

fn remove_overfull_zones(cx: &mut Cx, zones: &[ZoneId]) {
    if let Some((zone, name)) = zones.iter().find_map(|&zone| Some((zone, cx.world.zone_name(zone)?))) {
        let others = counted(zones.len() - 1, "other zone");
        let message = format!("too many zones hold the same bodies, so {name:?} and {others} are taken away");
        let hint = "check the units of their sizes, or give them `:layers`; if this is meant, raise `--max-bodies` or `Limits::bodies`";
        cx.report_at_origin(Severity::Error, Thing::Zone(zone), Fault::new(message).hint(hint));
    }
    zones.iter().for_each(|&zone| cx.remove(Thing::Zone(zone)));
}

fn refuse_crowd(cx: &mut Cx, PairOverflow { body, count, limit, spacing, width }: PairOverflow) {
    let who = match count - 1 {
        0 => format!("{:?}", cx.world.name(body)),
        others => {
            format!("{:?} and {}", cx.world.name(body), counted_as(others, "other body", "other bodies"))
        }
    };
    let message = format!(
        "the shapes of {who} overlap in over {} pairs, and are held where they are",
        grouped(limit as u64)
    );
    let slip = match (spacing > 1e-6 * width, cx.world.own.shapes(body).len() > 1) {
        (true, _) => format!(
            "shapes {width:.3} m wide are {spacing:.3} m apart: check the units of their sizes and places"
        ),
        (false, true) => "shapes of one body lie at one place: give each shape its own `:at`".into(),
        (false, false) => "they lie at one place: give each its own `:at`".into(),
    };
    let hint = format!("{slip}; if this is meant, raise `--max-bodies` or `Limits::bodies`");
    cx.report_at_origin(Severity::Error, Thing::Body(body), Fault::new(message).hint(hint));
}

fn warn_of_conflict(cx: &mut Cx, Conflict { joint, other, is_driven }: Conflict) {
    let world = &cx.world.own;
    if !world.contains_joint(joint) {
        return;
    }
    let name = |joint| {
        let settings = world.joint_settings(joint);
        match world.joint_is_named(joint) {
            true => format!("the joint {:?}", world.joint_name(joint)),
            false => format!("the {} of {:?}", settings.kind.name(), cx.world.name(settings.body)),
        }
    };
    let (own, other) = (name(joint), other.filter(|&other| world.contains_joint(other)).map(name));
    let warning = match other {
        Some(other) if is_driven => {
            Fault::new(format!("{own} is driven with no limit, but {other} holds it back"))
                .hint("remove one of the two, or give the drive a `:max-torque` or a `:max-force`")
        }
        Some(other) => Fault::new(format!("{own} and {other} cannot both hold"))
            .hint("remove one of the two, or keep what they hold within their reach"),
        None => Fault::new(format!("{own} is being pulled apart"))
            .hint("look for a lock, or a kinematic body that moves beyond its reach"),
    };
    cx.report_at_origin(Severity::Warning, Thing::Joint(joint), warning);
}
