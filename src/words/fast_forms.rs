//! The specialised copies of a word's glue that `#[word]` asks for. Each is the word's own code, inlined where the
//! number of arguments is a constant. In a kernel their types are too, so its loop does little but the arithmetic.

use super::lanes::BatchLanes;
use super::prelude::*;
use crate::lang::op::{FastCall, MAX_FAST_OPERANDS};
use crate::lang::vm::{BatchCall, Column, Mask, Site, WINDOW};

/// A word that returns at once.
pub trait FastWord {
    /// An action's subject, or else the target if it is known to exist.
    type Subject;
    type Output;
    /// The least and the most arguments.
    const ARITY: [usize; 2];
    const HAS_SUBJECT: bool;
    const HAS_MEMORY: bool;
    /// Whether it may look at the running code's place in the scene.
    const READS_CONTEXT: bool;
    /// What it reads of its subject, if that is all that it needs of it.
    const STATE: Option<BodyState> = None;

    fn run(cx: &mut Cx, args: &Args, subject: Self::Subject) -> Result<Self::Output>;
}

/// A lane's target, which exists, with its [`FastWord::STATE`].
#[derive(Clone, Copy)]
pub struct KnownTarget {
    pub body: BodyId,
    pub state: DVec3,
}

type FastFn = fn(&mut Cx, &Word, &FastCall, &mut [Value; WINDOW]) -> Result<()>;
type KernelFn = fn(&mut Cx, &mut BatchLanes, &BatchCall, &mut Column) -> Mask;

/// A choice of types for a call's operands has a bit for each that is a vector, and the others are numbers. This
/// stands for no choice.
const UNTYPED: u8 = u8::MAX;

const MAX_KERNEL_OPTIONS: usize = 4;

pub struct FastForms {
    /// By the number of arguments.
    calls: [FastFn; MAX_FAST_OPERANDS + 1],
    /// Each with the number and the types of its operands.
    kernels: Vec<(usize, u8, KernelFn)>,
}

impl Default for FastForms {
    fn default() -> Self {
        Self {
            calls: [|_, _, _, _| unreachable!("a leaf word has a fast call for each of its arities"); _],
            kernels: Vec::new(),
        }
    }
}

impl FastForms {
    #[inline(always)]
    pub fn call(&self, cx: &mut Cx, call: &FastCall, registers: &mut [Value; WINDOW]) -> Result<()> {
        let word = &cx.loaded.dictionary[call.word];
        self.calls[usize::from(call.count) % self.calls.len()](cx, word, call, registers)
    }

    /// The kernel for a call whose lanes all have the same types. Only those of words with memory take options, which
    /// must be the same in all lanes.
    pub fn kernel(&self, word: &Word, call: &BatchCall) -> Option<KernelFn> {
        let fits = |vectors: u8, index: usize| {
            let column = call.operand(index);
            let of_type =
                if vectors >> index & 1 == 1 { column.vector_lanes() } else { column.number_lanes() };
            call.lanes & !of_type == 0
        };
        let mut options = (call.positional..call.operands.len()).map(|index| call.operand(index));
        let has_room = call.operands.len() == call.positional
            || word.kind == Kind::Memory && options.len() <= MAX_KERNEL_OPTIONS;
        if !(has_room && options.all(|option| option.uniform().is_some())) {
            return None;
        }
        let mut kernels = self.kernels.iter().filter(|(count, ..)| *count == call.positional);
        kernels
            .find(|(count, vectors, _)| (0..*count).all(|index| fits(*vectors, index)))
            .map(|(.., kernel)| *kernel)
    }
}

/// Each of these is for the word that was added last.
impl Registry {
    fn last_forms(&mut self) -> &mut FastForms {
        self.fast_forms.last_mut().expect("a word has been added")
    }

    /// `A` and `B` are the likely types of the operands.
    pub fn fast_call<W, const N: usize, const A: u8, const B: u8>(&mut self)
    where
        W: FastWord<Subject = Option<KnownTarget>, Output = Value>,
    {
        self.last_forms().calls[N] = |cx, word, call, registers| {
            if let Some(operands) = typed_operands::<N, A>(call, registers) {
                call_with::<W, N>(cx, word, operands, &mut registers[usize::from(call.to)])
            } else if let Some(operands) = typed_operands::<N, B>(call, registers).filter(|_| A != B) {
                call_with::<W, N>(cx, word, operands, &mut registers[usize::from(call.to)])
            } else {
                call_untyped::<W, N>(cx, word, call, registers)
            }
        };
    }

    pub fn fast_load<W: FastWord<Subject = Subject, Output = Load>, const N: usize>(&mut self) {
        self.last_forms().calls[N] = |cx, word, call, registers| {
            let operands: [Value; N] =
                std::array::from_fn(|index| registers[usize::from(call.operands[index])]);
            let (id, subject) = cx.running_load().expect("only an action's function calls its word");
            let load = W::run(cx, &Args::plain(word, &operands, false, Site::nowhere(cx.loaded)), subject)?;
            let action = &mut cx.scene.actions_mut().pool[id];
            action.effect = Effect::Load(load);
            // A plain vector does not turn with its body, so steady arguments give a steady load.
            if matches!(operands[..], [Value::Vec3(_)])
                && cx.loaded.code[action.arguments.function].is_invariant
                && !cx.heap.take_attachment_read()
            {
                cx.scene.actions_mut().keep_effect(id);
            }
            registers[usize::from(call.to)] = Value::Nil;
            Ok(())
        };
    }

    pub fn kernel<W, const N: usize, const VECTORS: u8>(&mut self)
    where
        W: FastWord<Subject = Option<KnownTarget>, Output = Value>,
    {
        self.last_forms().kernels.push((N, VECTORS, |cx, batch, call, out| {
            let lanes = if W::HAS_SUBJECT { batch.with_live_targets(cx, call.lanes) } else { call.lanes };
            let (word, mut site, memory) = (&cx.loaded.dictionary[call.word], call.site, cx.here.memory);
            // The call stack is the same in all lanes, so it is hashed once.
            if W::HAS_MEMORY
                && let Some(memory) = &mut cx.here.memory
            {
                (memory.salt, site) = (site.key(memory.salt), Site::nowhere(site.loaded));
            }
            let columns: [&Column; N] = std::array::from_fn(|index| call.operand(index));
            let mut options = [Value::Nil; MAX_KERNEL_OPTIONS];
            for (option, index) in options.iter_mut().zip(N..call.operands.len()).filter(|_| W::HAS_MEMORY) {
                *option = call.operand(index).get(0);
            }
            let options = &options[..if W::HAS_MEMORY { MAX_KERNEL_OPTIONS } else { 0 }];
            W::STATE.inspect(|state| batch.read_states(cx, *state));
            let batch = &*batch;
            let done = out.collect_alike(
                lanes,
                #[inline(always)]
                |lane| {
                    if W::READS_CONTEXT {
                        batch.enter(cx, lane);
                    }
                    let operands = operands::<N, VECTORS>(&columns, lane);
                    let target = W::HAS_SUBJECT.then(|| KnownTarget {
                        body: batch.target(lane).unwrap_or_default(),
                        state: W::STATE.map_or(DVec3::ZERO, |state| batch.state(state, lane)),
                    });
                    W::run(cx, &Args::plain(word, &operands, false, site).with_options(options), target).ok()
                },
            );
            cx.here.memory = memory;
            done
        }));
    }

    pub fn load_kernel<W: FastWord<Subject = Subject, Output = Load>, const N: usize, const VECTORS: u8>(
        &mut self,
    ) {
        self.last_forms().kernels.push((N, VECTORS, |cx, batch, call, out| {
            let (word, site) = (&cx.loaded.dictionary[call.word], call.site);
            let columns: [&Column; N] = std::array::from_fn(|index| call.operand(index));
            out.fill(Value::Nil);
            batch.set_loads(
                cx,
                call.lanes,
                #[inline(always)]
                |cx, lane, subject| {
                    W::run(
                        cx,
                        &Args::plain(word, &operands::<N, VECTORS>(&columns, lane), false, site),
                        subject,
                    )
                    .ok()
                },
            )
        }));
    }
}

#[inline(always)]
fn call_with<W, const N: usize>(
    cx: &mut Cx,
    word: &Word,
    operands: [Value; N],
    result: &mut Value,
) -> Result<()>
where
    W: FastWord<Subject = Option<KnownTarget>, Output = Value>,
{
    let [least, most] = W::ARITY;
    let has_subject = W::HAS_SUBJECT && N > least && (N == most || operands[0].is_name());
    *result = W::run(cx, &Args::plain(word, &operands, has_subject, Site::nowhere(cx.loaded)), None)?;
    Ok(())
}

#[inline(never)]
fn call_untyped<W, const N: usize>(
    cx: &mut Cx,
    word: &Word,
    call: &FastCall,
    registers: &mut [Value; WINDOW],
) -> Result<()>
where
    W: FastWord<Subject = Option<KnownTarget>, Output = Value>,
{
    let mut operands = [Value::Nil; N];
    operands.iter_mut().zip(call.operands).for_each(|(operand, at)| *operand = registers[usize::from(at)]);
    call_with::<W, N>(cx, word, operands, &mut registers[usize::from(call.to)])
}

/// The operands of a fast call, if they are of these types.
#[inline(always)]
fn typed_operands<const N: usize, const VECTORS: u8>(
    call: &FastCall,
    registers: &[Value; WINDOW],
) -> Option<[Value; N]> {
    let mut values = [Value::Nil; N];
    for (index, value) in values.iter_mut().enumerate() {
        *value = match (VECTORS >> index & 1, &registers[usize::from(call.operands[index])]) {
            (0, &Value::Num(number)) => Value::Num(number),
            (1, &Value::Vec3(vector)) => Value::Vec3(vector),
            _ => return None,
        };
    }
    (VECTORS != UNTYPED).then_some(values)
}

#[inline(always)]
fn operands<const N: usize, const VECTORS: u8>(columns: &[&Column; N], lane: usize) -> [Value; N] {
    let mut values = [Value::Nil; N];
    for (index, (value, column)) in values.iter_mut().zip(columns).enumerate() {
        *value = match VECTORS >> index & 1 {
            1 => Value::Vec3(column.vectors[lane].into()),
            _ => Value::Num(column.numbers[lane]),
        };
    }
    values
}
