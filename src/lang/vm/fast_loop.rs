//! The inner dispatch loop, which runs whatever needs no call frame.
//!
//! Calls between functions nest on Rust's stack, and frames are built only if the loop exits inside them. It exits for
//! the loop in `run.rs` at whatever may suspend the task, collect garbage or look at the call stack.

use std::hint::{black_box, cold_path};
use std::ops::Range;

use glam::DVec3;

use super::leaf_ops::run_leaf_op;
use super::{CallFrame, Environment, Vm, WINDOW};
use crate::lang::code::Function;
use crate::lang::fast_paths;
use crate::lang::fault::{Fault, Result};
use crate::lang::loaded_code::LoadedCode;
use crate::lang::op::{Address, Op, Register};
use crate::lang::value::{Closure, Value, Variable};

/// `$to = $from`, for a value that may have just been computed. A number or a vector is stored part by part,
/// and the processor stalls if it must forward those stores to the wider loads of an ordinary copy.
macro_rules! copy {
    ($to:expr, $from:expr) => {
        match &$from {
            &Value::Num(number) => $to = Value::Num(number),
            &Value::Vec3(vector) => $to = Value::Vec3(vector),
            &Value::Vector(at) => $to = Value::Vector(at),
            &other => $to = other,
        }
    };
}
pub(super) use copy;

/// So many calls may nest on Rust's stack. The next is left to the outer loop, which starts afresh.
const MAX_NATIVE_DEPTH: usize = 48;

/// One run of fast-path instructions, with the calls that it makes.
struct FastLoop<'a, E> {
    loaded: &'a LoadedCode,
    env: &'a mut E,
    /// It exits for a safepoint when less fuel than this is left.
    pause_below: i64,
    calls_left: usize,
    stack_size: usize,
    /// Frames are materialised lazily, innermost first: only for the calls that the loop exits inside.
    frames: &'a mut Vec<CallFrame>,
    fault: Option<Fault>,
}

impl Vm {
    /// Runs up to the first instruction that fails or has no fast path, and leaves the top frame just past that one.
    #[inline(always)]
    pub(super) fn run_fast(&mut self, loaded: &LoadedCode, env: &mut impl Environment) -> Result<()> {
        let Some(CallFrame { closure, pc, base }) = self.frames.pop() else { return Ok(()) };
        let (depth, meter) = (self.frames.len(), &env.heap().meter);
        let mut fast_loop = FastLoop {
            pause_below: self.pause_below,
            calls_left: meter.limits.call_depth.saturating_sub(depth + 1).min(MAX_NATIVE_DEPTH),
            loaded,
            env,
            stack_size: self.stack.len(),
            frames: &mut self.frames,
            fault: None,
        };
        fast_loop.run::<false>(closure, &loaded.code[closure.function], pc, &mut self.stack[base as usize..]);
        let fault = fast_loop.fault;
        if self.frames.len() > depth + 1 {
            self.frames[depth..].reverse();
        }
        fault.map_or(Ok(()), Err)
    }
}

impl<'a, E: Environment> FastLoop<'a, E> {
    /// Keeps the fault, if there is one.
    #[inline(always)]
    fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|fault| self.fail(fault)).ok()
    }

    #[cold]
    #[inline(never)]
    fn fail(&mut self, fault: Fault) {
        self.fault = Some(fault);
    }

    #[inline(never)]
    fn equal(&mut self, a: &Value, b: &Value) -> Option<bool> {
        let result = self.env.heap().equal(*a, *b);
        self.check(result)
    }

    #[inline(never)]
    fn vector(&mut self, to: Register, items: Range<usize>, registers: &mut [Value; WINDOW]) {
        registers[usize::from(to)] = self.env.heap().vector(&registers[items]);
    }

    /// Pays for instructions, unless that would pass a safepoint.
    #[inline(always)]
    fn pay(&mut self, instructions: i64) -> bool {
        let meter = &self.env.heap().meter;
        let left = meter.fuel() - instructions;
        if left >= self.pause_below {
            meter.set_fuel(left);
        }
        left >= self.pause_below
    }

    /// `stack` starts with the function's registers. Returns the result's register, if it is a callee and returns.
    #[inline(never)]
    fn run<const IS_CALLEE: bool>(
        &mut self,
        mut closure: Closure,
        mut function: &'a Function,
        start: Address,
        stack: &mut [Value],
    ) -> Option<Register> {
        assert!(stack.len() >= WINDOW, "a call makes room for its registers");
        // The instructions from the next one on.
        let mut ahead = function.ops[start as usize..].iter();

        macro_rules! window {
            () => {
                stack.first_chunk_mut::<WINDOW>().expect("the length has been checked")
            };
        }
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
        // Numbers stay on the straight path. Each case stores its own result: see `copy`.
        macro_rules! arithmetic {
            ($to:expr, $a:expr, $op:tt, $b:expr, $($operands:pat => $vector:expr),*) => {
                if let (&Value::Num(a), &Value::Num(b)) = (&$a, &$b) {
                    r!($to) = Value::Num(a $op b)
                } else {
                    cold_path();
                    // This keeps the compiler from merging the two tests into a switch that favours neither.
                    black_box(());
                    match (&$a, &$b) {
                        $($operands => r!($to) = Value::Vec3($vector),)*
                        _ => bail_out!(),
                    }
                }
            };
        }
        macro_rules! sum {
            ($to:expr, $a:expr, $op:tt, $b:expr) => {
                arithmetic!($to, $a, $op, $b, (&Value::Vec3(a), &Value::Vec3(b)) => a $op b)
            };
        }
        // A number can multiply a vector, but not be divided by one.
        macro_rules! product {
            ($to:expr, $a:expr, *, $b:expr) => {
                arithmetic!($to, $a, *, $b, (&Value::Vec3(a), &Value::Num(b)) => a * b, (&Value::Num(a), &Value::Vec3(b)) => a * b)
            };
            ($to:expr, $a:expr, /, $b:expr) => {
                arithmetic!($to, $a, /, $b, (&Value::Vec3(a), &Value::Num(b)) => a / b)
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
                    (a, b) if let Some(is_equal) = self.equal(a, b) => is_equal,
                    _ => bail_out!(),
                }
            };
        }
        macro_rules! pay {
            ($instructions:expr) => {
                if !self.pay($instructions as i64) {
                    bail_out!();
                }
            };
        }
        macro_rules! item {
            ($to:expr, $from:expr, $index:expr) => {
                match r!($from) {
                    Value::List(at) | Value::Vector(at) => match self.env.heap().item(at, $index) {
                        Some(item) => r!($to) = *item,
                        None => bail_out!(),
                    },
                    Value::Vec3(ref vector) if $index < 3 => r!($to) = Value::Num(vector[$index]),
                    _ => bail_out!(),
                }
            };
        }
        macro_rules! leaf_op {
            ($op:expr) => {{
                let result = run_leaf_op(self.loaded, self.env, $op, closure.slots, window!());
                if self.check(result) != Some(true) {
                    break;
                }
            }};
        }
        // The callee's code and where it starts, if the call needs nothing of the outer loop.
        macro_rules! entry {
            ($called:expr, $count:expr) => {{
                let next = &self.loaded.code[$called.function];
                let Some(entry) = next.entry($count.into()).filter(|_| fast_paths::are_on()) else {
                    bail_out!()
                };
                (next, entry)
            }};
        }
        macro_rules! call {
            ($callee:expr, $called:expr, $next:expr, $entry:expr) => {{
                let above = &mut stack[usize::from($callee) + 1..];
                if self.calls_left == 0 || above.len() < WINDOW {
                    bail_out!();
                }
                pay!($next.ops.len());
                self.calls_left -= 1;
                let Some(from) = self.run::<true>($called, $next, $entry, above) else { bail_out!() };
                self.calls_left += 1;
                copy!(r!($callee), above[usize::from(from)]);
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
            let op = ahead.next().expect("a function ends with a jump or a return");
            match *op {
                Op::Move { to, from } => copy!(r!(to), r!(from)),
                Op::Number { to, n } => r!(to) = Value::Num(n),
                Op::Constant { to, index } => r!(to) = function.constants[index as usize],
                Op::Nil { to, count: 1 } => r!(to) = Value::Nil,
                Op::Global { to, id } => match self.env.readable().1.get(id.0 as usize) {
                    Some(Some(value)) => r!(to) = *value,
                    _ => bail_out!(),
                },
                Op::Capture { to, index } => r!(to) = self.env.heap().slots(closure.slots)[index as usize],
                Op::Itself { to } => r!(to) = Value::Function(closure),
                Op::Load { to, cell } => {
                    if let Value::Variable(Variable::Cell(cell)) = r!(cell) {
                        r!(to) = *self.env.heap().cell(cell);
                    }
                }
                Op::Store { cell, from } => {
                    if let Value::Variable(Variable::Cell(cell)) = r!(cell) {
                        self.env.heap().set_cell(cell, &r!(from));
                    }
                }
                Op::LoadCaptured { to, index } => {
                    let heap = self.env.heap();
                    if let Value::Variable(Variable::Cell(cell)) = heap.slots(closure.slots)[index as usize] {
                        r!(to) = *heap.cell(cell);
                    }
                }
                Op::StoreCaptured { index, from } => {
                    let heap = self.env.heap();
                    if let Value::Variable(Variable::Cell(cell)) = heap.slots(closure.slots)[index as usize] {
                        heap.set_cell(cell, &r!(from));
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
                Op::Vector { to, first, count } => match stack[usize::from(first)..] {
                    [Value::Num(x), Value::Num(y), Value::Num(z), ..] if count == 3 => {
                        r!(to) = Value::Vec3(DVec3::new(x, y, z))
                    }
                    _ => self.vector(
                        to,
                        usize::from(first)..usize::from(first) + usize::from(count),
                        window!(),
                    ),
                },
                Op::Field { to, from, key } => r!(to) = *self.env.heap().keyword_in(&r!(from), key),
                Op::Item { to, from, index } => item!(to, from, index as usize),
                Op::Nth { to, from, index } if let Some(index) = r!(index).small_count() => {
                    item!(to, from, index)
                }
                Op::Nth { .. } => bail_out!(),
                Op::FastCall(ref call) => {
                    let result = self.env.fast_call(call, window!());
                    let Some(()) = self.check(result) else { bail_out!() };
                }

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
                        && self.pay(cost.into())
                    {
                        r!(counter) = Value::Num(now + f64::from(step));
                        jump!(target);
                    } else {
                        cold_path();
                    }
                }

                Op::Call { callee, count } => match r!(callee) {
                    Value::Function(called) => {
                        let (next, entry) = entry!(called, count);
                        call!(callee, called, next, entry)
                    }
                    _ => leaf_op!(op),
                },
                Op::TailCall { callee, count } => match r!(callee) {
                    Value::Function(called) => {
                        let (next, entry) = entry!(called, count);
                        if !next.replaces(function) {
                            call!(callee, called, next, entry);
                            continue;
                        }
                        pay!(next.ops.len());
                        for index in 0..count {
                            copy!(r!(index), r!(callee.wrapping_add(1).wrapping_add(index)));
                        }
                        (closure, function) = (called, next);
                        jump!(entry);
                    }
                    _ => leaf_op!(op),
                },
                Op::Return { from } if IS_CALLEE => return Some(from),

                Op::Nil { .. }
                | Op::SetGlobal { .. }
                | Op::NewCell { .. }
                | Op::Closure { .. }
                | Op::Map { .. }
                | Op::Word { is_leaf: true, .. } => leaf_op!(op),
                // Naming these spares each dispatch a check of its range.
                Op::Apply { .. } | Op::Return { .. } | Op::Start { .. } | Op::Catch { .. } => break,
                Op::Finally { .. } | Op::Leave { .. } | Op::Recall { .. } | Op::Remember { .. } => break,
                Op::Word { .. } => break,
            }
        }
        let base = (self.stack_size - stack.len()) as u32;
        self.frames.push(CallFrame { closure, pc: pc!() as Address, base });
        None
    }
}
