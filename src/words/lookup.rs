//! From a script's name or handle to a body, and back. Bodies have this faster path beside `things.rs`, since
//! most sensors and loads look one up in every step.

use super::prelude::*;
use super::things::HandleId;
use crate::lang::value::Ref;

impl Cx<'_> {
    /// The body that an argument names, or without one the target.
    #[inline(always)]
    pub fn body(&mut self, arg: Option<Arg>) -> Result<BodyId> {
        match (arg, self.here.target) {
            (None, Some(target)) if self.world.contains(target) => Ok(target),
            (None, _) => Err(self.no_target()),
            (Some(arg), _) => self.find_body(arg.value).ok_or_else(|| self.no_such_body(arg).guardable()),
        }
    }

    /// The target, unless there is none or it has been removed.
    pub fn live_target(&self) -> Option<BodyId> {
        self.here.target.filter(|&body| self.world.contains(body))
    }

    /// The handle of a target that has been removed in this step or the last.
    pub fn former_target(&self) -> Option<Value> {
        let body = self.here.target.filter(|&body| !self.world.contains(body))?;
        let name = self.scene.removed_bodies().recent_name(body)?;
        Some(Value::Handle(Handle { kind: HandleKind::Body, id: body.to_bits(), name }))
    }

    #[inline(always)]
    pub fn find_body(&mut self, name: Value) -> Option<BodyId> {
        match name {
            Value::Handle(Handle { kind: HandleKind::Body, id, .. }) => {
                Some(BodyId::from_bits(id)).filter(|body| self.world.contains(*body))
            }
            Value::Str(string) => self.body_named(string),
            _ => None,
        }
    }

    /// A string remembers the body that it named last, which saves hashing it in every step.
    fn body_named(&mut self, string: Ref) -> Option<BodyId> {
        let (text, last) = (self.heap.str(string), BodyId::from_bits(self.heap.hint(string)));
        if self.world.contains(last) && self.world.name(last) == text {
            return Some(last);
        }
        let body = self.world.find(text)?;
        self.heap.set_hint(string, body.to_bits());
        Some(body)
    }

    /// Whether a value names a body that has this tag, or had it when it was removed.
    pub fn is_tagged(&self, name: Value, tag: &str) -> bool {
        let body = match name {
            Value::Handle(Handle { kind: HandleKind::Body, id, .. }) => Some(BodyId::from_bits(id)),
            Value::Str(name) => self.world.find(self.heap.str(name)),
            _ => None,
        };
        match body.filter(|body| self.world.contains(*body)) {
            Some(body) => self.world.has_tag(body, tag),
            None => self.former_tags(name).is_some_and(|tags| tags.iter().any(|own| own == tag)),
        }
    }

    #[cold]
    fn no_target(&self) -> Fault {
        match self.here.target {
            Some(_) => Fault::of_kind(FaultKind::TargetGone, "the target has been removed"),
            None => Fault::new("this needs a body, but none is given and there is no target")
                .hint("name the body as the first argument, or put this inside `(bind \"Name\" …)`"),
        }
    }

    #[cold]
    pub fn no_such_body(&self, arg: Arg) -> Fault {
        let name = self.heap.text(arg.value).unwrap_or_default();
        match arg.value {
            Value::Str(_) => arg.blame(self.unknown_body(name)),
            // So `(speed (self))` ends a program just as `(speed)` does.
            Value::Handle(Handle { kind: HandleKind::Body, id, .. })
                if matches!(self.former_target(), Some(Value::Handle(target)) if target.id == id) =>
            {
                self.no_target()
            }
            Value::Handle(Handle { kind: HandleKind::Body, .. }) => arg
                .error(format!("the body \"{name}\" has been removed"))
                .hint("ask `(exists …)` first, or use `bind`"),
            Value::Handle(Handle { kind: HandleKind::Soft, .. }) => arg
                .mismatch("a body's name or handle")
                .hint("a soft body has only `vertices`; a query or a zone leaves it out if its `:hits` lacks `:default`"),
            _ => arg.mismatch("a body's name or handle"),
        }
    }

    pub fn unknown_body(&self, name: &str) -> Fault {
        let bodies = [self.world.bodies(), self.world.own.cameras()].concat();
        let hint = match nearest(name, bodies.iter().map(|body| self.world.name(*body))) {
            _ if self.scene.body_names().any(|known| self.heap.str(known) == name) => {
                "it has been removed: ask `(exists …)` first, or use `bind`".into()
            }
            _ if self.scene.models().find(name).is_some() => {
                format!("that is a model: name one of its links, as in \"{name}/link\"")
            }
            Some(near) => format!("did you mean \"{near}\"?"),
            None => format!("make it first, with `(body \"{name}\" …)`"),
        };
        Fault::new(format!("there is no body named \"{name}\"")).hint(hint)
    }

    /// Also for a body that has just been removed.
    pub fn name_of(&self, body: BodyId) -> Option<&str> {
        match self.world.contains(body) {
            true => Some(self.world.name(body)),
            false => self.scene.body_name(body).map(|name| self.heap.str(name)),
        }
    }

    pub fn body_handles(&mut self, bodies: Vec<BodyId>) -> Vec<Value> {
        bodies.into_iter().map(|body| self.body_handle(body)).collect()
    }

    #[inline]
    pub fn body_handle(&mut self, body: BodyId) -> Value {
        let name = self.scene.body_name(body).unwrap_or_else(|| {
            if !self.world.contains(body) {
                return self.heap.new_string("(removed)");
            }
            let name = self.heap.new_string(self.world.name(body));
            self.scene.set_body_name(body, name);
            name
        });
        Value::Handle(Handle { kind: HandleKind::Body, id: body.to_bits(), name })
    }
}
