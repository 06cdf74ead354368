//! The outer dispatch loop: the slow paths, which `fast_loop.rs` leaves to it.

use super::call::{call_inlined_word, call_word};
use super::fast_loop::copy;
use super::{CallFrame, Environment, Exit, Site, Vm, WINDOW};
use crate::lang::args::{Arg, Args};
use crate::lang::fault::{ArgSlot, Result};
use crate::lang::loaded_code::LoadedCode;
use crate::lang::op::Op;
use crate::lang::value::Value;

impl Vm {
    /// Runs until the frames above `floor` have returned, or something needs the caller.
    #[inline]
    pub fn run(&mut self, loaded: &LoadedCode, env: &mut impl Environment, floor: usize) -> Result<Exit> {
        self.execute(loaded, env, floor).or_else(|fault| self.recover(fault, loaded, env, floor))
    }

    pub(super) fn execute(
        &mut self,
        loaded: &LoadedCode,
        env: &mut impl Environment,
        floor: usize,
    ) -> Result<Exit> {
        loop {
            self.run_fast(loaded, env)?;

            let depth = self.frames.len() - 1;
            let CallFrame { closure, pc, base } = self.frames[depth];
            let (function, base) = (&loaded.code[closure.function], base as usize);
            let registers: &mut [Value; WINDOW] =
                self.stack[base..].first_chunk_mut().expect("a call makes room for its registers");

            macro_rules! r {
                ($index:expr) => {
                    registers[usize::from($index)]
                };
            }
            macro_rules! site {
                () => {
                    Site { loaded, frames: &self.frames[floor..] }
                };
            }
            // The value of the word that the instruction inlines.
            macro_rules! word {
                ($($operand:expr),*) => {
                    call_inlined_word(env, site!(), &[$($operand),*])?
                };
            }
            macro_rules! jump_if {
                ($condition:expr, $target:expr) => {
                    if $condition {
                        self.frames[depth].pc = $target;
                    }
                };
            }
            macro_rules! suspend {
                ($register:expr, $exit:expr) => {{
                    self.awaited = base + usize::from($register);
                    return Ok($exit);
                }};
            }
            macro_rules! call {
                ($callee:expr, $count:expr, $is_tail:expr) => {
                    if !self.call(loaded, env, floor, base + usize::from($callee), $count, $is_tail)? {
                        suspend!($callee, Exit::Suspended)
                    }
                };
            }

            match function.ops[pc as usize - 1] {
                // The inner loop always handles these.
                Op::Move { .. }
                | Op::Number { .. }
                | Op::Constant { .. }
                | Op::Nil { .. }
                | Op::Capture { .. } => {}
                Op::Itself { .. } | Op::SetGlobal { .. } | Op::NewCell { .. } | Op::Load { .. } => {}
                Op::Store { .. } | Op::LoadCaptured { .. } | Op::StoreCaptured { .. } | Op::Field { .. } => {}
                Op::Jump { .. }
                | Op::Test { .. }
                | Op::Equal { .. }
                | Op::EqualK { .. }
                | Op::Count { .. } => {}
                Op::Closure { .. } | Op::Vector { .. } | Op::Map { .. } | Op::FastCall(_) => {}

                Op::Global { to, id } => r!(to) = env.missing_global(id)?,
                Op::Add { to, a, b } | Op::Sub { to, a, b } | Op::Mul { to, a, b } | Op::Div { to, a, b } => {
                    r!(to) = word!(r!(a), r!(b))
                }
                Op::AddN { to, a, n }
                | Op::SubN { to, a, n }
                | Op::MulN { to, a, n }
                | Op::DivN { to, a, n } => r!(to) = word!(r!(a), Value::Num(n)),
                Op::NAdd { to, n, b }
                | Op::NSub { to, n, b }
                | Op::NMul { to, n, b }
                | Op::NDiv { to, n, b } => r!(to) = word!(Value::Num(n), r!(b)),
                Op::Part { to, from, .. } => r!(to) = word!(r!(from)),
                Op::Item { to, from, index } => r!(to) = word!(r!(from), Value::Num(index.into())),
                Op::Nth { to, from, index } => r!(to) = word!(r!(from), r!(index)),

                Op::Compare { a, b, orders, target } => {
                    jump_if!(word!(r!(a), r!(b)).is_true() != orders.is_negated(), target)
                }
                Op::CompareN { a, n, orders, target } => {
                    jump_if!(word!(r!(a), Value::Num(n)).is_true() != orders.is_negated(), target)
                }
                Op::Loop { target } => {
                    let meter = &env.heap().meter;
                    meter.set_fuel(meter.fuel() - i64::from(pc - target));
                    self.pause(loaded, env, true)?;
                    self.frames[depth].pc = target;
                }

                Op::Call { callee, count } => call!(callee, usize::from(count), false),
                Op::TailCall { callee, count } => call!(callee, usize::from(count), true),
                Op::Apply { callee, count, is_tail } => {
                    let count = self.spread(env.heap(), base + usize::from(callee), usize::from(count))?;
                    call!(callee, count, is_tail)
                }
                Op::Return { from } => {
                    self.frames.pop();
                    if depth == floor {
                        suspend!(from, Exit::Returned)
                    }
                    copy!(self.stack[base - 1], r!(from));
                }

                Op::Word { word, first, positional, options, .. } => {
                    let (positional, after) = registers[usize::from(first)..].split_at(positional.into());
                    let options = &after[..usize::from(options)];
                    let args = Args::new(&loaded.dictionary[word], positional, options, site!());
                    match call_word(env, word, &args) {
                        Ok(Some(ref value)) => copy!(r!(first), *value),
                        Ok(None) => suspend!(first, Exit::Suspended),
                        Err(fault) => return Err(fault),
                    }
                }
                Op::Start { word, at, has_subject, function } => {
                    let subject = Arg::new(r!(at), &loaded.dictionary[word], ArgSlot::Positional(0));
                    env.start(word, has_subject.then_some(subject), function)?;
                    suspend!(at, Exit::Suspended)
                }
                Op::Catch { at } => suspend!(at, Exit::Catch),
                Op::Finally { at } => suspend!(at, Exit::Finally),
                Op::Leave { at } => suspend!(at, Exit::ScopeEnded),
                Op::Recall { to, target } => {
                    if let Some(value) = env.recall(site!()) {
                        (r!(to), self.frames[depth].pc) = (value, target);
                    }
                }
                Op::Remember { from, recall } => {
                    self.frames[depth].pc = recall + 1;
                    env.remember(site!(), r!(from));
                    self.frames[depth].pc = pc;
                }
            }
        }
    }
}
