//! Scopes that must be checked: `until`, `whenever`, `each-step`, angle windows and their kin.
//!
//! Each gets a turn when it is entered, at the start of each step, and when its timer fires. An angle window predicts
//! when its shaft will cross an edge and sets a timer, so that it opens within a step.

use super::Executor;
use crate::lang::fast_paths;
use crate::lang::fault::{Fault, FaultKind, Result};
use crate::lang::value::{Closure, Value};
use crate::physics::{Axis, JointId, ShaftRef};
use crate::schedule::{
    AngleWindow, Job, Permissions, ScopeId, ScopeKind, ScopeRef, StandingForm, seconds, ticks,
};

impl Executor<'_> {
    fn standing(&mut self, id: ScopeId) -> Option<&mut StandingForm> {
        self.schedule().scopes[id].kind.standing_mut()
    }

    fn window(&mut self, id: ScopeId) -> Option<&mut AngleWindow> {
        match self.standing(id)? {
            StandingForm::OverAngle { window, .. } => Some(window),
            _ => None,
        }
    }

    /// Cuts the pass that is running, if any, and then perhaps starts another.
    pub(super) fn replace_pass(&mut self, id: ScopeId, next: Option<Option<Value>>) {
        let standing = self.schedule().reference(id);
        let running = self.schedule().children(id).next();
        if running.is_some_and(|pass| self.is_spared(pass)) {
            return;
        }
        if let Some(event) = next {
            self.push(Job::Pass(standing, event));
        }
        if let Some(pass) = running {
            self.end(pass, Ok(Value::Nil));
        }
    }

    fn restart_pass(&mut self, id: ScopeId) {
        self.replace_pass(id, Some(None));
    }

    fn run_each_step(&mut self, id: ScopeId, forms: Closure) {
        let schedule = self.cx.scene.schedule();
        let scope = &schedule.scopes[id];
        let pass = self.cx.scene.renewable_pass(scope).map(|pass| pass.id);
        match pass.filter(|_| fast_paths::are_on() && !self.has_imagined()) {
            Some(pass) => {
                self.ended_actions = self.cx.scene.renew_pass(pass);
                self.cx.turn_began = self.cx.heap.meter.fuel();
                self.start_task(pass, Permissions::OneStep(id), forms, &[]);
                self.ended_actions = None;
            }
            // One that began between steps, or for an event, has had its turn for this step.
            None if scope
                .last_child()
                .is_some_and(|pass| schedule.scopes[pass].started == schedule.clock.now) => {}
            None => self.restart_pass(id),
        }
    }

    /// A standing form's first turn.
    pub(super) fn begin_standing(&mut self, id: ScopeId) -> Result<()> {
        match self.standing(id) {
            Some(StandingForm::Every { .. }) => self.fire_timer(id),
            Some(StandingForm::Record { .. }) => self.read_record(id)?,
            Some(StandingForm::OverAngle { window, .. }) => {
                let shaft = window.shaft;
                self.begin_window(id, shaft);
            }
            _ => self.watch_standing(id)?,
        }
        Ok(())
    }

    /// Puts a window where its shaft is, with no crossings on the way.
    fn begin_window(&mut self, id: ScopeId, shaft: ShaftRef) {
        let (clock, joint) = (self.schedule().clock, self.joint_of(shaft));
        let reading = self.cx.world.shaft(shaft).unwrap_or_default();
        let Some(window) = self.window(id) else { return };
        window.joint = joint;
        window.begin(reading, seconds(clock.now - clock.start));
        let is_inside = window.is_inside();
        self.predict_crossing(id);
        if is_inside != self.schedule().children(id).next().is_some() {
            self.replace_pass(id, is_inside.then_some(None));
        }
    }

    /// A watcher's turn at a step's start.
    #[inline]
    pub(super) fn watch(&mut self, id: ScopeId) {
        let schedule = self.schedule();
        let outcome = match schedule.scopes[id].kind {
            ScopeKind::Until(test) => match self.read_in(id, test) {
                Ok(value) if !value.is_true() => return,
                outcome => outcome.map(|_| Value::Bool(true)),
            },
            ScopeKind::NextStep if schedule.clock.now > schedule.scopes[id].started => Ok(Value::Nil),
            _ => match self.watch_standing(id) {
                Ok(()) => return,
                Err(fault) => Err(fault),
            },
        };
        match outcome {
            Ok(value) => self.end(id, Ok(value)),
            Err(fault) => self.fail_watcher(id, fault),
        }
    }

    pub(super) fn fail_watcher(&mut self, id: ScopeId, fault: Fault) {
        if matches!(fault.kind, FaultKind::Guardable) && self.end_by_guard(id, &fault) {
            return;
        }
        let (scope, failure) = (self.schedule().reference(id), self.failure(id, fault));
        self.fail_above(scope, failure);
    }

    fn watch_standing(&mut self, id: ScopeId) -> Result<()> {
        let clock = self.schedule().clock;
        match self.standing(id) {
            Some(&mut StandingForm::EachStep(forms)) => self.run_each_step(id, forms),
            Some(&mut StandingForm::Whenever { test, .. }) => {
                let holds = self.read_in(id, test)?.is_true();
                if holds != self.schedule().children(id).next().is_some() {
                    self.replace_pass(id, holds.then_some(None));
                }
            }
            Some(&mut StandingForm::Always(check)) => self.read_in(id, check).map(drop)?,
            Some(StandingForm::OverAngle { window, .. }) => {
                let (shaft, joint, scope) = (window.shaft, window.joint, self.schedule().reference(id));
                let has_changed = !self.cx.world.contains(shaft.body) || self.joint_of(shaft) != joint;
                if has_changed && self.cx.world.contains(shaft.body) && shaft.axis == Axis::Own {
                    // The angle now has another zero, but the shaft has not turned.
                    self.begin_window(id, shaft);
                } else if has_changed {
                    self.push(Job::Cancel(scope));
                } else if let (Ok(reading), Some(window)) = (self.cx.world.shaft(shaft), self.window(id)) {
                    let cell = window.observe(reading, clock.dt());
                    self.push(Job::Cross(scope, cell));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn joint_of(&self, ShaftRef { body, axis }: ShaftRef) -> Option<JointId> {
        let world = &self.cx.world;
        match axis {
            Axis::Own => world.joint_of(body),
            Axis::Joint(joint) => world.own.contains_joint(joint).then_some(joint),
            Axis::Local(_) | Axis::World(_) => None,
        }
    }

    /// A scope's timer has rung.
    pub(super) fn fire_timer(&mut self, id: ScopeId) {
        let (now, scope) = (self.schedule().clock.now, self.schedule().reference(id));
        match &self.schedule().scopes[id].kind {
            ScopeKind::Until(_) => self.end(id, Ok(Value::Bool(false))),
            kind => match kind.standing() {
                Some(&StandingForm::Every { period, .. }) => {
                    self.schedule().set_timer(id, now.saturating_add(period));
                    self.restart_pass(id);
                }
                Some(StandingForm::OverAngle { window, .. }) => {
                    if let Some((_, cell)) = window.predicted.filter(|(at, _)| *at == now) {
                        self.push(Job::Cross(scope, cell));
                    }
                }
                _ => self.end(id, Ok(Value::Nil)),
            },
        }
    }

    /// Crosses one edge of an angle window on the way to the interval `goal`. Once there, predicts the next crossing.
    pub(super) fn cross(&mut self, scope: ScopeRef, goal: i64) {
        if self.schedule().live(scope).is_none() {
            return;
        }
        let Some(window) = self.window(scope.id) else { return };
        if window.cell == goal {
            return self.predict_crossing(scope.id);
        }
        window.cell = window.toward(goal);
        let is_inside = window.is_inside();
        self.push(Job::Cross(scope, goal));
        self.replace_pass(scope.id, is_inside.then_some(None));
    }

    fn predict_crossing(&mut self, id: ScopeId) {
        let clock = self.schedule().clock;
        let Some(window) = self.window(id) else { return };
        let crossing =
            window.next_crossing().map(|next| (clock.start.saturating_add(ticks(next.after)), next.cell));
        let due = crossing.map(|(at, cell)| (at.max(clock.now), cell)).filter(|(at, _)| *at < clock.end);
        window.predicted = due;
        if let Some((at, _)) = due {
            self.schedule().set_timer(id, at);
        }
    }

    pub(super) fn read_record(&mut self, id: ScopeId) -> Result<()> {
        if let Some(&mut StandingForm::Record { expr, .. }) = self.standing(id) {
            let read = *self.read_in(id, expr)?;
            if let Some(StandingForm::Record { value, .. }) = self.standing(id) {
                *value = read;
            }
        }
        Ok(())
    }
}
