//! The generated scripts in Lua 5.4 and LuaJIT, where a vector is three numbers.

use std::array::from_fn;

use super::{Expr, Script, scripts};

const HEAD: &str = "\
local host, scheduler, clamp_length = ...
local position, velocity, force = host.position, host.velocity, host.force
local each_step, task, clock, yield = scheduler.each_step, scheduler.task, scheduler.time, coroutine.yield
local sin, cos, sqrt = math.sin, math.cos, math.sqrt
local scripts = {}
";

const SENSE: &str = "local px, py, pz = position(body)
local vx, vy, vz = velocity(body)
local mx, my, mz = x - px, y - py, z - pz
";

/// A chunk that gives the list of the scripts.
pub fn source() -> String {
    let define = |script| format!("scripts[#scripts + 1] = {}\n", function(script));
    format!("{HEAD}{}return scripts\n", scripts().iter().map(define).collect::<String>())
}

fn function(script: &Script) -> String {
    let head = "function(body, x, y, z)";
    let each_step = |work: String| format!("each_step(function(time)\n{SENSE}{work}end)");
    match script {
        Script::Force(force) => format!("{head}\n{}\nend", each_step(Block::default().push(force))),
        Script::Filter { kept, input, force } => {
            let mut block = Block::default();
            let [x, y, z] = block.parts(input);
            block.line(format!("sx, sy, sz = sx * {kept} + {x}, sy * {kept} + {y}, sz * {kept} + {z}"));
            format!("{head}\nlocal sx, sy, sz = 0.0, 0.0, 0.0\n{}\nend", each_step(block.push(force)))
        }
        Script::Phases(phases) => {
            let mut loops = String::new();
            for (steps, force) in phases {
                let work = Block::default().push(force);
                let time = if work.contains("time") { "local time = clock()\n" } else { "" };
                loops += &format!("for _ = 1, {steps} do\n{time}{SENSE}{work}yield()\nend\n");
            }
            format!("task({head}\nwhile true do\n{loops}end\nend)")
        }
    }
}

/// An expression for each axis.
type Parts = [String; 3];

/// The statements that work out whatever more than one axis needs.
#[derive(Default)]
struct Block {
    text: String,
    locals: usize,
}

impl Block {
    /// Ends the block by applying a force.
    fn push(mut self, force: &Expr) -> String {
        let parts = self.parts(force).join(", ");
        self.line(format!("force(body, {parts})"));
        self.text
    }

    fn line(&mut self, line: String) {
        self.text.extend([&line, "\n"]);
    }

    fn name(&mut self) -> String {
        self.locals += 1;
        format!("t{}", self.locals)
    }

    fn local<const N: usize>(&mut self, values: String) -> [String; N] {
        let names = from_fn(|_| self.name());
        self.line(format!("local {} = {values}", names.join(", ")));
        names
    }

    fn parts(&mut self, expr: &Expr) -> Parts {
        let named = |prefix: &str| ["x", "y", "z"].map(|axis| format!("{prefix}{axis}"));
        let zip =
            |a: Parts, sign: char, b: Parts| from_fn(|axis| format!("({} {sign} {})", a[axis], b[axis]));
        let by = |a: Parts, sign: char, number: String| a.map(|part| format!("({part} {sign} {number})"));
        match expr {
            Expr::Miss => named("m"),
            Expr::Velocity => named("v"),
            Expr::Memory => named("s"),
            Expr::Constant(vector) => vector.map(|part| part.to_string()),
            Expr::Add(a, b) => zip(self.parts(a), '+', self.parts(b)),
            Expr::Sub(a, b) => zip(self.parts(a), '-', self.parts(b)),
            Expr::Scale(a, factor) => by(self.parts(a), '*', factor.to_string()),
            Expr::Cross(a, b) => {
                let mut a = self.parts(a);
                // Each part is used twice, so one that takes work is given a name.
                if a[0].starts_with('(') {
                    a = self.local(a.join(", "));
                }
                [(1, 2), (2, 0), (0, 1)].map(|(i, j)| format!("({} * {} - {} * {})", a[i], b[j], a[j], b[i]))
            }
            Expr::ClampLength(a, most) => {
                let parts = self.parts(a).join(", ");
                self.local(format!("clamp_length({parts}, {most})"))
            }
            Expr::Wave(a, frequency) => {
                let [sine] = self.local(format!("sin(time * {frequency})"));
                by(self.parts(a), '*', sine)
            }
            Expr::Fade(a) => {
                let [divisor] = self.local("1 + sqrt(vx * vx + vy * vy + vz * vz)".into());
                by(self.parts(a), '/', divisor)
            }
            Expr::Branch(frequency, a, b) => {
                let names: Parts = from_fn(|_| self.name());
                let list = names.join(", ");
                let test = format!("local {list}\nif cos(time * {frequency}) > 0 then");
                for (opening, side) in [(test, a), ("else".into(), b)] {
                    self.line(opening);
                    let parts = self.parts(side).join(", ");
                    self.line(format!("{list} = {parts}"));
                }
                self.line("end".into());
                names
            }
        }
    }
}
