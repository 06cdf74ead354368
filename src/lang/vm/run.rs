//! The outer dispatch loop: the slow paths, which `fast_loop.rs` leaves to it.

use super::call::{call_inlined_word, call_word};
use super::fast_loop::copy;
use super::{CallFrame, Environment, Exit, Site, Vm, WINDOW};
use crate::lang::args::{Arg, Args};
use crate::lang::code::Capture;
use crate::lang::fault::{ArgSlot, Result};
use crate::lang::loaded_code::LoadedCode;
use crate::lang::op::Op;
use crate::lang::value::{Closure, Value, Variable};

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
            let (heap, globals) = env.readable();
            self.run_fast(&loaded.code, heap, globals);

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
                // The fast loop always handles these.
                Op::Move { .. } | Op::Number { .. } | Op::Constant { .. } | Op::Capture { .. } => {}
                Op::Itself { .. }
                | Op::Load { .. }
                | Op::Jump { .. }
                | Op::Test { .. }
                | Op::Count { .. } => {}

                Op::Nil { to, count } => registers[usize::from(to)..][..usize::from(count)].fill(Value::Nil),
                Op::Global { to, id } => r!(to) = env.missing_global(id)?,
                Op::SetGlobal { from, id } => {
                    env.heap().changes += 1;
                    env.globals()[id.0 as usize] = Some(r!(from));
                }
                Op::NewCell { at } => r!(at) = Value::Variable(Variable::Cell(env.heap().new_cell(r!(at)))),
                Op::Store { cell, from } => {
                    if let Value::Variable(Variable::Cell(cell)) = r!(cell) {
                        env.heap().set_cell(cell, r!(from));
                    }
                }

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

                Op::Compare { a, b, orders, target } => {
                    jump_if!(word!(r!(a), r!(b)).is_true() != orders.is_negated(), target)
                }
                Op::CompareN { a, n, orders, target } => {
                    jump_if!(word!(r!(a), Value::Num(n)).is_true() != orders.is_negated(), target)
                }
                Op::Equal { a, b, when, target } => jump_if!(env.heap().equal(r!(a), r!(b))? == when, target),
                Op::EqualK { a, k, when, target } => {
                    jump_if!(env.heap().equal(r!(a), function.constants[k as usize])? == when, target)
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
                Op::Closure { to, function: id } => {
                    let (function, heap) = (&loaded.code[id], env.heap());
                    let slots = match (&*function.captures, function.anchor) {
                        ([], Some(anchor)) => anchor,
                        (captures, anchor) => {
                            let start = self.pinned.len();
                            self.pinned.extend(captures.iter().map(|capture| match *capture {
                                Capture::Register(register) => r!(register),
                                Capture::Captured(index) => heap.slots(closure.slots)[index as usize],
                            }));
                            let slots = heap.new_slots(&self.pinned[start..], anchor);
                            self.pinned.truncate(start);
                            slots
                        }
                    };
                    r!(to) = Value::Function(Closure { function: id, slots });
                }
                Op::Vector { to, first, count } => {
                    r!(to) = env.heap().vector(&registers[usize::from(first)..][..usize::from(count)])
                }
                Op::Map { to, first, count } => {
                    r!(to) = env.heap().map(&registers[usize::from(first)..][..usize::from(count)])?
                }

                Op::Word { word, first, positional, options } => {
                    let (positional, after) = registers[usize::from(first)..].split_at(positional.into());
                    let options = &after[..usize::from(options)];
                    let args = Args::new(&loaded.dictionary[word], positional, options, site!());
                    match call_word(env, word, &args) {
                        Ok(Some(ref value)) => copy!(r!(first), *value),
                        Ok(None) => suspend!(first, Exit::Suspended),
                        Err(fault) => return Err(fault),
                    }
                }
                Op::Shortcut { at, slot, arguments } => {
                    if !env.shortcut(slot, &mut r!(at)) {
                        r!(at) = if arguments == 0 { word!() } else { word!(r!(at)) };
                    }
                }
                Op::Start { word, first, has_subject } => {
                    let argument = |value| Arg::new(value, &loaded.dictionary[word], ArgSlot::Positional(0));
                    let arguments = argument(r!(first + u8::from(has_subject))).closure()?;
                    env.start(word, has_subject.then(|| argument(r!(first))), arguments, site!())?;
                    suspend!(first, Exit::Suspended)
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
