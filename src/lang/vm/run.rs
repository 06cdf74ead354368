//! The loop that runs instructions.

use glam::DVec3;

use super::arithmetic::{product, sum};
use super::call::{call_word, stand_in};
use super::{Environment, Exit, Site, Vm, WINDOW};
use crate::lang::args::{Arg, Args};
use crate::lang::code::Capture;
use crate::lang::fault::{Result, Slot};
use crate::lang::library::Library;
use crate::lang::op::{Address, Op};
use crate::lang::value::{Closure, Value, Variable};

impl Vm {
    /// Runs until the frames above `floor` have returned, or something needs the caller.
    #[inline]
    pub fn run(&mut self, library: &Library, env: &mut impl Environment, floor: usize) -> Result<Exit> {
        self.execute(library, env, floor).or_else(|fault| self.recover(fault, library, env, floor))
    }

    pub(super) fn execute(
        &mut self,
        library: &Library,
        env: &mut impl Environment,
        floor: usize,
    ) -> Result<Exit> {
        'frames: loop {
            let depth = self.frames.len() - 1;
            let frame = &self.frames[depth];
            let (mut pc, base) = (frame.pc as usize, frame.base as usize);
            let (function, slots) = (&library.code[frame.closure.function], frame.closure.slots);
            let (ops, constants) = (&*function.ops, &*function.constants);
            let registers: &mut [Value; WINDOW] =
                self.stack[base..].first_chunk_mut().expect("a call makes room for its registers");

            macro_rules! r {
                ($index:expr) => {
                    registers[usize::from($index)]
                };
            }
            macro_rules! k {
                ($index:expr) => {
                    constants[$index as usize]
                };
            }
            // Whatever can fail or look at the frames needs to know the place first.
            macro_rules! site {
                () => {{
                    self.frames[depth].pc = pc as Address;
                    Site { library, frames: &self.frames[floor..] }
                }};
            }
            macro_rules! arithmetic {
                ($cases:ident, $to:expr, $a:expr, $op:tt, $b:expr) => {
                    $cases!(r!($to), $a, $op, $b, {
                        let operands = [$a, $b];
                        stand_in(env, site!(), &operands, &mut r!($to))?
                    })
                };
            }
            macro_rules! jump_if {
                ($condition:expr, $target:expr) => {
                    if $condition {
                        pc = $target as usize;
                    }
                };
            }
            macro_rules! compare {
                ($a:expr, $b:expr, $orders:expr) => {
                    match (&$a, &$b) {
                        (Value::Num(a), Value::Num(b)) => $orders.holds(*a, *b),
                        _ => {
                            let mut holds = Value::Nil;
                            stand_in(env, site!(), &[$a, $b], &mut holds)?;
                            holds.is_true() != $orders.is_negated()
                        }
                    }
                };
            }
            macro_rules! equal {
                ($a:expr, $b:expr) => {
                    match (&$a, &$b) {
                        (Value::Num(a), Value::Num(b)) => a == b,
                        (Value::Keyword(a), Value::Keyword(b)) => a == b,
                        _ => {
                            site!();
                            env.heap().equal($a, $b)?
                        }
                    }
                };
            }
            macro_rules! suspend {
                ($register:expr, $exit:expr) => {{
                    self.frames[depth].pc = pc as Address;
                    self.awaited = base + usize::from($register);
                    return Ok($exit);
                }};
            }
            macro_rules! call {
                ($callee:expr, $count:expr, $is_tail:expr) => {{
                    let at = base + usize::from($callee);
                    if self.call(library, env, floor, at, $count, $is_tail)? {
                        continue 'frames;
                    }
                    self.awaited = at;
                    return Ok(Exit::Suspended);
                }};
            }

            loop {
                let op = &ops[pc];
                pc += 1;
                match *op {
                    Op::Move { to, from } => r!(to) = r!(from),
                    Op::Constant { to, index } => r!(to) = k!(index),
                    Op::Nil { to, count } => {
                        registers[usize::from(to)..][..usize::from(count)].fill(Value::Nil)
                    }
                    Op::Global { to, id } => {
                        r!(to) = match env.globals().get(id.0 as usize) {
                            Some(Some(value)) => *value,
                            _ => {
                                site!();
                                env.missing_global(id)?
                            }
                        }
                    }
                    Op::SetGlobal { from, id } => {
                        env.heap().changes += 1;
                        env.globals()[id.0 as usize] = Some(r!(from));
                    }
                    Op::Capture { to, index } => r!(to) = env.heap().slots(slots)[index as usize],
                    Op::Itself { to } => r!(to) = Value::Function(self.frames[depth].closure),
                    Op::NewCell { at } => {
                        r!(at) = Value::Variable(Variable::Cell(env.heap().new_cell(r!(at))))
                    }
                    Op::Load { to, cell } => {
                        if let Value::Variable(Variable::Cell(cell)) = r!(cell) {
                            r!(to) = env.heap().cell(cell);
                        }
                    }
                    Op::Store { cell, from } => {
                        if let Value::Variable(Variable::Cell(cell)) = r!(cell) {
                            env.heap().set_cell(cell, r!(from));
                        }
                    }

                    Op::Add { to, a, b } => arithmetic!(sum, to, r!(a), +, r!(b)),
                    Op::AddK { to, a, k } => arithmetic!(sum, to, r!(a), +, k!(k)),
                    Op::KAdd { to, k, b } => arithmetic!(sum, to, k!(k), +, r!(b)),
                    Op::Sub { to, a, b } => arithmetic!(sum, to, r!(a), -, r!(b)),
                    Op::SubK { to, a, k } => arithmetic!(sum, to, r!(a), -, k!(k)),
                    Op::KSub { to, k, b } => arithmetic!(sum, to, k!(k), -, r!(b)),
                    Op::Mul { to, a, b } => arithmetic!(product, to, r!(a), *, r!(b)),
                    Op::MulK { to, a, k } => arithmetic!(product, to, r!(a), *, k!(k)),
                    Op::KMul { to, k, b } => arithmetic!(product, to, k!(k), *, r!(b)),
                    Op::Div { to, a, b } => arithmetic!(product, to, r!(a), /, r!(b)),
                    Op::DivK { to, a, k } => arithmetic!(product, to, r!(a), /, k!(k)),
                    Op::KDiv { to, k, b } => arithmetic!(product, to, k!(k), /, r!(b)),
                    Op::Part { to, from, index } => match &r!(from) {
                        Value::Vec3(vector) => r!(to) = Value::Num(vector[usize::from(index)]),
                        &other => stand_in(env, site!(), &[other], &mut r!(to))?,
                    },

                    Op::Jump { target } => pc = target as usize,
                    Op::Test { value, when, target } => jump_if!(r!(value).is_true() == when, target),
                    Op::Compare { a, b, orders, target } => jump_if!(compare!(r!(a), r!(b), orders), target),
                    Op::CompareK { a, k, orders, target } => jump_if!(compare!(r!(a), k!(k), orders), target),
                    Op::Equal { a, b, when, target } => jump_if!(equal!(r!(a), r!(b)) == when, target),
                    Op::EqualK { a, k, when, target } => jump_if!(equal!(r!(a), k!(k)) == when, target),
                    Op::Loop { target } => {
                        let meter = &env.heap().meter;
                        let fuel = meter.fuel() - (pc as i64 - i64::from(target));
                        meter.set_fuel(fuel);
                        if fuel < self.pause_below {
                            site!();
                            self.pause(library, env, true)?;
                            self.frames[depth].pc = target;
                            continue 'frames;
                        }
                        pc = target as usize;
                    }

                    Op::Call { callee, count } => {
                        site!();
                        call!(callee, usize::from(count), false)
                    }
                    Op::TailCall { callee, count } => {
                        site!();
                        call!(callee, usize::from(count), true)
                    }
                    Op::Apply { callee, count, is_tail } => {
                        site!();
                        let count =
                            self.spread(env.heap(), base + usize::from(callee), usize::from(count))?;
                        call!(callee, count, is_tail)
                    }
                    Op::Return { from } => {
                        self.frames.pop();
                        if depth == floor {
                            self.awaited = base + usize::from(from);
                            return Ok(Exit::Returned);
                        }
                        self.stack[base - 1] = self.stack[base + usize::from(from)];
                        continue 'frames;
                    }
                    Op::Closure { to, function: id } => {
                        let (function, heap) = (&library.code[id], env.heap());
                        let slots = match (&*function.captures, function.anchor) {
                            ([], Some(anchor)) => anchor,
                            (captures, anchor) => {
                                let start = self.pinned.len();
                                self.pinned.extend(captures.iter().map(|capture| match *capture {
                                    Capture::Register(register) => r!(register),
                                    Capture::Captured(index) => heap.slots(slots)[index as usize],
                                }));
                                let slots = heap.new_slots(&self.pinned[start..], anchor);
                                self.pinned.truncate(start);
                                slots
                            }
                        };
                        r!(to) = Value::Function(Closure { function: id, slots });
                    }
                    Op::Vector { to, first, count } => {
                        r!(to) = match &registers[usize::from(first)..][..usize::from(count)] {
                            [Value::Num(x), Value::Num(y), Value::Num(z)] => {
                                Value::Vec3(DVec3::new(*x, *y, *z))
                            }
                            items => env.heap().vector(items),
                        }
                    }
                    Op::Map { to, first, count } => {
                        site!();
                        r!(to) = env.heap().map(&registers[usize::from(first)..][..usize::from(count)])?;
                    }

                    Op::Word { word, first, positional, options } => {
                        let (positional, after) = registers[usize::from(first)..].split_at(positional.into());
                        let options = &after[..usize::from(options)];
                        let args = Args::new(&library.dictionary[word], positional, options, site!());
                        match call_word(env, word, &args)? {
                            Some(value) => r!(first) = value,
                            None => suspend!(first, Exit::Suspended),
                        }
                    }
                    Op::Shortcut { at, slot, arguments } => {
                        if !env.shortcut(slot, &mut r!(at)) {
                            let operand = [r!(at)];
                            stand_in(env, site!(), &operand[..usize::from(arguments)], &mut r!(at))?;
                        }
                    }
                    Op::Start { word, first, has_subject } => {
                        let argument =
                            |value| Arg::new(value, &library.dictionary[word], Slot::Positional(0));
                        let arguments = argument(r!(first + u8::from(has_subject))).closure()?;
                        env.start(word, has_subject.then(|| argument(r!(first))), arguments, site!())?;
                        suspend!(first, Exit::Suspended)
                    }
                    Op::Catch { at } => suspend!(at, Exit::Catch),
                    Op::Finally { at } => suspend!(at, Exit::Finally),
                    Op::Leave { at } => suspend!(at, Exit::Left),
                    Op::Recall { to, target } => {
                        if let Some(value) = env.recall(site!()) {
                            r!(to) = value;
                            pc = target as usize;
                        }
                    }
                    Op::Remember { from, recall } => {
                        self.frames[depth].pc = recall + 1;
                        env.remember(Site { library, frames: &self.frames[floor..] }, r!(from));
                    }
                }
            }
        }
    }
}
