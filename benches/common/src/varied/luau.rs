//! The generated scripts in Luau, with its own vectors.

use super::{Expr, Script, scripts};

const HEAD: &str = "\
local host, scheduler, clamp_length = ...
local position, velocity, force = host.position, host.velocity, host.force
local each_step, task, clock, yield = scheduler.each_step, scheduler.task, scheduler.time, coroutine.yield
local scripts = {}
";

const SENSE: &str = "local place: vector, pace: vector = position(body), velocity(body)
local miss = goal - place";

/// A chunk that gives the list of the scripts.
pub fn source() -> String {
    let define = |script| format!("scripts[#scripts + 1] = {}\n", function(script));
    format!("{HEAD}{}return scripts\n", scripts().iter().map(define).collect::<String>())
}

fn function(script: &Script) -> String {
    let head = "function(body: number, goal: vector)";
    let each_step = |work: String| format!("each_step(function(time: number)\n{SENSE}\n{work}\nend)");
    let push = |force| format!("force(body, {})", text(force));
    match script {
        Script::Force(force) => format!("{head}\n{}\nend", each_step(push(force))),
        Script::Filter { kept, input, force } => {
            let work = format!("memory = memory * {kept} + {}\n{}", text(input), push(force));
            format!("{head}\nlocal memory: vector = vector.zero\n{}\nend", each_step(work))
        }
        Script::Phases(phases) => {
            let mut loops = String::new();
            for (steps, force) in phases {
                let work = push(force);
                let time = if work.contains("time") { "local time: number = clock()\n" } else { "" };
                loops += &format!("for _ = 1, {steps} do\n{time}{SENSE}\n{work}\nyield()\nend\n");
            }
            format!("task({head}\nwhile true do\n{loops}end\nend)")
        }
    }
}

fn text(expr: &Expr) -> String {
    match expr {
        Expr::Miss => "miss".into(),
        Expr::Velocity => "pace".into(),
        Expr::Memory => "memory".into(),
        Expr::Constant([x, y, z]) => format!("vector.create({x}, {y}, {z})"),
        Expr::Add(a, b) => format!("({} + {})", text(a), text(b)),
        Expr::Sub(a, b) => format!("({} - {})", text(a), text(b)),
        Expr::Scale(a, factor) => format!("({} * {factor})", text(a)),
        Expr::Cross(a, [x, y, z]) => format!("vector.cross({}, vector.create({x}, {y}, {z}))", text(a)),
        Expr::ClampLength(a, most) => format!("(clamp_length({}, {most}) :: vector)", text(a)),
        Expr::Wave(a, frequency) => format!("({} * math.sin(time * {frequency}))", text(a)),
        Expr::Fade(a) => format!("({} / (1 + vector.magnitude(pace)))", text(a)),
        Expr::Branch(frequency, a, b) => {
            format!("(if math.cos(time * {frequency}) > 0 then {} else {})", text(a), text(b))
        }
    }
}
