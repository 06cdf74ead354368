//! Adding, removing and ordering the scopes of the tree.

use std::cmp::Ordering;

use super::{Pass, Permissions, StandingForm, Tick, seconds};
use super::{Pool, ProgramId, ResumeToken, Schedule, Scope, ScopeId, ScopeKind, ScopeRef, Task, TaskId};
use crate::physics::BodyId;

impl Schedule {
    #[inline]
    pub fn add_root(&mut self, kind: ScopeKind, program: ProgramId, target: Option<BodyId>) -> ScopeId {
        self.task_count += usize::from(kind.begins_task());
        let scope = Scope {
            kind,
            serial: self.serial(),
            started: self.clock.now,
            program,
            target,
            task: None,
            resume_point: Default::default(),
            parent: None,
            last_child: None,
            earlier: None,
            later: None,
            last_action: None,
            has_trailing_action: false,
            is_holding: false,
            is_bound: false,
        };
        self.scopes.insert(scope)
    }

    /// Adds a scope under `parent`, and to whichever lists its kind needs to get its turns.
    pub fn open(&mut self, parent: ScopeId, kind: ScopeKind, target: Option<BodyId>) -> ScopeId {
        let id = self.add_root(kind, self.scopes[parent].program, target);
        let earlier = self.scopes[parent].last_child.replace(id);
        if let Some(earlier) = earlier {
            self.scopes[earlier].later = Some(id);
        }
        (self.scopes[id].parent, self.scopes[id].earlier) = (Some(parent), earlier);
        let (scope, reference) = (&self.scopes[id], self.reference(id));
        if let Some(listener) = scope.kind.listener() {
            self.events.listen(listener, id);
        }
        if let Some(StandingForm::Record { .. }) = scope.kind.standing() {
            self.turns.records.push(reference);
        }
        if scope.kind.is_watcher() {
            self.watch(id);
        }
        id
    }

    /// Makes a scope end when its target is removed.
    pub fn bind(&mut self, id: ScopeId) {
        if let Some(body) = self.scopes[id].target {
            self.scopes[id].is_bound = true;
            self.bound.insert((body, id));
        }
    }

    /// Outermost first.
    pub fn bound_to(&self, body: BodyId) -> impl DoubleEndedIterator<Item = ScopeRef> {
        let bound = self.bound.range((body, ScopeId::FIRST)..(body, ScopeId::NONE));
        let mut scopes: Vec<_> = bound.map(|(_, id)| self.reference(*id)).collect();
        scopes.sort_unstable();
        scopes.into_iter()
    }

    /// Whether a scope, or one around it, ends with this body.
    pub fn is_inside_bound(&self, id: ScopeId, body: BodyId) -> bool {
        self.ancestors(id).any(|(_, scope)| scope.bound_body() == Some(body))
    }

    pub fn begin_task(&mut self, scope: ScopeId, permissions: Permissions) -> TaskId {
        let task = Task {
            fiber: Default::default(),
            innermost: scope,
            token: self.serial(),
            permissions,
            has_waited: false,
        };
        *self.scopes[scope].task.insert(self.tasks.insert(task))
    }

    /// Frees the task that began in `scope`, which may stay as a hold.
    pub fn end_task(&mut self, scope: ScopeId) {
        if let Some(task) = self.scopes[scope].task.take() {
            self.fiber_bytes -= self.tasks.remove(task).fiber.bytes();
        }
    }

    /// Invalidates the task's earlier tokens.
    pub fn issue_token(&mut self, task: TaskId) -> ResumeToken {
        let number = self.serial();
        self.tasks[task].token = number;
        ResumeToken { task, number }
    }

    pub fn is_valid(&self, token: ResumeToken) -> bool {
        self.tasks.get(token.task).is_some_and(|task| task.token == token.number)
    }

    /// Removes a scope that has no children.
    #[inline]
    pub fn remove(&mut self, id: ScopeId) -> Scope {
        if self.scopes[id].kind.begins_task() {
            self.task_count -= 1;
            self.end_task(id);
        }
        let scope = self.scopes.remove(id);
        if let Some(earlier) = scope.earlier {
            self.scopes[earlier].later = scope.later;
        }
        match (scope.later, scope.parent) {
            (Some(later), _) => self.scopes[later].earlier = scope.earlier,
            (None, Some(parent)) => self.scopes[parent].last_child = scope.earlier,
            (None, None) => {}
        }
        if let Some(listener) = scope.kind.listener() {
            self.events.ignore(listener, id);
        }
        if let Some(body) = scope.bound_body() {
            self.bound.remove(&(body, id));
        }
        self.turns.has_ended_watchers |= scope.kind.is_watcher();
        scope
    }

    pub fn reference(&self, id: ScopeId) -> ScopeRef {
        ScopeRef { serial: self.scopes[id].serial, id }
    }

    #[inline(always)]
    pub fn live(&self, scope: ScopeRef) -> Option<&Scope> {
        self.scopes.get(scope.id).filter(|found| found.serial == scope.serial)
    }

    /// Later before earlier.
    pub fn children(&self, id: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(self.scopes[id].last_child, |child| self.scopes[*child].earlier)
    }

    /// `id` first.
    pub fn ancestors(&self, id: ScopeId) -> impl Iterator<Item = (ScopeId, &Scope)> {
        lineage(&self.scopes, id).map(|id| (id, &self.scopes[id]))
    }

    /// The scope to which an action that starts inside `id` belongs.
    pub fn nearest_scope(&self, id: ScopeId) -> ScopeId {
        self.ancestors(id).find(|(_, scope)| !scope.kind.is_transparent()).map_or(id, |(id, _)| id)
    }

    /// Lists a subtree in the order of cancellation: children first, later before earlier, and a scope's own
    /// `defer`s after its other children.
    pub fn cancellation_order(&self, id: ScopeId, list: &mut Vec<ScopeId>, stack: &mut Vec<ScopeId>) {
        // That is the reverse of an order in which each scope comes before its children.
        list.clear();
        stack.push(id);
        while let Some(id) = stack.pop() {
            list.push(id);
            let first = stack.len();
            stack.extend(self.children(id));
            stack[first..].sort_by_key(|child| match &self.scopes[*child].kind {
                ScopeKind::Defer(_) => 2,
                kind => u8::from(!kind.is_inline()),
            });
        }
        list.reverse();
    }

    /// Whether a holding scope has nothing left to hold.
    pub fn is_empty(&self, id: ScopeId) -> bool {
        let is_defer = |child| matches!(self.scopes[child].kind, ScopeKind::Defer(_));
        self.scopes[id].last_action.is_none() && self.children(id).all(is_defer)
    }

    /// Whether all that is left under `id` only observes. `is_at_rest` tells that of a scope's actions.
    pub fn is_passive(&self, id: ScopeId, is_at_rest: &impl Fn(&Scope) -> bool) -> bool {
        let mut unseen = vec![id];
        while let Some(id) = unseen.pop() {
            let scope = &self.scopes[id];
            let only_waits_for_children = scope.is_holding || scope.last_child.is_some();
            let is_passive = match &scope.kind {
                ScopeKind::StandingForm(standing) => standing.is_passive(),
                ScopeKind::Defer(_) => true,
                ScopeKind::Timed(_) | ScopeKind::NextStep | ScopeKind::Until(_) | ScopeKind::WaitFor(_) => {
                    false
                }
                _ => only_waits_for_children,
            };
            if !is_passive || !is_at_rest(scope) {
                return false;
            }
            unseen.extend(self.children(id));
        }
        true
    }

    /// The time since the nearest scope around `id` began. `each-step` does not count as one.
    pub fn elapsed(&self, id: ScopeId, now: Tick) -> f64 {
        let is_scope = |kind: &ScopeKind| {
            !kind.is_transparent()
                && !matches!(kind, ScopeKind::StandingForm(_) | ScopeKind::Pass(Pass::OneStep(_)))
        };
        let nearest = self.ancestors(id).find(|(_, scope)| is_scope(&scope.kind));
        seconds(nearest.map_or(0, |(_, scope)| now.saturating_sub(scope.started)))
    }

    /// How far through the nearest `during` or angle window around `id` it is.
    pub fn progress(&self, id: ScopeId, now: Tick) -> Option<f64> {
        self.ancestors(id).find_map(|(_, scope)| match (&scope.kind, scope.kind.standing()) {
            (ScopeKind::Timed(end), _) => {
                Some(now.saturating_sub(scope.started) as f64 / (end - scope.started) as f64)
            }
            (_, Some(StandingForm::OverAngle { window, .. })) => {
                Some(window.progress(seconds(now - self.clock.start)))
            }
            _ => None,
        })
    }
}

fn lineage(scopes: &Pool<Scope>, id: ScopeId) -> impl Iterator<Item = ScopeId> {
    std::iter::successors(Some(id), |id| scopes[*id].parent)
}

/// Who goes first at equal times, within one program: a scope before what is inside it, then standing
/// forms and branches in starting order, and last the form in which the task itself waits.
pub(super) fn order(scopes: &Pool<Scope>, a: ScopeId, b: ScopeId) -> Ordering {
    let (depth_a, depth_b) = (lineage(scopes, a).count(), lineage(scopes, b).count());
    let common = depth_a.min(depth_b);
    let level = lineage(scopes, a).skip(depth_a - common).zip(lineage(scopes, b).skip(depth_b - common));
    let rank = |id: ScopeId| (scopes[id].kind.is_inline(), scopes[id].serial);
    match level.take_while(|(a, b)| a != b).last() {
        Some((a, b)) => rank(a).cmp(&rank(b)),
        None => depth_a.cmp(&depth_b),
    }
}
