//! From the output of each kind of actuator to its force, torque or impulse.

use glam::DVec3;

use super::actuator::Actuator;
use super::host::{KindCall, TargetLoad};
use super::node::{Blocker, Node, kinematics};
use super::step::StepContext;
use super::sweep::StepOutput;
use super::work::{AppliedLoad, impulse_work};
use crate::actuators::{ActuatorType, FramedVector, HostKind, LinearLoad, Torque};
use crate::physics::{Axis, Load, ShaftRef, Wrench, fits};

impl Actuator {
    pub(super) fn load(&mut self, context: &mut StepContext, due: StepOutput) -> Result<(), Blocker> {
        let definition = self.definition.clone();
        let node = |context: &StepContext| context.resolver().node(&definition.node);
        match &definition.kind {
            ActuatorType::Spin(spin) => self.spin(context, spin),
            // It keeps time, and sends its events, but the load is the owner's to apply.
            _ if !context.ownership.owns(&definition.node) => {
                self.fired = self.fired.saturating_add(due.firings as u64);
                Ok(())
            }
            ActuatorType::Force(push) => {
                let node = node(context)?;
                let (force, at) = aim(context, &node, push)?;
                self.push(context, &node, force * due.level, at)
            }
            ActuatorType::Impulse(push) => {
                let node = node(context)?;
                let (impulse, at) = aim(context, &node, push)?;
                self.apply_impulse(context, &node, impulse * due.strength, at)?;
                self.fired = self.fired.saturating_add(due.firings as u64);
                Ok(())
            }
            ActuatorType::Torque(torque) => self.twist(context, &node(context)?, torque, due.level),
            ActuatorType::Motor(motor) => self.drive(context, &node(context)?, motor),
            ActuatorType::Blade(blade) => self.feel_fluid(context, blade, due.level),
            ActuatorType::General(general) => self.transmit(context, general),
            ActuatorType::Host(kind) => self.ask_host(context, &node(context)?, kind, due.level),
        }
    }

    pub(super) fn push(
        &mut self,
        context: &mut StepContext,
        node: &Node,
        force: DVec3,
        at: DVec3,
    ) -> Result<(), Blocker> {
        let arm = checked(at - node.motion.center)?;
        let wrench = Wrench::at(checked(force)?, arm);
        (self.output.force, self.output.at) = (force, at);
        // A load of zero must not keep the body awake.
        if force != DVec3::ZERO {
            match node.body {
                Some(body) => context.apply(&self.name, body, wrench.into()),
                None => context.host.load_target(&self.definition.node, TargetLoad::Force { force, at }),
            }
            self.applied = Some(AppliedLoad::wrench(&context.world, node, force, wrench.torque));
        }
        Ok(())
    }

    fn apply_impulse(
        &mut self,
        context: &mut StepContext,
        node: &Node,
        impulse: DVec3,
        at: DVec3,
    ) -> Result<(), Blocker> {
        let (arm, name) = (checked(at - node.motion.center)?, &self.definition.node);
        let wrench = Wrench::at(checked(impulse)?, arm);
        self.output.at = at;
        if impulse == DVec3::ZERO {
            return Ok(());
        }
        let after = match node.body {
            Some(body) => {
                let hint = "the host must implement `HostWorld::apply_impulse`";
                let refused = |_| Blocker::new("this world does not support impulses", hint);
                context.ledger.impulse(&mut context.world, &self.name, body, wrench).map_err(refused)?;
                kinematics(&*context.world, body)
            }
            None => {
                context.host.load_target(name, TargetLoad::Impulse { impulse, at });
                context.host.target(name).unwrap_or(node.motion)
            }
        };
        self.output.force = impulse / context.clock.dt();
        let work = impulse_work(impulse, at, &node.motion, &after);
        self.applied = Some(AppliedLoad::Done { body: node.body, work });
        Ok(())
    }

    fn twist(
        &mut self,
        context: &mut StepContext,
        node: &Node,
        twist: &Torque,
        level: f64,
    ) -> Result<(), Blocker> {
        let effort = twist.magnitude * level;
        let hinge = node.body.filter(|_| twist.axis.is_none()).and_then(|body| context.world.own_hinge(body));
        let axis = match (&twist.axis, hinge) {
            (Some(axis), _) => context.resolver().direction(node, axis)?,
            (None, Some((_, axis))) => axis,
            (None, None) => node.motion.rotation * DVec3::Z,
        };
        let torque = checked(axis * effort)?;
        (self.output.torque, self.output.at) = (torque, node.motion.center);
        if effort == 0.0 {
            return Ok(());
        }
        self.applied = Some(AppliedLoad::wrench(&context.world, node, DVec3::ZERO, torque));
        match (node.body, hinge) {
            (Some(body), Some((joint, _))) => {
                context.apply(&self.name, body, Load::JointEffort { joint, effort });
                self.applied =
                    AppliedLoad::shaft(&context.world, ShaftRef { body, axis: Axis::Joint(joint) }, effort);
            }
            (Some(body), None) => context.apply(&self.name, body, Load::torque(torque)),
            (None, _) => context.host.load_target(&self.definition.node, TargetLoad::Torque(torque)),
        }
        Ok(())
    }

    fn ask_host(
        &mut self,
        context: &mut StepContext,
        node: &Node,
        kind: &HostKind,
        value: f64,
    ) -> Result<(), Blocker> {
        if !self.control.segments.iter().any(|segment| segment.setting.on) {
            return Ok(());
        }
        let resolver = context.resolver();
        let turned =
            |marked: &Option<FramedVector>| marked.as_ref().map(|v| resolver.direction(node, v)).transpose();
        let call = KindCall {
            definition: &self.definition,
            kind,
            resolver,
            node: node.motion,
            point: resolver.place(node, &kind.at)?,
            dir: turned(&kind.dir)?,
            axis: turned(&kind.axis)?,
            value,
            time: self.control.segments[0].times()[0],
            dt: context.clock.dt(),
        };
        let (force, at) = context.host.run_kind(&call).unwrap_or((DVec3::ZERO, call.point));
        self.push(context, node, force, at)
    }
}

/// A push at full strength, and where it acts.
fn aim(context: &StepContext, node: &Node, push: &LinearLoad) -> Result<(DVec3, DVec3), Blocker> {
    let resolver = context.resolver();
    Ok((resolver.direction(node, &push.dir)? * push.magnitude, resolver.place(node, &push.at)?))
}

pub(super) fn checked(vector: DVec3) -> Result<DVec3, Blocker> {
    match fits(vector) {
        true => Ok(vector),
        false => Err(Blocker::new(
            "its load is not a number that the physics can take",
            "a value that grows without end is the sign of an unstable controller",
        )),
    }
}
