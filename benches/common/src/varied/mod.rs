//! Generated scripts that differ in structure, and not only in their numbers. Each is a tree, which is printed in
//! each language and interpreted for the reference.

mod interpreter;
pub mod jounce;
pub mod lua;
pub mod luau;

pub use interpreter::Interpreter;

use crate::world::{RATE, Vector};

/// Body i runs script i mod this.
pub const SCRIPTS: usize = 200;

enum Script {
    /// One force, in every step.
    Force(Expr),
    /// In every step, a variable keeps a share of itself and gains the input, and then the force reads it.
    Filter { kept: f64, input: Expr, force: Expr },
    /// Forces that take turns for ever, each for a number of steps.
    Phases(Vec<(u32, Expr)>),
}

/// Gives a vector.
enum Expr {
    /// The goal, less the position.
    Miss,
    Velocity,
    /// The variable of a [`Script::Filter`].
    Memory,
    Constant(Vector),
    Add(Box<Expr>, Box<Expr>),
    Sub(Box<Expr>, Box<Expr>),
    Scale(Box<Expr>, f64),
    Cross(Box<Expr>, Vector),
    ClampLength(Box<Expr>, f64),
    /// The vector times the sine of the time at this angular frequency.
    Wave(Box<Expr>, f64),
    /// The vector over one more than the speed.
    Fade(Box<Expr>),
    /// The first while the cosine of the time at this angular frequency is positive, and otherwise the second.
    /// It does not test a sensor, since Luau's single precision would now and then take the other side.
    Branch(f64, Box<Expr>, Box<Expr>),
}

fn scripts() -> Vec<Script> {
    let mut random = Random(1);
    (0..SCRIPTS).map(|_| random.script()).collect()
}

/// A linear congruential generator.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as u32 % limit
    }

    /// A number of hundredths, which prints briefly.
    fn between(&mut self, low: f64, high: f64) -> f64 {
        (low * 100.0 + f64::from(self.below(((high - low) * 100.0) as u32))).round() / 100.0
    }

    fn vector(&mut self) -> Vector {
        [(); 3].map(|()| self.between(-1.0, 1.0))
    }

    fn script(&mut self) -> Script {
        match self.below(4) {
            0 | 1 => Script::Force(self.force(None)),
            2 => Script::Filter {
                kept: self.between(0.2, 0.6),
                input: self.expr(2),
                force: self.force(Some(Expr::Memory)),
            },
            _ => {
                let count = 2 + self.below(2);
                Script::Phases(
                    (0..count).map(|_| ((1 + self.below(4)) * RATE / 4, self.force(None))).collect(),
                )
            }
        }
    }

    /// A damped spring outweighs the rest, so that the languages' rounding errors die away.
    fn force(&mut self, extra: Option<Expr>) -> Expr {
        let spring = Expr::Scale(Expr::Miss.into(), self.between(20.0, 40.0));
        let damper = Expr::Scale(Expr::Velocity.into(), self.between(8.0, 12.0));
        let force = Expr::Add(Expr::Sub(spring.into(), damper.into()).into(), self.expr(3).into());
        extra.into_iter().fold(force, |force, extra| Expr::Add(force.into(), extra.into()))
    }

    fn expr(&mut self, depth: u32) -> Expr {
        if depth == 0 {
            // Each sensor has a gain, without which Jounce would refuse to add a length to a speed.
            return match self.below(5) {
                0 | 1 => Expr::Scale(Expr::Miss.into(), self.between(0.2, 1.5)),
                2 | 3 => Expr::Scale(Expr::Velocity.into(), self.between(0.2, 1.5)),
                _ => Expr::Constant(self.vector()),
            };
        }
        let first = Box::new(self.expr(depth - 1));
        let second = |random: &mut Self| {
            let depth = random.below(depth);
            Box::new(random.expr(depth))
        };
        match self.below(8) {
            0 => Expr::Add(first, second(self)),
            1 => Expr::Sub(first, second(self)),
            2 => Expr::Scale(first, self.between(0.1, 1.0)),
            3 => Expr::Cross(first, self.vector()),
            4 => Expr::ClampLength(first, self.between(0.5, 5.0)),
            5 => Expr::Wave(first, self.between(0.5, 5.0)),
            6 => Expr::Fade(first),
            _ => Expr::Branch(self.between(0.5, 5.0), first, second(self)),
        }
    }
}
