//! A prompt's view of a scene: the last value shown, and the locals that a breakpoint has put in reach.

use super::locals::{LAST_VALUE, without_shadowed};
use super::prelude::*;
use super::programs::{Forms, Returned};
use super::replay::journal::{Given, LocalsOf, Text};
use super::{ProgramHandle, Value, scene_time};
use crate::lang::loaded_code::USER;
use crate::lang::read::tokens;
use crate::lang::value::Value as ScriptValue;
use crate::lang::vm::Locals;

/// What a prompt remembers. It is no part of the scene, and so outlasts a seek.
#[derive(Default)]
pub struct Prompt {
    /// `*1` as data, for when the scene does not have the value itself.
    last_value: Value,
    /// The index in the journal of the entry that gave it, if that is there.
    last_entry: Option<u64>,
    /// The program whose breakpoint has paused the scene. Its locals stay in reach while the user steps and seeks.
    followed: Option<ProgramHandle>,
}

/// A text that is ready to be entered.
pub struct PromptEntry<'a> {
    pub source: &'a str,
    pub text: &'a str,
    given: Option<Given>,
    /// The length of the journal before it.
    edits: u64,
}

/// Each a name, and a value cut short.
pub type ShownLocals = Vec<(Arc<str>, String)>;

/// A breakpoint that has just been reached.
pub struct Pause {
    pub program: Option<ProgramHandle>,
    pub place: Option<Place>,
    /// In seconds.
    pub time: f64,
    pub target: Option<String>,
    pub locals: ShownLocals,
    /// How many more times one was reached in the same step.
    pub later_hits: u64,
}

impl Pause {
    /// Lines that say where and when it was, and list the locals. They name no place in the source `unnamed`.
    pub fn notes(&self, program_number: Option<usize>, unnamed: Option<&str>) -> Vec<String> {
        let mut first = "breakpoint".to_owned();
        let place = self.place.iter().filter(|place| Some(place.file()) != unnamed);
        first.extend(place.map(|place| format!(" at {}:{}", place.file(), place.line())));
        first += &format!(", reached at {}", scene_time(self.time));
        first.extend(program_number.map(|number| format!(" by program {number}")));
        first.extend(self.target.iter().map(|target| format!(", with the target \"{target}\"")));
        let locals = self.locals.iter().map(|(name, value)| format!("  {name} = {value}"));
        let later = (self.later_hits > 0)
            .then(|| format!("this is the first of {} times that one was reached", self.later_hits + 1));
        std::iter::once(first).chain(locals).chain(later).collect()
    }
}

impl Prompt {
    /// Makes a value `*1`. Call straight after the entry that gave it.
    pub fn remember(&mut self, runtime: &MotionRuntime, entry: &PromptEntry, value: Returned) {
        self.last_value = runtime.exported(value.0);
        let kept = runtime.scene.outbox().last_entered.map(|(index, _)| index);
        self.last_entry = kept.filter(|index| *index >= entry.edits);
    }

    /// Follows the program of the breakpoint that the scene has just reached, if it has.
    pub fn pause(&mut self, runtime: &MotionRuntime) -> Option<Pause> {
        let reached = runtime.scene.outbox().breakpoint.as_ref()?;
        self.followed = reached.program.map(|program| runtime.handle(program));
        Some(Pause {
            program: self.followed,
            place: Place::new(&runtime.loaded, reached.span, None),
            time: seconds(reached.time),
            target: reached.target.clone(),
            locals: runtime.shown(&reached.locals),
            later_hits: reached.later_hits,
        })
    }

    /// Call when the scene runs on.
    pub fn resume(&mut self) {
        self.followed = None;
    }

    /// Those that an entry can use, or `None` if no breakpoint has put any in reach.
    pub fn locals(&self, runtime: &MotionRuntime) -> Option<ShownLocals> {
        Some(runtime.shown(&runtime.locals_of(&self.locals_owner(runtime)?)))
    }

    /// The target that goes with those locals.
    pub fn target(&self, runtime: &MotionRuntime) -> Option<String> {
        let name = match &runtime.scene.outbox().breakpoint {
            Some(reached) => reached.target.clone()?,
            None => {
                let mut targets = runtime.describe(self.followed?)?.targets.into_iter();
                targets.next().filter(|_| targets.next().is_none())?
            }
        };
        runtime.body(&name).is_some().then_some(name)
    }

    fn locals_owner(&self, runtime: &MotionRuntime) -> Option<LocalsOf> {
        if runtime.scene.outbox().breakpoint.is_some() {
            return Some(LocalsOf::Breakpoint);
        }
        let program = self.followed.filter(|program| runtime.is_running(*program))?.0;
        Some(LocalsOf::Program { form: Text(runtime.starting_form(program)?.into()), number: program.serial })
    }

    /// Gives a text the locals and the `*1` that it names.
    pub fn entry<'a>(
        &self,
        runtime: &MotionRuntime,
        source: &'a str,
        text: &'a str,
    ) -> Result<PromptEntry<'a>, Error> {
        let words: BTreeSet<&str> = tokens(text).map(|token| &text[token.range()]).collect();
        let is_used =
            |owner: &LocalsOf| runtime.locals_of(owner).iter().any(|(name, _)| words.contains(&**name));
        let mut given = Given { locals: self.locals_owner(runtime).filter(is_used), ..Given::default() };
        let uses_last = words.contains(LAST_VALUE) && runtime.loaded.find(USER, LAST_VALUE).is_none();
        if uses_last {
            // A replay with other sources or parameters may have given another value at that entry.
            let is_kept =
                |(index, value)| Some(index) == self.last_entry && runtime.exported(value) == self.last_value;
            given.last_value = runtime.scene.outbox().last_entered.is_some_and(is_kept);
            if !given.last_value && !is_data(&self.last_value) {
                let hint = "only data outlasts a seek: enter the form again, and name its value with `def`";
                return Err(Error::new("`*1` is gone, since it held a function or an object", hint));
            }
            given
                .values
                .extend((!given.last_value).then(|| (LAST_VALUE.into(), Data(self.last_value.clone()))));
        }
        let given = (uses_last || given.locals.is_some()).then_some(given);
        Ok(PromptEntry { source, text, given, edits: runtime.journal.len() as u64 })
    }
}

impl PromptEntry<'_> {
    /// What it is given, as data that another scene can be given too. Call before it is entered.
    pub(super) fn given_as_data(&self, runtime: &mut MotionRuntime) -> Option<Given> {
        let values = runtime.given_values(Some(self.given.as_ref()?), self.text).ok()?;
        let values =
            values.into_iter().map(|(name, value)| (name.to_string(), Data(runtime.exported(value))));
        Some(Given { values: values.filter(|(_, Data(value))| is_data(value)).collect(), ..Given::default() })
    }
}

fn is_data(value: &Value) -> bool {
    match value {
        Value::Opaque(_) => false,
        Value::List(items) | Value::Vector(items) => items.iter().all(is_data),
        Value::Map(entries) => entries.iter().all(|(key, value)| is_data(key) && is_data(value)),
        _ => true,
    }
}

impl MotionRuntime {
    /// Whether the scene has a [length](Self::length), and has lasted that long.
    pub(crate) fn has_reached_length(&self) -> bool {
        self.length().is_some_and(|length| crate::schedule::ticks(length) <= self.scene.clock().start)
    }

    /// Starts each form of a text as a program, as a prompt does.
    pub(crate) fn enter(
        &mut self,
        entry: &PromptEntry,
        target: Option<&str>,
    ) -> Result<Vec<ProgramHandle>, Error> {
        self.start_entry(entry, target, self.has_future())
    }

    /// As `enter`, for a caller that has edits of its own yet to replay: forms that fail, or only read and
    /// print, leave the run and its journal as they were.
    pub(crate) fn enter_or_undo(
        &mut self,
        entry: &PromptEntry,
        target: Option<&str>,
    ) -> Result<Vec<ProgramHandle>, Error> {
        self.start_entry(entry, target, true)
    }

    fn start_entry(
        &mut self,
        PromptEntry { source, text, given, .. }: &PromptEntry,
        target: Option<&str>,
        keeps_future: bool,
    ) -> Result<Vec<ProgramHandle>, Error> {
        let (mode, owner, given) = (&Mode::Prompt, Owner::PROMPT, given.as_ref());
        self.start_undoably(Forms { source, text, mode, owner, target, given }, keeps_future)
    }

    /// A value as `pr-str` shows it, with a step's worth of fuel.
    pub(crate) fn print(&self, value: Returned) -> Result<String, Fault> {
        self.heap.meter.refill();
        self.limits().with_stack_for_data(|| self.heap.print(value.0))
    }

    /// A program's locals, by the form that has them. One that an outer form has shown is not shown again.
    pub(crate) fn program_locals(&self, program: ProgramHandle) -> Vec<(Option<Place>, ShownLocals)> {
        let mut seen = BTreeSet::new();
        let news = |(span, locals)| {
            let mut locals = self.shown(&without_shadowed(locals));
            locals.retain(|local| seen.insert(local.clone()));
            (!locals.is_empty()).then(|| (Place::new(&self.loaded, span, None), locals))
        };
        self.locals_by_form(program.0).into_iter().filter_map(news).collect()
    }

    fn shown(&self, locals: &Locals) -> ShownLocals {
        self.heap.meter.refill();
        // Three numbers in full are longer than a brief value may be.
        let whole =
            |value| matches!(value, ScriptValue::Vec3(_)).then(|| self.heap.print(value).ok()).flatten();
        let shown = |value| whole(value).unwrap_or_else(|| self.heap.brief(value));
        locals.iter().map(|(name, value)| (name.clone(), shown(*value))).collect()
    }

    /// A value that passes a limit counts as one that is not data.
    fn exported(&self, value: ScriptValue) -> Value {
        let exported = self.limits().with_stack_for_data(|| Exporter::new(&self.heap).export(value));
        exported.unwrap_or_else(|_| Value::Opaque(self.heap.brief(value)))
    }
}
