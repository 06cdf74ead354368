//! `eval` and `call`: queries, which run script at once for its value. A query becomes an ordinary program, and is
//! cancelled if it would wait. It uses up no program number or random stream, so reading changes no later hash.

use super::script::{Script, check_name};
use super::value::{Value, import};
use crate::lang::value::Value as Inner;
use crate::runtime::HostWorld;
use crate::runtime::host_world::CallKind;
use crate::runtime::prelude::*;
use crate::scene::FaultReport;
use crate::schedule::ProgramRole;

/// Owns a query's `defer`s while they run. It differs from the owner of every source and added record.
const QUERY: Owner = Owner(u32::MAX - 1);

enum Query<'a> {
    Text(&'a str),
    Call(&'a str, &'a [Value]),
}

impl Query<'_> {
    fn edit(&self, journal: &mut Journal) -> Edit {
        match *self {
            Self::Text(text) => Edit::Eval(journal.share(text)),
            Self::Call(function, arguments) => Edit::Call {
                function: journal.share(function),
                arguments: arguments.iter().cloned().map(Data).collect(),
            },
        }
    }
}

impl MotionRuntime {
    /// Runs forms one after another, now, and gives the last one's value. What they define is global.
    ///
    /// No time passes, and reading changes nothing: the run goes on to the same bits and draws the same random
    /// numbers as if it had not been asked.
    ///
    /// # Errors
    /// If the script does not load, or fails, or would wait; nothing of one that would wait is left running.
    /// These errors are not reported again. For a host's world, use [`eval_with`](Self::eval_with).
    pub fn eval(&mut self, script: &(impl Script + ?Sized)) -> Result<Value, Error> {
        self.answer(None, &Query::Text(&script.text()?))
    }

    /// Calls a script's function, or a word, as [`eval`](Self::eval) would, but compiles nothing after the first
    /// time.
    ///
    /// ```
    /// let mut rt = jounce::MotionRuntime::new();
    /// rt.set_source("rules", "(defn damage [speed] (* 10 speed))")?;
    /// assert_eq!(rt.call("damage", &[3.into()])?, 30.into());
    /// # Ok::<(), jounce::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `eval`.
    pub fn call(&mut self, function: &str, arguments: &[Value]) -> Result<Value, Error> {
        self.answer(None, &Query::Call(function, arguments))
    }

    /// [`eval`](Self::eval) in a host's world, before its step or after. Programs that are waiting to start do
    /// so first.
    ///
    /// # Errors
    /// As for `eval`, and if the runtime has a world of its own.
    pub fn eval_with(
        &mut self,
        world: &mut dyn HostWorld,
        script: &(impl Script + ?Sized),
    ) -> Result<Value, Error> {
        self.require_hosted("eval_with")?;
        self.answer(Some(world), &Query::Text(&script.text()?))
    }

    /// [`call`](Self::call) in a host's world. Programs that are waiting to start do so first.
    ///
    /// # Errors
    /// As for `eval`, and if the runtime has a world of its own.
    pub fn call_with(
        &mut self,
        world: &mut dyn HostWorld,
        function: &str,
        arguments: &[Value],
    ) -> Result<Value, Error> {
        self.require_hosted("call_with")?;
        self.answer(Some(world), &Query::Call(function, arguments))
    }

    fn answer(&mut self, mut world: Option<&mut dyn HostWorld>, query: &Query) -> Result<Value, Error> {
        match &mut world {
            Some(world) => {
                self.in_host_world(*world, CallKind::Question, |executor| executor.launch_waiting(false))
            }
            None if self.is_hosted => {
                return Err(Error::new(
                    "this runtime needs the host's world for that",
                    "use `eval_with` or `call_with`",
                ));
            }
            None => {}
        }
        let (programs_made, before) =
            (self.scene.schedule().programs_made, self.before_query(self.has_future()));
        let program = self.start_query(query)?;
        let answer = match world {
            Some(world) => {
                self.in_host_world(world, CallKind::Question, |executor| settle(executor, program))
            }
            None => self.execute_edit(|executor| settle(executor, program)),
        };
        // Programs are named by their number, which a query must not use up.
        if self.scene.schedule().programs_made == programs_made.wrapping_add(1) {
            self.scene.schedule_mut().programs_made = programs_made;
        }
        self.note_query(&before, answer.is_err(), |journal| query.edit(journal));
        answer
    }

    /// Compiles a query, and queues its program.
    fn start_query(&mut self, query: &Query) -> Result<ProgramRef, Error> {
        match query {
            Query::Text(text) => {
                let compiled = self.compile("eval", text, &Mode::Sequence)?;
                Ok(self.install(compiled, Owner::HOST, &[]).pop().expect("a sequence gives one program"))
            }
            Query::Call(function, arguments) => {
                check_name(function)?;
                let names: Vec<String> = (1..=arguments.len()).map(|number| format!(" %{number}")).collect();
                let text = format!("({function}{})", names.concat());
                let params = names.iter().map(|name| name[1..].into()).collect();
                let (form, arguments) = self.prepare_text("call", &text, params, arguments)?;
                let stream = self.scene.streams_mut().asked.child();
                Ok(self.line_up(&form, ProgramRole::Asked, Owner::HOST, stream, &arguments))
            }
        }
    }

    /// The results are not roots for the collector, so they are valid only until script next runs.
    pub(in crate::runtime) fn import_all(&mut self, values: &[Value]) -> Result<Vec<Inner>, Error> {
        values.iter().map(|value| self.import(value)).collect()
    }

    pub(in crate::runtime) fn import(&mut self, value: &Value) -> Result<Inner, Error> {
        self.heap.meter.refill();
        import(&mut self.heap, value).map_err(Error::from_fault)
    }
}

/// Runs a query that has been queued, and leaves nothing of it behind.
fn settle(executor: &mut Executor, program: ProgramRef) -> Result<Value, Error> {
    let scene = &*executor.cx.scene;
    let (whole, deferred) = (scene.schedule().programs[program.id].span, scene.deferred().len());
    executor.launch_waiting(false);

    let answer = if executor.cx.scene.schedule().program(program).is_some() {
        let still_running = still_running(executor, program, whole);
        let schedule = executor.cx.scene.schedule();
        let mut started = schedule.programs_in_order();
        started.retain(|other| {
            other.serial >= program.serial && schedule.programs[other.id].owner == Owner::HOST
        });
        started.into_iter().rev().for_each(|program| executor.stop(program));
        Err(Some(still_running))
    } else {
        let finished = executor.cx.scene.outbox().finished.iter().find(|(finished, _)| *finished == program);
        match finished.and_then(|(_, value)| *value) {
            Some(value) => Exporter::new(executor.cx.heap).export(value).map_err(Some),
            None => Err(None),
        }
    };
    // A top-level `defer` lasts as long as its source, and a query's ends here.
    let mut has_deferred = false;
    let added = executor.cx.scene.deferred_mut().iter_mut().skip(deferred);
    for (owner, _) in added.filter(|(owner, _)| *owner == Owner::HOST) {
        (*owner, has_deferred) = (QUERY, true);
    }
    if has_deferred {
        executor.stop_owned(|owner| owner == QUERY);
    }

    let (scene, loaded) = (&mut *executor.cx.scene, executor.cx.loaded);
    scene.outbox_mut().finished.retain(|(finished, _)| *finished != program);
    let time = scene.clock().now;
    answer.map_err(|fault| {
        let own = fault.map(|mut fault| {
            fault.span.get_or_insert(whole);
            FaultReport { severity: Severity::Error, fault, time, target: None, program: None }
        });
        let raised = scene.outbox_mut().faults.extract_if(.., |report| report.program == Some(program));
        let reports = own.into_iter().chain(raised);
        let problems: Vec<Problem> =
            reports.flat_map(|report| Problem::all_from_fault_report(report, loaded)).collect();
        match problems.is_empty() {
            true => Error::new("this failed, among too many other errors to keep", "see the next report"),
            false => Error::from_problems(problems),
        }
    })
}

/// The error for a query that is still running, at the form where it waits.
fn still_running(executor: &Executor, program: ProgramRef, whole: Span) -> Fault {
    let (schedule, loaded) = (executor.cx.scene.schedule(), executor.cx.loaded);
    let fault = Fault::new("this takes time, but the host wants its value at once")
        .hint("start forms that wait or last with `run`, or put them inside `(spawn …)`");
    let root = schedule.programs[program.id].root.map(|root| &schedule.scopes[root]);
    let mut fault = match root.filter(|root| !root.is_holding).and_then(|root| root.task) {
        Some(task) => schedule.tasks[task].fiber.site(loaded).locate(fault, executor.cx.heap),
        None => fault,
    };
    fault.span = fault.span.filter(|span| loaded.is_users(*span)).or(Some(whole));
    fault
}
