//! From a body or a joint, and perhaps an axis, to a *shaft*: the one degree of freedom that a motor drives, or
//! that `angle` or `travel` reads.

use crate::physics::{Axis, JointKind, ShaftRef};
use crate::words::prelude::*;

impl Cx<'_> {
    /// A body, or a hinge or slider that stands for its body.
    pub fn body_or_joint(&mut self, arg: Option<Arg>) -> Result<Subject> {
        let Some(arg) = arg.filter(|arg| self.names_joint(arg.value)) else {
            let body = self.body(arg).map_err(|fault| self.suggest_joint(arg, fault))?;
            return Ok(Subject { body, joint: None });
        };
        let thing = self.thing(arg, &[HandleKind::Body, HandleKind::Joint])?;
        let Thing::Joint(joint) = thing else { return Err(arg.mismatch("a body or a joint")) };
        let world = &*self.world.own;
        let settings = world.joint_settings(joint);
        if settings.kind.dof().is_none() {
            let (name, kind) = (world.joint_name(joint), settings.kind.name());
            let message =
                format!("{name:?} is a {kind}, but only a hinge or a slider can stand for its body");
            return Err(arg.error(message).hint("name the body"));
        }
        Ok(Subject { body: settings.body, joint: Some(joint) })
    }

    /// `fault` tells of an unknown body. Where the name is nearer to a joint's, the error suggests that.
    #[cold]
    fn suggest_joint(&self, arg: Option<Arg>, fault: Fault) -> Fault {
        let Some(arg @ Arg { value: Value::Str(name), .. }) = arg else { return fault };
        let (name, kinds) = (self.heap.str(name), [HandleKind::Body, HandleKind::Joint]);
        match self.nearest_name(&kinds, name) {
            _ if self.scene.models().find(name).is_some() => {
                fault.hint("that is a model: name one of its joints, or use `pose` or `hold-pose` for all")
            }
            Some(near) if self.world.own.find_joint(near).is_some() => self.unknown(arg, &kinds, name),
            _ => fault,
        }
    }

    fn names_joint(&self, value: Value) -> bool {
        match value {
            Value::Handle(handle) => handle.kind == HandleKind::Joint,
            Value::Str(name) => self.world.own.find_joint(self.heap.str(name)).is_some(),
            _ => false,
        }
    }

    /// The joint that stands for the body, or else the body's own.
    pub fn joint_of(&self, subject: Subject) -> Option<JointId> {
        subject.joint.or_else(|| self.world.joint_of(subject.body))
    }

    pub fn slides(&self, joint: JointId) -> bool {
        let world = &*self.world.own;
        world.contains_joint(joint) && is_slider(&world.joint_settings(joint).kind)
    }

    #[cold]
    pub fn not_a_hinge(&self, joint: JointId) -> Fault {
        let name = self.world.own.joint_name(joint);
        Fault::new(format!("{name:?} is a slider, and does not turn"))
    }

    /// What a subject turns about or slides along: `axis` if it is given, and otherwise its joint.
    pub fn axis_of(&mut self, subject: Subject, axis: Option<Arg>) -> Result<Axis> {
        let Some(arg) = axis else { return Ok(self.joint_of(subject).map_or(Axis::Own, Axis::Joint)) };
        let (vector, basis) = frames::read(self, arg, Basis::Of(subject.body), Frame::Body)?;
        let unit = frames::unit(arg, vector)?;
        Ok(match basis {
            Basis::Of(body) if body == subject.body => Axis::Local(unit.as_vec3()),
            _ => Axis::World(basis.turn(self, unit).as_vec3()),
        })
    }

    /// A shaft whose angle can be read.
    pub fn shaft(&mut self, arg: Option<Arg>, axis: Option<Arg>) -> Result<ShaftRef> {
        let subject = self.body_or_joint(arg)?;
        match self.axis_of(subject, axis)? {
            Axis::Joint(joint) if self.slides(joint) => {
                Err(self.not_a_hinge(joint).hint("use `travel`, or give an axis or a hinge"))
            }
            axis => Ok(ShaftRef { body: subject.body, axis }),
        }
    }
}

pub fn is_slider(kind: &JointKind) -> bool {
    match kind {
        JointKind::Slider(_) => true,
        JointKind::Hinge(_) | JointKind::Weld | JointKind::Ball | JointKind::BallLimits(_) => false,
        JointKind::Generic(_) | JointKind::Tether { .. } | JointKind::Spring { .. } => false,
    }
}
