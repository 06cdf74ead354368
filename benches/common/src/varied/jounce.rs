//! The generated scripts in Jounce.

use super::{Expr, Script, scripts};
use crate::world::RATE;

/// Defines `varied-0`, `varied-1` and so on, which each take the goal.
pub fn source() -> String {
    let define = |(index, script)| format!("(defn varied-{index} [aim]\n  {})\n", body(script));
    scripts().iter().enumerate().map(define).collect()
}

fn body(script: &Script) -> String {
    match script {
        Script::Force(force) => format!("(force {})", text(force)),
        Script::Filter { kept, input, force } => format!(
            "(var memory [0 0 0]) (each-step (set! memory (+ (* memory {kept}) {})) (force {}))",
            text(input),
            text(force)
        ),
        Script::Phases(phases) => {
            let phase = |(steps, force): &(u32, Expr)| {
                format!(" (during {}s (force {}))", f64::from(*steps) / f64::from(RATE), text(force))
            };
            format!("(forever{})", phases.iter().map(phase).collect::<String>())
        }
    }
}

fn text(expr: &Expr) -> String {
    match expr {
        Expr::Miss => "(- aim (position))".into(),
        Expr::Velocity => "(velocity)".into(),
        Expr::Memory => "memory".into(),
        Expr::Constant([x, y, z]) => format!("[{x} {y} {z}]"),
        Expr::Add(a, b) => format!("(+ {} {})", text(a), text(b)),
        Expr::Sub(a, b) => format!("(- {} {})", text(a), text(b)),
        Expr::Scale(a, factor) => format!("(* {} {factor})", text(a)),
        Expr::Cross(a, [x, y, z]) => format!("(cross {} [{x} {y} {z}])", text(a)),
        Expr::ClampLength(a, most) => format!("(clamp-length {} {most})", text(a)),
        Expr::Wave(a, frequency) => format!("(* {} (sin (* (time) {frequency})))", text(a)),
        Expr::Fade(a) => format!("(/ {} (+ 1 (speed)))", text(a)),
        Expr::Branch(frequency, a, b) => {
            format!("(if (> (cos (* (time) {frequency})) 0) {} {})", text(a), text(b))
        }
    }
}
