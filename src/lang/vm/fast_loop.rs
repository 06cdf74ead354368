//! The inner dispatch loop: the fast paths of the instructions that need only registers and frames.
//!
//! It calls nothing but itself, which lets the compiler keep the VM's state in the processor's registers. It cannot
//! fail either: an instruction that might, or that needs the environment, goes to the loop in `run.rs`.

use std::hint::cold_path;

use glam::DVec3;

use super::{CallFrame, Vm, WINDOW};
use crate::lang::code::{Code, Function};
use crate::lang::fast_paths;
use crate::lang::heap::Heap;
use crate::lang::op::{Address, Op, Register};
use crate::lang::value::{Closure, Value, Variable};

/// `$to = $from`, for a value that may have just been computed. A number or a vector is stored part by part,
/// and the processor stalls if it must forward those stores to the wider loads of an ordinary copy.
macro_rules! copy {
    ($to:expr, $from:expr) => {
        match &$from {
            &Value::Num(number) => $to = Value::Num(number),
            &Value::Vec3(vector) => $to = Value::Vec3(vector),
            &other => $to = other,
        }
    };
}
pub(super) use copy;

/// So many calls may nest on Rust's stack. The next is left to the outer loop, which starts afresh.
const MAX_NATIVE_DEPTH: usize = 48;

/// One run of fast-path instructions, with the calls that it makes.
struct FastLoop<'a> {
    code: &'a Code,
    heap: &'a Heap,
    globals: &'a [Option<Value>],
    /// The fuel that is left before the next pause.
    fuel: i64,
    calls_left: usize,
    stack_size: usize,
    /// Frames are materialised lazily, innermost first: only for the calls that the loop exits inside.
    frames: &'a mut Vec<CallFrame>,
}

impl Vm {
    /// Runs up to the first instruction that has no fast path, and leaves the top frame just past that one.
    #[inline(always)]
    pub(super) fn run_fast(&mut self, code: &Code, heap: &Heap, globals: &[Option<Value>]) {
        let Some(CallFrame { closure, pc, base }) = self.frames.pop() else { return };
        let depth = self.frames.len();
        let allowed = heap.meter.fuel().saturating_sub(self.pause_below).max(0);
        let calls_left = heap.meter.limits.call_depth.saturating_sub(depth + 1).min(MAX_NATIVE_DEPTH);
        let (stack_size, frames) = (self.stack.len(), &mut self.frames);
        let mut fast_loop = FastLoop { code, heap, globals, fuel: allowed, calls_left, stack_size, frames };
        fast_loop.run::<false>(closure, &code[closure.function], pc, &mut self.stack[base as usize..]);
        heap.meter.set_fuel(heap.meter.fuel() - (allowed - fast_loop.fuel));
        self.frames[depth..].reverse();
    }
}

impl FastLoop<'_> {
    /// `stack` starts with the function's registers. Returns the result's register, if it is a callee and returns.
    #[inline(never)]
    fn run<const IS_CALLEE: bool>(
        &mut self,
        closure: Closure,
        function: &Function,
        start: Address,
        stack: &mut [Value],
    ) -> Option<Register> {
        assert!(stack.len() >= WINDOW, "a call makes room for its registers");
        // The instructions from the next one on.
        let mut ahead = function.ops[if IS_CALLEE { 0 } else { start as usize }..].iter();

        macro_rules! r {
            ($index:expr) => {
                stack[usize::from($index)]
            };
        }
        macro_rules! pc {
            () => {
                function.ops.len() - ahead.len()
            };
        }
        macro_rules! jump {
            ($target:expr) => {
                ahead = function.ops[$target as usize..].iter()
            };
        }
        macro_rules! bail_out {
            () => {{
                cold_path();
                break;
            }};
        }
        // `+` and `-`, of two numbers or two vectors. Each case stores its own result: see `copy`.
        macro_rules! sum {
            ($to:expr, $a:expr, $op:tt, $b:expr) => {
                match (&$a, &$b) {
                    (&Value::Num(a), &Value::Num(b)) => r!($to) = Value::Num(a $op b),
                    (&Value::Vec3(a), &Value::Vec3(b)) => r!($to) = rarely(Value::Vec3(a $op b)),
                    _ => bail_out!(),
                }
            };
        }
        // `*` and `/`. A number can multiply a vector, but not be divided by one.
        macro_rules! product {
            ($to:expr, $a:expr, $op:tt, $b:expr) => {
                match (&$a, &$b) {
                    (&Value::Num(a), &Value::Num(b)) => r!($to) = Value::Num(a $op b),
                    (&Value::Vec3(a), &Value::Num(b)) => r!($to) = rarely(Value::Vec3(a $op b)),
                    (&Value::Num(a), &Value::Vec3(b)) if stringify!($op) == "*" => r!($to) = rarely(Value::Vec3(a * b)),
                    _ => bail_out!(),
                }
            };
        }
        macro_rules! jump_if {
            ($condition:expr, $target:expr) => {
                if $condition {
                    // This makes it a branch, which is predicted. A conditional move would have to be waited for.
                    cold_path();
                    jump!($target);
                }
            };
        }
        macro_rules! compare {
            ($a:expr, $b:expr, $orders:expr) => {
                match (&$a, &$b) {
                    (Value::Num(a), Value::Num(b)) => $orders.holds_for_one(*a, *b),
                    _ => bail_out!(),
                }
            };
        }
        macro_rules! equal {
            ($a:expr, $b:expr) => {
                match (&$a, &$b) {
                    (Value::Num(a), Value::Num(b)) => a == b,
                    (Value::Keyword(a), Value::Keyword(b)) => a == b,
                    _ => bail_out!(),
                }
            };
        }
        macro_rules! pay {
            ($instructions:expr) => {{
                let left = self.fuel - $instructions as i64;
                if left < 0 {
                    bail_out!();
                }
                self.fuel = left;
            }};
        }
        // Does an instruction's work, and a `Return` too if that is next.
        macro_rules! then_return {
            ($work:expr) => {{
                $work;
                if IS_CALLEE && let [Op::Return { from }, ..] = *ahead.as_slice() {
                    return Some(from);
                }
            }};
        }

        // A small function often starts with a test and ends with arithmetic. Expecting those saves dispatches.
        if IS_CALLEE
            && let [Op::CompareN { a, n, orders, target }, ..] = *ahead.as_slice()
            && let Value::Num(a) = r!(a)
        {
            ahead.next();
            then_return!(jump_if!(orders.holds_for_one(a, n), target));
        }
        loop {
            match *ahead.next().expect("a function ends with a jump or a return") {
                Op::Move { to, from } => copy!(r!(to), r!(from)),
                Op::Number { to, n } => r!(to) = Value::Num(n),
                Op::Constant { to, index } => r!(to) = function.constants[index as usize],
                Op::Nil { to, count: 1 } => r!(to) = Value::Nil,
                Op::Global { to, id } => match self.globals.get(id.0 as usize) {
                    Some(Some(value)) => r!(to) = *value,
                    _ => bail_out!(),
                },
                Op::Capture { to, index } => r!(to) = self.heap.slots(closure.slots)[index as usize],
                Op::Itself { to } => r!(to) = Value::Function(closure),
                Op::Load { to, cell } => {
                    if let Value::Variable(Variable::Cell(cell)) = r!(cell) {
                        r!(to) = self.heap.cell(cell);
                    }
                }

                Op::Add { to, a, b } => then_return!(sum!(to, r!(a), +, r!(b))),
                Op::AddN { to, a, n } => sum!(to, r!(a), +, Value::Num(n)),
                Op::NAdd { to, n, b } => sum!(to, Value::Num(n), +, r!(b)),
                Op::Sub { to, a, b } => then_return!(sum!(to, r!(a), -, r!(b))),
                Op::SubN { to, a, n } => sum!(to, r!(a), -, Value::Num(n)),
                Op::NSub { to, n, b } => sum!(to, Value::Num(n), -, r!(b)),
                Op::Mul { to, a, b } => then_return!(product!(to, r!(a), *, r!(b))),
                Op::MulN { to, a, n } => product!(to, r!(a), *, Value::Num(n)),
                Op::NMul { to, n, b } => product!(to, Value::Num(n), *, r!(b)),
                Op::Div { to, a, b } => then_return!(product!(to, r!(a), /, r!(b))),
                Op::DivN { to, a, n } => product!(to, r!(a), /, Value::Num(n)),
                Op::NDiv { to, n, b } => product!(to, Value::Num(n), /, r!(b)),
                Op::Part { to, from, index } => match &r!(from) {
                    Value::Vec3(vector) => r!(to) = Value::Num(vector[usize::from(index)]),
                    _ => bail_out!(),
                },
                Op::Vector { to, first, count: 3 } => match stack[usize::from(first)..] {
                    [Value::Num(x), Value::Num(y), Value::Num(z), ..] => {
                        r!(to) = Value::Vec3(DVec3::new(x, y, z))
                    }
                    _ => bail_out!(),
                },

                Op::Jump { target } => jump!(target),
                Op::Test { value, when, target } => jump_if!(r!(value).is_true() == when, target),
                Op::Compare { a, b, orders, target } => jump_if!(compare!(r!(a), r!(b), orders), target),
                Op::CompareN { a, n, orders, target } => {
                    jump_if!(compare!(r!(a), Value::Num(n), orders), target)
                }
                Op::Equal { a, b, when, target } => jump_if!(equal!(r!(a), r!(b)) == when, target),
                Op::EqualK { a, k, when, target } => {
                    jump_if!(equal!(r!(a), function.constants[k as usize]) == when, target)
                }
                Op::Loop { target } => {
                    pay!(pc!() - target as usize);
                    jump!(target);
                }
                Op::Count { counter, limit, step, stays, cost, target } => {
                    if let (&Value::Num(now), &Value::Num(limit)) = (&r!(counter), &r!(limit))
                        && stays.holds_for_one(now + f64::from(step), limit)
                        && self.fuel >= cost.into()
                    {
                        r!(counter) = Value::Num(now + f64::from(step));
                        self.fuel -= i64::from(cost);
                        jump!(target);
                    }
                }

                Op::Call { callee, count } => {
                    let Value::Function(called) = r!(callee) else { bail_out!() };
                    let (next, above) = (&self.code[called.function], &mut stack[usize::from(callee) + 1..]);
                    let is_plain = next.takes_exactly(count.into()) && fast_paths::are_on();
                    if !is_plain || self.calls_left == 0 || above.len() < WINDOW {
                        bail_out!();
                    }
                    pay!(next.ops.len());
                    self.calls_left -= 1;
                    let Some(from) = self.run::<true>(called, next, 0, above) else { bail_out!() };
                    self.calls_left += 1;
                    copy!(r!(callee), above[usize::from(from)]);
                }
                Op::Return { from } if IS_CALLEE => return Some(from),
                // Naming these spares each dispatch a check of its range.
                Op::Nil { .. } | Op::SetGlobal { .. } | Op::NewCell { .. } | Op::Store { .. } => break,
                Op::TailCall { .. } | Op::Apply { .. } | Op::Return { .. } | Op::Closure { .. } => break,
                Op::Vector { .. } | Op::Map { .. } | Op::Word { .. } | Op::Shortcut { .. } => break,
                Op::Start { .. } | Op::Catch { .. } | Op::Finally { .. } | Op::Leave { .. } => break,
                Op::Recall { .. } | Op::Remember { .. } => break,
            }
        }
        let base = (self.stack_size - stack.len()) as u32;
        self.frames.push(CallFrame { closure, pc: pc!() as Address, base });
        None
    }
}

/// Marks a case as cold, so that the one for numbers stays on the straight path.
#[inline(always)]
fn rarely(value: Value) -> Value {
    cold_path();
    value
}
