//! Batched execution: one function runs for many tasks at once, with one dispatch for each instruction (SIMT).
//!
//! Only code that reads and does arithmetic is run so: see [`Op::is_batchable`]. Each task is a *lane*. A lane
//! that diverges from the rest, by a type or at a branch, is masked off and left to the scalar VM, which
//! also reports every error. The lanes that stay get the bits that the scalar VM would give.

use glam::DVec3;

use crate::lang::code::Function;
use crate::lang::heap::Heap;
use crate::lang::op::{Op, Register};
use crate::lang::value::{Ref, Value, Variable};

/// As many as a mask has bits.
pub const LANES: usize = 64;

/// A bit for each lane.
pub type Mask = u64;

#[derive(Clone, Copy, Debug)]
enum Lanes {
    Numbers,
    Vectors,
    /// Captured `var`s, which the next instruction loads.
    Cells(u32),
    /// One value, neither a number nor a vector, in every lane.
    Same(Value),
}

/// One register in every lane. It is a structure of arrays, so that the compiler vectorises the loops.
#[derive(Clone, Debug)]
pub struct BatchColumn {
    kind: Lanes,
    parts: Box<[[f64; LANES]; 3]>,
}

impl Default for BatchColumn {
    fn default() -> Self {
        Self { kind: Lanes::Same(Value::Nil), parts: Box::new([[0.0; LANES]; 3]) }
    }
}

/// The lanes below `count` for which `test` holds.
#[inline(always)]
fn lanes_where(count: usize, mut test: impl FnMut(usize) -> bool) -> Mask {
    (0..count.min(LANES)).fold(0, |mask, lane| mask | Mask::from(test(lane)) << lane)
}

impl BatchColumn {
    /// Returns the lanes for which there was a number.
    #[inline(always)]
    pub fn set_numbers(&mut self, count: usize, mut number: impl FnMut(usize) -> Option<f64>) -> Mask {
        self.kind = Lanes::Numbers;
        lanes_where(count, |lane| number(lane).map(|number| self.parts[0][lane] = number).is_some())
    }

    #[inline(always)]
    pub fn set_vectors(&mut self, count: usize, mut vector: impl FnMut(usize) -> Option<DVec3>) -> Mask {
        self.kind = Lanes::Vectors;
        let [x, y, z] = &mut *self.parts;
        lanes_where(count, |lane| vector(lane).map(|v| (x[lane], y[lane], z[lane]) = v.into()).is_some())
    }

    #[inline(always)]
    pub fn vector(&self, lane: usize) -> Option<DVec3> {
        matches!(self.kind, Lanes::Vectors)
            .then(|| DVec3::from_array(self.parts.each_ref().map(|part| part[lane])))
    }

    pub fn is_true(&self) -> bool {
        !matches!(self.kind, Lanes::Same(value) if !value.is_true())
    }

    fn fill(&mut self, count: usize, value: Value) {
        match value {
            Value::Num(number) => drop(self.set_numbers(count, |_| Some(number))),
            Value::Vec3(vector) => drop(self.set_vectors(count, |_| Some(vector))),
            other => self.kind = Lanes::Same(other),
        }
    }

    /// Takes the type of the first lane's value, and returns the lanes that have it.
    #[inline(always)]
    fn gather(&mut self, count: usize, value: impl Fn(usize) -> Value) -> Mask {
        match value(0) {
            Value::Num(_) => self.set_numbers(count, |lane| match value(lane) {
                Value::Num(number) => Some(number),
                _ => None,
            }),
            _ => self.set_vectors(count, |lane| match value(lane) {
                Value::Vec3(vector) => Some(vector),
                _ => None,
            }),
        }
    }

    fn numbers(&self) -> Option<&[f64; LANES]> {
        matches!(self.kind, Lanes::Numbers).then_some(&self.parts[0])
    }
}

#[derive(Clone, Copy)]
enum Operand {
    Register(Register),
    Number(f64),
}

/// What the lanes share, and what each has captured.
pub struct Batch<'a> {
    pub function: &'a Function,
    /// For each lane. There is at least one.
    pub slots: &'a [Ref],
    pub heap: &'a Heap,
    pub globals: &'a [Option<Value>],
}

#[derive(Clone, Debug, Default)]
pub struct BatchVm {
    registers: Vec<BatchColumn>,
    /// Scratch for a result, which is then swapped with its register. Each is allocated when first needed.
    spare: Option<BatchColumn>,
    number: Option<BatchColumn>,
}

impl BatchVm {
    /// Returns the function's value, and the lanes in which it holds. `shortcut` does for a column what
    /// [`Environment::shortcut`](super::Environment::shortcut) does for a value, and returns the lanes that it did.
    pub fn evaluate(
        &mut self,
        batch: &Batch,
        mut shortcut: impl FnMut(u8, &mut BatchColumn) -> Mask,
    ) -> Option<(&BatchColumn, Mask)> {
        use Operand::{Number as N, Register as R};
        let (count, heap, constants) = (batch.slots.len(), batch.heap, &*batch.function.constants);
        let captured = |lane: usize, index: u32| heap.slots(batch.slots[lane])[index as usize];
        let (mut alive, mut pc) = (lanes_where(count, |_| true), 0);
        while alive != 0 {
            let op = batch.function.ops[pc];
            pc += 1;
            // At a divergent branch, follow the majority of the lanes.
            let mut branch = |taken: Mask, target: u32| {
                let is_taken = 2 * (taken & alive).count_ones() > alive.count_ones();
                pc = if is_taken { target as usize } else { pc };
                if is_taken { taken } else { !taken }
            };
            let mut kept = Mask::MAX;
            match op {
                Op::Move { to, from } => self.make(to, |this, out| {
                    (out.kind, *out.parts) = (this.read(from)?.kind, *this.read(from)?.parts);
                    Some(())
                })?,
                Op::Number { to, n } => self.register(to).fill(count, Value::Num(n)),
                Op::Constant { to, index } => self.register(to).fill(count, constants[index as usize]),
                Op::Nil { to, count: 1 } => self.register(to).fill(count, Value::Nil),
                Op::Global { to, id } => self.register(to).fill(count, (*batch.globals.get(id.0 as usize)?)?),
                Op::Capture { to, index } if matches!(captured(0, index), Value::Variable(_)) => {
                    self.register(to).kind = Lanes::Cells(index);
                }
                Op::Capture { to, index } => {
                    kept = self.register(to).gather(count, |lane| captured(lane, index))
                }
                Op::Load { to, cell } => {
                    let Lanes::Cells(index) = self.read(cell)?.kind else { return None };
                    kept = self.register(to).gather(count, |lane| match captured(lane, index) {
                        Value::Variable(Variable::Cell(cell)) => heap.cell(cell),
                        _ => Value::Nil,
                    });
                }

                Op::Add { to, a, b } => self.arithmetic::<'+'>(batch, to, R(a), R(b))?,
                Op::AddN { to, a, n } => self.arithmetic::<'+'>(batch, to, R(a), N(n))?,
                Op::NAdd { to, n, b } => self.arithmetic::<'+'>(batch, to, N(n), R(b))?,
                Op::Sub { to, a, b } => self.arithmetic::<'-'>(batch, to, R(a), R(b))?,
                Op::SubN { to, a, n } => self.arithmetic::<'-'>(batch, to, R(a), N(n))?,
                Op::NSub { to, n, b } => self.arithmetic::<'-'>(batch, to, N(n), R(b))?,
                Op::Mul { to, a, b } => self.arithmetic::<'*'>(batch, to, R(a), R(b))?,
                Op::MulN { to, a, n } => self.arithmetic::<'*'>(batch, to, R(a), N(n))?,
                Op::NMul { to, n, b } => self.arithmetic::<'*'>(batch, to, N(n), R(b))?,
                Op::Div { to, a, b } => self.arithmetic::<'/'>(batch, to, R(a), R(b))?,
                Op::DivN { to, a, n } => self.arithmetic::<'/'>(batch, to, R(a), N(n))?,
                Op::NDiv { to, n, b } => self.arithmetic::<'/'>(batch, to, N(n), R(b))?,
                Op::Part { to, from, index } => self.make(to, |this, out| {
                    let vectors = this.read(from).filter(|column| matches!(column.kind, Lanes::Vectors))?;
                    (out.kind, out.parts[0]) = (Lanes::Numbers, vectors.parts[usize::from(index)]);
                    Some(())
                })?,
                Op::Vector { to, first, count: 3 } => self.make(to, |this, out| {
                    out.kind = Lanes::Vectors;
                    (0..3).try_for_each(|axis| {
                        this.read(first + axis)?.numbers().map(|part| out.parts[usize::from(axis)] = *part)
                    })
                })?,

                Op::Jump { target } => pc = target as usize,
                Op::Test { value, when, target } if self.read(value)?.is_true() == when => {
                    pc = target as usize
                }
                Op::Test { .. } => {}
                Op::Compare { a, b, orders, target } => {
                    let (a, b) = (self.read(a)?.numbers()?, self.read(b)?.numbers()?);
                    kept = branch(lanes_where(count, |lane| orders.holds(a[lane], b[lane])), target);
                }
                Op::CompareN { a, n, orders, target } => {
                    let a = self.read(a)?.numbers()?;
                    kept = branch(lanes_where(count, |lane| orders.holds(a[lane], n)), target);
                }
                Op::Shortcut { at, slot, .. } => kept = shortcut(slot, self.register(at)),
                Op::Return { from } => return Some((self.read(from)?, alive)),
                _ => return None,
            }
            alive &= kept;
        }
        None
    }

    fn read(&self, register: Register) -> Option<&BatchColumn> {
        self.registers.get(usize::from(register))
    }

    fn register(&mut self, register: Register) -> &mut BatchColumn {
        let index = usize::from(register);
        if self.registers.len() <= index {
            self.registers.resize_with(index + 1, BatchColumn::default);
        }
        &mut self.registers[index]
    }

    /// Sets a register from others, of which it may be one.
    #[inline(always)]
    fn make(&mut self, to: Register, work: impl FnOnce(&Self, &mut BatchColumn) -> Option<()>) -> Option<()> {
        let mut out = self.spare.take().unwrap_or_default();
        let outcome = work(self, &mut out);
        self.spare = Some(std::mem::replace(self.register(to), out));
        outcome
    }

    /// Covers the same operand types as `fast_loop.rs`.
    fn arithmetic<const OP: char>(
        &mut self,
        batch: &Batch,
        to: Register,
        a: Operand,
        b: Operand,
    ) -> Option<()> {
        let count = batch.slots.len().min(LANES);
        if let (Operand::Number(n), _) | (_, Operand::Number(n)) = (a, b) {
            self.number.get_or_insert_default().fill(count, Value::Num(n));
        }
        self.make(to, |this, out| {
            let column = |operand| match operand {
                Operand::Register(register) => this.read(register),
                Operand::Number(_) => this.number.as_ref(),
            };
            let (a, b) = (column(a)?, column(b)?);
            // For each axis of the result, the parts that it is made from.
            let axes: &[(usize, usize)];
            (out.kind, axes) = match (a.kind, b.kind, OP) {
                (Lanes::Numbers, Lanes::Numbers, _) => (Lanes::Numbers, &[(0, 0)][..]),
                (Lanes::Vectors, Lanes::Vectors, '+' | '-') => {
                    (Lanes::Vectors, &[(0, 0), (1, 1), (2, 2)][..])
                }
                (Lanes::Vectors, Lanes::Numbers, '*' | '/') => {
                    (Lanes::Vectors, &[(0, 0), (1, 0), (2, 0)][..])
                }
                (Lanes::Numbers, Lanes::Vectors, '*') => (Lanes::Vectors, &[(0, 0), (0, 1), (0, 2)][..]),
                _ => return None,
            };
            for (out, &(of_a, of_b)) in out.parts.iter_mut().zip(axes) {
                for ((out, a), b) in out[..count].iter_mut().zip(&a.parts[of_a]).zip(&b.parts[of_b]) {
                    *out = match OP {
                        '+' => a + b,
                        '-' => a - b,
                        '*' => a * b,
                        _ => a / b,
                    };
                }
            }
            Some(())
        })
    }
}
