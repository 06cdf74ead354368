//! The dispatch loop of a batch.

use std::mem::swap;

use super::captures::Captures;
use super::column::{Column, LANES, Mask, each_lane};
use super::divergence::Divergence;
use super::{BatchCall, BatchEnvironment, BatchVm, MAX_DEPTH, MAX_TURNS, arithmetic};
use crate::lang::code::{Capture, Function};
use crate::lang::loaded_code::LoadedCode;
use crate::lang::op::{Address, Arithmetic, FastCall, Op, Orderings, Register};
use crate::lang::value::{Closure, FunctionId, Ref, Value, WordId};
use crate::lang::vm::{CallFrame, Site};

const MAX_OPERANDS: usize = BatchCall::MAX_OPERANDS;

struct Batch<'a, E> {
    loaded: &'a LoadedCode,
    env: &'a mut E,
    #[expect(clippy::vec_box)]
    registers: &'a mut Vec<Box<Column>>,
    out: &'a mut Box<Column>,
    immediate: &'a mut Column,
    captures: &'a mut Captures,
    /// As the scalar VM would have them, since words with memory keep their state by them. It sees those from `floor`.
    frames: &'a mut Vec<CallFrame>,
    floor: usize,
    count: usize,
    turns_left: usize,
    depth: usize,
}

/// Where a function finds what it has captured.
#[derive(Clone, Copy)]
enum Upvalues<'c> {
    /// It is the batch's own function.
    Lanes,
    /// It is one closure in all lanes.
    Shared(Ref),
    /// It is an action's, for which no closure has been made.
    Enclosing(&'c Call<'c>),
}

/// One call in progress.
#[derive(Clone, Copy)]
struct Call<'c> {
    function: &'c Function,
    upvalues: Upvalues<'c>,
    /// Its first register. The one before takes its value.
    base: usize,
}

/// Gives the lanes that returned.
pub(super) fn run(
    vm: &mut BatchVm,
    loaded: &LoadedCode,
    env: &mut impl BatchEnvironment,
    closure: Closure,
    captures: &mut Captures,
    count: usize,
) -> Mask {
    let [out, immediate] = vm.spares.get_or_insert_default();
    vm.frames.clear();
    vm.frames.push(CallFrame { closure, pc: 0, base: 0 });
    let (registers, frames) = (&mut vm.registers, &mut vm.frames);
    let mut batch = Batch {
        loaded,
        env,
        registers,
        out,
        immediate,
        captures,
        frames,
        floor: 0,
        count,
        turns_left: MAX_TURNS,
        depth: 0,
    };
    let call = Call { function: &loaded.code[closure.function], upvalues: Upvalues::Lanes, base: 1 };
    batch.run(&call, 0, Mask::MAX >> (LANES - count))
}

impl<E: BatchEnvironment> Batch<'_, E> {
    fn run(&mut self, call: &Call, mut pc: Address, active: Mask) -> Mask {
        let Call { function, base, .. } = *call;
        if !function.is_batchable || self.depth == MAX_DEPTH || !self.pay(function.ops.len(), active) {
            return 0;
        }
        self.make_room(base + usize::from(function.heights.iter().fold(0, |most, height| most.max(*height))));
        self.depth += 1;
        let mut lanes = Divergence::new(active);
        while let Some(at) = lanes.schedule(function, pc) {
            pc = at + 1;
            if let Some((taken, target)) = self.step(call, pc, &mut lanes) {
                match (taken & lanes.active, !taken & lanes.active) {
                    (0, _) => {}
                    (_, 0) => pc = target,
                    (taken, others) => {
                        lanes.set_aside(function, target, taken);
                        lanes.active = others;
                    }
                }
            }
        }
        self.depth -= 1;
        lanes.returned
    }

    /// Runs the instruction before `pc`. If it is a jump, gives the lanes that take it, and its target.
    #[inline(always)]
    fn step(&mut self, call: &Call, pc: Address, lanes: &mut Divergence) -> Option<(Mask, Address)> {
        use Arithmetic::{Add, Divide, Multiply, Subtract};
        let (Call { function, base, .. }, active, count) = (*call, lanes.active, self.count);
        let at = |register: Register| base + usize::from(register);
        let (r, number) = (|register| Operand::Register(at(register)), Operand::Number);
        // Each of these leaves its value in `out`, and gives the lanes in which it has one.
        let (to, done) = match function.ops[pc as usize - 1] {
            // A local `var` needs no cell, since no closure can be made.
            Op::NewCell { .. } | Op::Count { .. } | Op::Remember { .. } => return None,
            Op::Move { to, from } | Op::Load { to, cell: from } | Op::Store { cell: to, from } => {
                self.out.copy_from(&self.registers[at(from)], active, count);
                (to, active)
            }
            Op::Number { to, n } => (to, self.uniform(Some(Value::Num(n)))),
            Op::Constant { to, index } => (to, self.uniform(Some(function.constants[index as usize]))),
            Op::Nil { to, count } => {
                for to in to..to + count {
                    self.uniform(Some(Value::Nil));
                    self.assign(base, to, lanes);
                }
                return None;
            }
            Op::Global { to, id } => {
                (to, self.uniform(self.env.globals().get(id.0 as usize).copied().flatten()))
            }
            Op::Itself { to } => {
                let closure = self.frames.last().map(|frame| Value::Function(frame.closure));
                (to, self.uniform(closure.filter(|_| matches!(call.upvalues, Upvalues::Shared(_)))))
            }
            Op::Capture { to, index } | Op::LoadCaptured { to, index } => {
                (to, self.captured(call, index, active))
            }
            Op::StoreCaptured { index, from }
                if matches!(call.upvalues, Upvalues::Lanes) && self.env.allows_effects() =>
            {
                let (column, from) = (self.captures.store(index, active), &self.registers[at(from)]);
                match active.count_ones() as usize == count {
                    true => column.copy_from(from, active, count),
                    false => column.blend(from, active),
                }
                return None;
            }

            Op::Add { to, a, b } => (to, self.combine(Add, r(a), r(b), active)),
            Op::AddN { to, a, n } => (to, self.combine(Add, r(a), number(n), active)),
            Op::NAdd { to, n, b } => (to, self.combine(Add, number(n), r(b), active)),
            Op::Sub { to, a, b } => (to, self.combine(Subtract, r(a), r(b), active)),
            Op::SubN { to, a, n } => (to, self.combine(Subtract, r(a), number(n), active)),
            Op::NSub { to, n, b } => (to, self.combine(Subtract, number(n), r(b), active)),
            Op::Mul { to, a, b } => (to, self.combine(Multiply, r(a), r(b), active)),
            Op::MulN { to, a, n } => (to, self.combine(Multiply, r(a), number(n), active)),
            Op::NMul { to, n, b } => (to, self.combine(Multiply, number(n), r(b), active)),
            Op::Div { to, a, b } => (to, self.combine(Divide, r(a), r(b), active)),
            Op::DivN { to, a, n } => (to, self.combine(Divide, r(a), number(n), active)),
            Op::NDiv { to, n, b } => (to, self.combine(Divide, number(n), r(b), active)),
            Op::Part { to, from, index } => {
                (to, arithmetic::part(&self.registers[at(from)], index.into(), self.out, active, count))
            }
            Op::Vector { to, first, count: 3 } => {
                let parts = &mut self.registers[at(first)..][..3];
                parts.iter_mut().for_each(|part| part.broadcast(count));
                (to, arithmetic::vectors([&parts[0], &parts[1], &parts[2]], self.out, active, count))
            }
            Op::Item { to, from, index } => {
                let (heap, from) = (&*self.env.heap(), &self.registers[at(from)]);
                (to, self.out.collect(active, |lane| heap.nth(from.get(lane), index as usize)))
            }
            Op::Nth { to, from, index } => {
                let (heap, from, index) =
                    (&*self.env.heap(), &self.registers[at(from)], &self.registers[at(index)]);
                (
                    to,
                    self.out.collect(active, |lane| heap.nth(from.get(lane), index.get(lane).small_count()?)),
                )
            }
            Op::Field { to, from, key } => {
                let (heap, maps) = (&*self.env.heap(), &self.registers[at(from)]);
                let value = |lane| *heap.keyword_in(&maps.get(lane), key);
                match maps.uniform() {
                    Some(_) => self.out.fill(value(0)),
                    None => drop(self.out.collect(active, |lane| Some(value(lane)))),
                }
                (to, active)
            }

            Op::Jump { target } => return Some((active, target)),
            Op::Test { value, when, target } => {
                let holding = self.registers[at(value)].true_lanes(active);
                return Some((if when { holding } else { !holding }, target));
            }
            Op::Compare { a, b, orders, target } => {
                return Some((self.compare(orders, at(a), r(b), lanes), target));
            }
            Op::CompareN { a, n, orders, target } => {
                return Some((self.compare(orders, at(a), number(n), lanes), target));
            }
            Op::Equal { a, b, when, target } => {
                return Some((self.equal(at(a), Some(at(b)), when, lanes), target));
            }
            Op::EqualK { a, k, when, target } => {
                self.immediate.fill(function.constants[k as usize]);
                return Some((self.equal(at(a), None, when, lanes), target));
            }
            Op::Loop { target } if self.pay((pc - target) as usize, active) => return Some((active, target)),

            Op::Call { callee, count } => (callee, self.call(call, pc, callee, count, false, lanes)),
            Op::TailCall { callee, count } => (callee, self.call(call, pc, callee, count, true, lanes)),
            Op::Return { from } => {
                let (result, registers) = self.registers[base - 1..].split_first_mut()?;
                match lanes.returned {
                    0 if usize::from(from) >= lanes.protected => {
                        swap(result, &mut registers[usize::from(from)])
                    }
                    0 => result.copy_from(&registers[usize::from(from)], active, count),
                    _ => result.blend(&registers[usize::from(from)], active),
                }
                (lanes.returned, lanes.active) = (lanes.returned | active, 0);
                return None;
            }
            Op::FastCall(FastCall { word, to, count, operands }) => {
                let operands = &operands[..count.into()];
                (to, self.with_call(base, pc, word, (operands, operands.len()), active, E::call))
            }
            Op::Word { word, first, positional, options, .. }
                if usize::from(positional + options) <= MAX_OPERANDS =>
            {
                let operands: [Register; MAX_OPERANDS] =
                    std::array::from_fn(|index| first.wrapping_add(index as u8));
                let operands = (&operands[..usize::from(positional + options)], positional.into());
                (first, self.with_call(base, pc, word, operands, active, E::call))
            }
            Op::Start { word, at, has_subject, function } => {
                let subject = (&[at][..has_subject.into()], has_subject.into());
                let begin = |env: &mut E, call: &BatchCall, _: &mut Column| env.begin_action(call, function);
                let begun = self.with_call(base, pc, word, subject, active, begin);
                let done = self.read_action(call, function, lanes.protected.max(usize::from(at) + 1), begun);
                (at, done & self.uniform(Some(Value::Nil)))
            }
            Op::Recall { to, target } => {
                self.reach(pc);
                let site = Site { loaded: self.loaded, frames: &self.frames[self.floor..] };
                lanes.active &= self.env.recall(site, active, self.out);
                self.assign(base, to, lanes);
                return Some((active, target));
            }
            _ => (0, 0),
        };
        lanes.active &= done;
        self.assign(base, to, lanes);
        None
    }

    /// Moves `out` into a register.
    #[inline(always)]
    fn assign(&mut self, base: usize, to: Register, lanes: &Divergence) {
        match (lanes.active, usize::from(to)) {
            (0, _) => {}
            (active, to) if to < lanes.protected => self.registers[base + to].blend(self.out, active),
            (_, to) => swap(&mut self.registers[base + to], self.out),
        }
    }

    fn make_room(&mut self, registers: usize) {
        if self.registers.len() <= registers {
            self.registers.resize_with(registers + 1, Box::default);
        }
    }

    fn pay(&mut self, instructions: usize, lanes: Mask) -> bool {
        self.turns_left = self.turns_left.saturating_sub(1);
        let meter = &self.env.heap().meter;
        meter.set_fuel(meter.fuel() - instructions as i64 * i64::from(lanes.count_ones()));
        self.turns_left > 0 && meter.fuel() >= 0
    }

    fn reach(&mut self, pc: Address) {
        if let Some(frame) = self.frames.last_mut() {
            frame.pc = pc;
        }
    }

    #[inline]
    fn uniform(&mut self, value: Option<Value>) -> Mask {
        self.out.fill(value.unwrap_or_default());
        if value.is_some() { Mask::MAX } else { 0 }
    }

    fn captured(&mut self, call: &Call, index: u32, lanes: Mask) -> Mask {
        match (call.upvalues, call.function.captures[index as usize]) {
            (Upvalues::Lanes, _) => self.out.copy_from(self.captures.values(index), lanes, self.count),
            (Upvalues::Enclosing(outer), Capture::Register(from)) => {
                self.out.copy_from(&self.registers[outer.base + usize::from(from)], lanes, self.count)
            }
            (Upvalues::Enclosing(outer), Capture::Captured(index)) => {
                return self.captured(outer, index, lanes);
            }
            (Upvalues::Shared(slots), _) => {
                // Its `var` might be one of those that the lanes store in.
                let value = self.env.heap().slots(slots)[index as usize];
                return self.uniform(Some(value).filter(|value| !matches!(value, Value::Variable(_))));
            }
        }
        lanes
    }

    /// Readies operands for a loop over their arrays.
    fn broadcast(&mut self, operands: [Operand; 2]) {
        for operand in operands {
            match operand {
                Operand::Register(at) => self.registers[at].broadcast(self.count),
                Operand::Number(number) => {
                    self.immediate.fill(Value::Num(number));
                    self.immediate.broadcast(self.count);
                }
            }
        }
    }

    #[inline(never)]
    fn combine(&mut self, operation: Arithmetic, a: Operand, b: Operand, lanes: Mask) -> Mask {
        if let Operand::Number(number) = a.or_number(b) {
            self.immediate.fill(Value::Num(number));
        }
        let [left, right] = [a, b].map(|operand| operand.column(self.registers, self.immediate));
        // A uniform number that scales vectors is read as it is.
        let scales = |number: &Column, other: &Column| {
            number.uniform().is_some()
                && other.uniform().is_none()
                && number.number_lanes() & other.vector_lanes() & lanes == lanes
        };
        if !(scales(left, right) || scales(right, left)) {
            self.broadcast([a, b]);
        }
        let operands = [a, b].map(|operand| operand.column(self.registers, self.immediate));
        arithmetic::combine(operation, operands, self.out, lanes, self.count)
    }

    fn compare(&mut self, orders: Orderings, a: usize, b: Operand, lanes: &mut Divergence) -> Mask {
        self.broadcast([Operand::Register(a), b]);
        let (a, b) = (&*self.registers[a], b.column(self.registers, self.immediate));
        lanes.active &= a.number_lanes() & b.number_lanes();
        arithmetic::compare(orders, [a, b], self.count)
    }

    /// The lanes in which equality is `when`. Without `b`, the other operand is the immediate.
    fn equal(&mut self, a: usize, b: Option<usize>, when: bool, lanes: &mut Divergence) -> Mask {
        let (a, b) = (&self.registers[a], b.map_or(&*self.immediate, |b| &*self.registers[b]));
        let (heap, mut taken) = (&*self.env.heap(), 0);
        if let (Some(a), Some(b)) = (a.uniform(), b.uniform())
            && let Ok(is_equal) = heap.equal(a, b)
        {
            return if is_equal == when { Mask::MAX } else { 0 };
        }
        for lane in each_lane(lanes.active) {
            match heap.equal(a.get(lane), b.get(lane)) {
                Ok(is_equal) => taken |= Mask::from(is_equal == when) << lane,
                Err(_) => lanes.active &= !(1 << lane),
            }
        }
        taken
    }

    #[inline(always)]
    fn with_call(
        &mut self,
        base: usize,
        pc: Address,
        word: WordId,
        (operands, positional): (&[Register], usize),
        lanes: Mask,
        work: impl FnOnce(&mut E, &BatchCall, &mut Column) -> Mask,
    ) -> Mask {
        self.reach(pc);
        let registers = &mut self.registers[base..];
        operands.iter().for_each(|at| registers[usize::from(*at)].broadcast(self.count));
        let site = Site { loaded: self.loaded, frames: &self.frames[self.floor..] };
        work(self.env, &BatchCall { word, lanes, site, operands, positional, registers }, self.out)
    }

    /// Calls the closure that the first lane calls, in the lanes that agree with it.
    fn call(
        &mut self,
        caller: &Call,
        pc: Address,
        callee: Register,
        count: u8,
        is_tail: bool,
        lanes: &Divergence,
    ) -> Mask {
        let (at, count) = (caller.base + usize::from(callee), usize::from(count));
        let callees = &self.registers[at];
        let Value::Function(closure) = callees.get(lanes.active.trailing_zeros() as usize) else { return 0 };
        let differs =
            |lane: &usize| !matches!(callees.get(*lane), Value::Function(other) if other == closure);
        let active = match callees.uniform() {
            Some(_) => lanes.active,
            None => each_lane(lanes.active).filter(differs).fold(lanes.active, |mask, lane| mask ^ 1 << lane),
        };
        let function = &self.loaded.code[closure.function];
        let Some(entry) = function.entry(count) else { return 0 };

        // The callee's registers must lie above those that waiting lanes need.
        let result = at.max(caller.base + lanes.protected);
        self.make_room(result + count);
        for index in (1..=count).rev().filter(|_| result > at) {
            self.out.copy_from(&self.registers[at + index], active, self.count);
            swap(&mut self.registers[result + index], self.out);
        }
        self.reach(pc);
        let replaced = self.frames.pop_if(|_| is_tail && function.replaces(caller.function));
        self.frames.push(CallFrame { closure, pc: 0, base: 0 });
        let done = self.run(
            &Call { function, upvalues: Upvalues::Shared(closure.slots), base: result + 1 },
            entry,
            active,
        );
        self.frames.pop();
        self.frames.extend(replaced);
        swap(&mut self.registers[result], self.out);
        done
    }

    /// Runs the function of an action that has just begun, above the first `height` of its starter's registers.
    fn read_action(&mut self, starter: &Call, id: FunctionId, height: usize, lanes: Mask) -> Mask {
        let Some(&frame) = self.frames.last().filter(|_| lanes != 0) else { return 0 };
        let floor = std::mem::replace(&mut self.floor, self.frames.len());
        self.frames.push(CallFrame { closure: Closure { function: id, ..frame.closure }, ..frame });
        let call = Call {
            function: &self.loaded.code[id],
            upvalues: Upvalues::Enclosing(starter),
            base: starter.base + height + 1,
        };
        let done = self.run(&call, 0, lanes);
        self.frames.pop();
        self.floor = floor;
        self.env.end_action();
        done
    }
}

#[derive(Clone, Copy)]
enum Operand {
    Register(usize),
    Number(f64),
}

impl Operand {
    /// At most one of an instruction's operands is a number.
    fn or_number(self, other: Self) -> Self {
        if let Self::Number(_) = other { other } else { self }
    }

    fn column<'c>(self, registers: &'c [Box<Column>], immediate: &'c Column) -> &'c Column {
        match self {
            Self::Register(at) => &registers[at],
            Self::Number(_) => immediate,
        }
    }
}
