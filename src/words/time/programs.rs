//! Programs, the target, and printing.

use crate::words::prelude::*;

words! { spawn, spawn_on, program, stop, is_running, halt, bind, target, print, println }

/// Starts the forms as an independent program, with the same target. Gives its handle.
/// > (let [timer (spawn (wait 1s))] (running? timer)) ;=> true
#[word(Instant)]
fn spawn(forms: Forms) -> Result<Request> {
    Ok(Request::Spawn(forms, None))
}

/// Like `spawn`, but the body is the program's target, and its removal cuts the program.
/// > (let [crate (body (ball 1)) pusher (spawn-on crate (force [5N 0 0]))]
/// >   (remove crate)
/// >   (running? pusher)) ;=> false
#[word(Instant, check = SetsTarget)]
fn spawn_on(b: BodyId, forms: Forms) -> Result<Request> {
    Ok(Request::SpawnOn(b, forms))
}

/// Like `spawn`, but with a name. It replaces a program of that name on the same target.
/// > (program "blink" (wait 1s))
/// > (running? "blink") ;=> true
#[word(Instant)]
fn program(heap: &mut Heap, name: String, forms: Forms) -> Result<Request> {
    Ok(Request::Spawn(forms, Some(heap.new_string(&name))))
}

/// Cuts a program, given by handle or by name. One that has ended is left alone.
/// > (let [timer (spawn (wait 1s))] (stop timer) (running? timer)) ;=> false
#[word(Instant, check = MayExit)]
fn stop(cx: &Cx, program: Arg) -> Result<Request> {
    Ok(cx.find_program(program)?.map_or(Request::Continue(Value::Nil), Request::Stop))
}

/// Whether a program, given by handle or by name, has yet to end.
/// > (running? (spawn (+ 1 1))) ;=> false
#[word("running?", Sensor)]
fn is_running(cx: &Cx, program: Arg) -> Result<bool> {
    Ok(cx.find_program(program)?.is_some())
}

/// Ends the run: every program is cut.
/// > (spawn (after 1s (halt)))
#[word(Instant, check = MayExit)]
fn halt() -> Result<Request> {
    Ok(Request::Halt)
}

/// Makes `body` the target of the forms, of the functions that they call and of the tasks that they start. It is not
/// a scope. If the body is removed, the forms are cut and it gives `nil`. If they remove it
/// themselves, that happens when they next wait or use the target.
/// > (body "Ball" (ball 10cm) :mass 3kg)
/// > (bind "Ball" (mass)) ;=> 3
#[word(check = RunsInline, check = SetsTarget)]
fn bind(body: BodyId, #[arg(Inline)] _forms: ()) -> Result<Request> {
    Ok(Request::Bind(body))
}

/// The target, even if it has just been removed.
/// > (bind (body "Ball" (ball 10cm)) (= (self) "Ball")) ;=> true
#[word("self", Sensor, check = Steady, check = GivesTarget)]
fn target(cx: &mut Cx) -> Result<Value> {
    cx.body(None).map(|body| cx.body_handle(body)).or_else(|fault| cx.former_target().ok_or(fault))
}

/// Prints the values with spaces between. In an action's argument, a watched test or a record, it prints at each
/// reading.
/// > (print "x =" 1)
#[word(has_effects, prints_in_macro(spaced))]
fn print(cx: &mut Cx, values: Rest) -> Result<()> {
    write(cx, values.values, "")
}

/// Like `print`, and ends the line.
/// > (println "x =" 1)
#[word(has_effects, prints_in_macro(|heap, values| Ok(spaced(heap, values)? + "\n")))]
fn println(cx: &mut Cx, values: Rest) -> Result<()> {
    write(cx, values.values, "\n")
}

fn spaced(heap: &Heap, values: &[Value]) -> Result<String> {
    Ok(values.iter().map(|value| heap.display(*value)).collect::<Result<Vec<_>>>()?.join(" "))
}

fn write(cx: &mut Cx, values: &[Value], end: &str) -> Result<()> {
    let text = spaced(cx.heap, values)? + end;
    cx.heap.meter.charge(100 + text.len())?;
    cx.heap.reserve(cx.scene.outbox().output.len() + text.len())?;
    cx.scene.outbox_mut().output.push_str(&text);
    cx.heap.changes += 1;
    cx.scene.outbox_mut().harmless_changes += 1;
    Ok(())
}

impl Cx<'_> {
    /// A name means the program on this target, or else the one on none, or else the only one.
    pub fn find_program(&self, arg: Arg) -> Result<Option<ProgramRef>> {
        let schedule = self.scene.schedule();
        let name = match arg.value {
            Value::Handle(Handle { kind: HandleKind::Program, id, .. }) => {
                let program = ProgramRef::from_bits(id);
                return Ok(schedule.program(program).and_then(|found| found.root).map(|_| program));
            }
            Value::Str(name) => self.heap.str(name),
            _ => return Err(arg.mismatch("a program's handle or name")),
        };
        let on = |target| schedule.named.get(&(name.to_owned(), target));
        let mut all =
            schedule.named.range((name.to_owned(), None)..).take_while(|((other, _), _)| other == name);
        let found = match (on(self.here.target).or(on(None)), self.here.target) {
            (None, None) => match (all.next(), all.next()) {
                (_, Some(_)) => {
                    return Err(arg
                        .error(format!("several bodies have a program named \"{name}\""))
                        .hint("say whose, with `(bind \"Name\" …)`"));
                }
                (only, None) => only.map(|(_, id)| id),
            },
            (found, _) => found,
        };
        Ok(found.map(|id| schedule.program_reference(*id)))
    }
}
