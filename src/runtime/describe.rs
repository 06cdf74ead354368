//! What each program is waiting for, where, and which bodies it drives.

use super::ProgramHandle;
use super::prelude::*;
use super::records::OBSERVER;
use crate::schedule::{Listener, NEVER, Scope};

/// A running program, as it is between steps.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProgramInfo {
    /// As given to `program`.
    pub name: Option<String>,
    /// The form that started it.
    pub place: Option<Place>,
    /// Outer forms before inner ones, and otherwise in starting order.
    pub activities: Vec<Activity>,
    /// The bodies on which it has actions running.
    pub drives: BTreeSet<String>,
    /// The bodies to which it, or a part of it, is bound.
    pub targets: BTreeSet<String>,
}

/// One form of a program that is under way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Activity {
    /// What it is doing.
    pub state: ActivityState,
    /// The form, unless it is in the standard library.
    pub place: Option<Place>,
}

/// What a form that is under way is doing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ActivityState {
    /// `wait` or `during`, with the seconds that are left.
    Timed(f64),
    /// It waits for the next step.
    NextStep,
    /// `until`.
    Test,
    /// `wait-for` or `on`, with the type of event.
    Event(String),
    /// `every`, with its period in seconds.
    Every(f64),
    /// `whenever` or `over-angle`.
    Watching {
        /// Whether its forms are running.
        is_on: bool,
    },
    /// `each-step` or `always`.
    EachStep,
    /// `record`, with its column's name.
    Recording(String),
    /// An action.
    Acting {
        /// The body that it acts on.
        body: Option<String>,
        /// Whether it lasts until something outside its scope ends it.
        holds: bool,
    },
}

impl MotionRuntime {
    /// The running programs, in starting order.
    pub fn programs(&self) -> Vec<ProgramHandle> {
        let schedule = self.scene.schedule();
        let all = schedule.programs_in_order().into_iter();
        all.filter(|program| schedule.programs[program.id].owner != OBSERVER)
            .map(|program| self.handle(program))
            .collect()
    }

    /// What a program is doing, or `None` if it has ended.
    pub fn describe(&self, program: ProgramHandle) -> Option<ProgramInfo> {
        let schedule = self.scene.schedule();
        let program = self.running(program)?;
        let mut description = ProgramInfo {
            name: program.name().map(|name| self.heap.str(name).to_owned()),
            place: self.place_of(program.span),
            activities: Vec::new(),
            drives: BTreeSet::new(),
            targets: BTreeSet::new(),
        };
        let mut unseen: Vec<_> = program.root.into_iter().collect();
        while let Some(id) = unseen.pop() {
            let scope = &schedule.scopes[id];
            description.targets.extend(scope.target.and_then(|body| self.name_of(body)));
            description.activities.extend(self.activity_of(id));
            let first_action = description.activities.len();
            for action in self.scene.actions().of(scope) {
                let body = action.body().and_then(|body| self.name_of(body));
                description.drives.extend(body.clone());
                let state = ActivityState::Acting { body, holds: scope.is_holding };
                description.activities.push(Activity { state, place: self.place_of_code(action.arguments) });
            }
            description.activities[first_action..].reverse();
            unseen.extend(schedule.children(id));
        }
        Some(description)
    }

    /// The places of every program's activities. Any number of tasks at one form give it once.
    #[cfg(feature = "export")]
    pub(crate) fn places_under_way(&self) -> Vec<Place> {
        let mut spans = BTreeSet::new();
        for scope in self.scene.schedule().scopes.values() {
            spans.extend(self.span_of(scope));
            spans.extend(self.scene.actions().of(scope).map(|action| self.span_of_code(action.arguments)));
        }
        spans.into_iter().filter_map(|span| self.place_of(span)).collect()
    }

    /// The form of a scope that stands or waits.
    fn span_of(&self, scope: &Scope) -> Option<Span> {
        match &scope.kind {
            ScopeKind::Timed(_) | ScopeKind::NextStep | ScopeKind::Until(_) | ScopeKind::WaitFor(_) => {
                self.scene.schedule().tasks.get(scope.task?)?.fiber.span_at(&self.loaded, scope.resume_point)
            }
            kind => Some(self.span_of_code(kind.standing()?.code())),
        }
    }

    fn activity_of(&self, id: ScopeId) -> Option<Activity> {
        let schedule = self.scene.schedule();
        let scope = &schedule.scopes[id];
        let event = |listener: &Listener| ActivityState::Event(self.heap.name(listener.kind).to_owned());
        if let Some(standing) = scope.kind.standing() {
            let state = match standing {
                StandingForm::On { listener, .. } => event(listener),
                StandingForm::Every { period, .. } => ActivityState::Every(seconds(*period)),
                StandingForm::Whenever { .. } | StandingForm::OverAngle { .. } => {
                    ActivityState::Watching { is_on: schedule.children(id).next().is_some() }
                }
                StandingForm::EachStep(_) | StandingForm::Always(_) => ActivityState::EachStep,
                StandingForm::Record { name, .. } => {
                    ActivityState::Recording(self.heap.str(*name).to_owned())
                }
            };
            return Some(Activity { state, place: self.place_of_code(standing.code()) });
        }
        let state = match &scope.kind {
            ScopeKind::Timed(NEVER) => ActivityState::Timed(f64::INFINITY),
            ScopeKind::Timed(end) => ActivityState::Timed(seconds(end.saturating_sub(schedule.clock.start))),
            ScopeKind::NextStep => ActivityState::NextStep,
            ScopeKind::Until(_) => ActivityState::Test,
            ScopeKind::WaitFor(listener) => event(listener),
            _ => return None,
        };
        Some(Activity { state, place: self.span_of(scope).and_then(|span| self.place_of(span)) })
    }

    fn name_of(&self, body: BodyId) -> Option<String> {
        self.physics.contains(body).then(|| self.physics.name(body).to_owned())
    }

    fn place_of_code(&self, code: Closure) -> Option<Place> {
        self.place_of(self.span_of_code(code))
    }

    fn span_of_code(&self, code: Closure) -> Span {
        self.loaded.code[code.function].span
    }

    /// Gives no place in the standard library, whose text would tell a user nothing.
    fn place_of(&self, span: Span) -> Option<Place> {
        Place::new(&self.loaded, span, None).filter(|_| self.loaded.is_users(span))
    }
}
