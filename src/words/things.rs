//! What names and handles stand for in the world.

use super::lookup::body_from_bits;
use super::prelude::*;
use crate::lang::value::HandleKind;
use crate::physics::{Axis, ShaftRef};
use crate::scene::Subject;

impl Cx<'_> {
    pub fn subject(&mut self, arg: Option<Arg>) -> Result<Subject> {
        Ok(Subject { body: self.body(arg)?, joint: None })
    }

    pub fn shaft(&mut self, arg: Option<Arg>, axis: Option<Arg>) -> Result<ShaftRef> {
        let axis = axis.map(Arg::finite_vec3).transpose()?;
        Ok(ShaftRef {
            body: self.body(arg)?,
            axis: axis.map_or(Axis::Own, |axis| Axis::Local(axis.as_vec3())),
        })
    }
}

pub fn remove_thing(cx: &mut Cx, kind: HandleKind, id: u64) {
    cx.scene.made.forget(kind, id);
    let body = body_from_bits(id);
    if kind == HandleKind::Body && cx.world.contains(body) && cx.world.remove(body).is_ok() {
        cx.body_removed(body);
    }
}
