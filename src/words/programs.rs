//! Programs, the target, and printing.

use super::prelude::*;
use crate::lang::value::{Handle, HandleKind};
use crate::schedule::ProgramRef;

pub(super) fn declare(words: &mut Chapter) {
    words.request(
        instant("spawn")
            .passed("forms", Passing::Forms, ArgType::ANY)
            .doc("Starts the forms as an independent program, with the same target. Gives its handle.")
            .example("(let [timer (spawn (wait 1s))] (running? timer))\n;=> true"),
        |_, args| Ok(Request::Spawn(args.at(0).closure()?, None)),
    );
    words.request(
        instant("program")
            .param("name", ArgType::ANY)
            .passed("forms", Passing::Forms, ArgType::ANY)
            .doc("Like `spawn`, but with a name. It replaces a program of that name on the same target.")
            .example("(program \"blink\" (wait 1s))\n(running? \"blink\")\n;=> true"),
        |cx, args| {
            let name = args.at(0).text(cx.heap)?.to_owned();
            Ok(Request::Spawn(args.at(1).closure()?, Some(cx.heap.new_string(&name))))
        },
    );
    words.request(
        instant("stop")
            .param("program", ArgType::ANY)
            .doc("Cuts a program, given by handle or by name. One that has ended is left alone.")
            .example("(let [timer (spawn (wait 1s))] (stop timer) (running? timer))\n;=> false"),
        |cx, args| Ok(cx.find_program(args.at(0))?.map_or(Request::Continue(Value::Nil), Request::Stop)),
    );
    words.world(
        sensor("running?")
            .param("program", ArgType::ANY)
            .gives(ReturnRule::Truth)
            .doc("Whether a program, given by handle or by name, has yet to end.")
            .example("(running? (spawn (+ 1 1)))\n;=> false"),
        |cx, args| Ok(cx.find_program(args.at(0))?.is_some().into()),
    );
    words.request(
        instant("halt").doc("Ends the run: every program is cut.").example("(spawn (after 1s (halt)))"),
        |_, _| Ok(Request::Halt),
    );
    words.request(
        Word::new(Kind::Function, "bind")
            .param("body", ArgType::ANY)
            .passed("forms", Passing::Inline, ArgType::ANY)
            .doc(
                "Makes `body` the target of the forms, of the functions that they call and of the tasks that \
                 they start. It is not a scope. If the body is removed, the forms are cut and it gives `nil`.",
            )
            .example("(body \"Ball\" (ball 10cm) :mass 3kg)\n(bind \"Ball\" (mass))\n;=> 3"),
        |cx, args| cx.body(Some(args.at(0))).map(Request::Bind),
    );
    words.world(
        sensor("self")
            .doc("The target.")
            .example("(bind (body \"Ball\" (ball 10cm)) (= (self) \"Ball\"))\n;=> true"),
        |cx, _| cx.body(None).map(|body| cx.body_handle(body)),
    );
    words.world(
        instant("print")
            .rest("values", ArgType::ANY)
            .doc("Prints the values with spaces between.")
            .example("(print \"x =\" 1)"),
        |cx, args| print(cx, args, ""),
    );
    words.world(
        instant("println")
            .rest("values", ArgType::ANY)
            .doc("Like `print`, and ends the line.")
            .example("(println \"x =\" 1)"),
        |cx, args| print(cx, args, "\n"),
    );
}

impl Cx<'_> {
    /// A name means the program on this target, or else the one on none, or else the only one.
    pub(super) fn find_program(&self, arg: Arg) -> Result<Option<ProgramRef>> {
        let schedule = &self.scene.schedule;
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

fn print(cx: &mut Cx, args: &Args, end: &str) -> Result<Value> {
    let texts = args.values().iter().map(|value| cx.heap.display(*value)).collect::<Result<Vec<_>>>()?;
    let text = texts.join(" ") + end;
    cx.heap.meter.charge(100 + text.len())?;
    cx.heap.reserve(cx.scene.outbox.output.len() + text.len())?;
    cx.scene.outbox.output.push_str(&text);
    cx.scene.outbox.harmless_changes += 1;
    Ok(Value::Nil)
}
