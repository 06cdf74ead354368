//! Compiled functions: bytecode, constants and debug information. They are immutable, so a task that is running
//! one during a reload finishes on the old code. Code is garbage-collected, one top-level form at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::fault::ArgSlot;
use super::heap::Heap;
use super::op::{Address, Op, Register};
use super::source::{Source, SourceId, Span};
use super::value::{Closure, FunctionId, Ref, Value, WordId};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Function {
    pub ops: Box<[Op]>,
    pub constants: Box<[Value]>,
    /// The number of parameters, not counting a rest parameter.
    pub params: usize,
    pub rest: Option<Rest>,
    /// For a function of several arities: each fixed number of parameters, and where its code starts.
    pub overloads: Box<[(usize, Address)]>,
    pub captures: Box<[Capture]>,
    /// The heap object that holds the constants of this function's [`Bundle`].
    pub anchor: Option<Ref>,
    /// Errors in the standard library are reported at the user's call.
    pub is_stdlib: bool,
    /// Whether it only computes from constants and captured values, up to the word that it ends with.
    pub is_invariant: bool,
    pub is_batchable: bool,
    pub name: Option<Arc<str>>,
    pub span: Span,
    /// The span of each instruction.
    pub spans: Box<[Span]>,
    /// How many registers are in use at each instruction.
    pub heights: Box<[u8]>,
    /// Sorted by address.
    pub sites: Box<[CallSite]>,
    /// The captured ones, and then the others in the order bound. The standard library keeps none.
    pub locals: Box<[NamedLocal]>,
}

/// Debug information for a local of the user's. Several may share a register.
#[derive(Debug, Serialize, Deserialize)]
pub struct NamedLocal {
    pub name: Arc<str>,
    pub place: Capture,
    /// The instructions for which it is in scope.
    pub scope: Range<Address>,
}

/// What the remaining arguments are gathered into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rest {
    Vector,
    List,
}

/// An upvalue: where the enclosing function has a value that a closure captures. Closures are flat, and copy it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Capture {
    Register(Register),
    Captured(u32),
}

/// A call to a word, or an instruction that inlines one.
#[derive(Debug, Serialize, Deserialize)]
pub struct CallSite {
    pub address: Address,
    pub word: WordId,
    pub arguments: Box<[(ArgSlot, Span)]>,
}

impl Function {
    /// Where a call with this many arguments starts, unless it needs an arity error or a rest parameter packed.
    #[inline(always)]
    pub fn entry(&self, count: usize) -> Option<Address> {
        if self.params == count && self.rest.is_none() {
            return Some(0);
        }
        std::hint::cold_path();
        self.overloads.iter().find(|(params, _)| *params == count).map(|(_, entry)| *entry)
    }

    /// Whether a tail call of this function takes over its caller's frame. The user's frame stays under a function of
    /// the standard library, as errors there are reported at the call.
    #[inline(always)]
    pub fn replaces(&self, caller: &Self) -> bool {
        !self.is_stdlib || caller.is_stdlib
    }

    pub fn site(&self, address: Address) -> Option<&CallSite> {
        let index = self.sites.binary_search_by_key(&address, |site| site.address).ok()?;
        Some(&self.sites[index])
    }
}

/// The functions of one top-level form. They are freed together, once their anchor is unreachable.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Bundle {
    anchor: Ref,
    source: SourceId,
    functions: Arc<[FunctionId]>,
}

/// Names a bundle by its first function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BundleId(u32);

/// All the code in a runtime, and the texts that it came from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Code {
    functions: Vec<Arc<Function>>,
    free: Vec<FunctionId>,
    bundles: BTreeMap<BundleId, Bundle>,
    /// Each with the number of bundles that came from it.
    sources: BTreeMap<SourceId, (Arc<Source>, usize)>,
    /// How many of those have lost their last bundle since texts were last discarded.
    newly_unused: usize,
    /// The words that code has ever called or held as a value.
    mentioned: BTreeSet<u16>,
}

impl Code {
    /// An id for a function that is being compiled.
    pub fn reserve(&mut self) -> FunctionId {
        self.free.pop().unwrap_or_else(|| {
            self.functions.push(Arc::default());
            FunctionId(self.functions.len() as u32 - 1)
        })
    }

    /// Fills reserved ids, and returns the anchor that keeps them.
    pub fn install(
        &mut self,
        heap: &mut Heap,
        source: &Arc<Source>,
        functions: Vec<(FunctionId, Function)>,
    ) -> Ref {
        let constants: Vec<Value> = functions.iter().flat_map(|(_, f)| f.constants.iter().copied()).collect();
        let held = constants
            .iter()
            .filter_map(|value| if let Value::Word(word) = value { Some(word) } else { None });
        let called = functions.iter().flat_map(|(_, function)| &function.sites).map(|site| &site.word);
        self.mentioned.extend(held.chain(called).map(|word| word.0));
        let anchor = heap.new_slots(&constants, None);
        let ids: Arc<[FunctionId]> = functions.iter().map(|(id, _)| *id).collect();
        for (id, function) in functions {
            heap.add_pressure(size_of::<Function>() + 56 * function.ops.len());
            self.functions[id.0 as usize] = Arc::new(Function { anchor: Some(anchor), ..function });
        }
        self.sources.entry(source.id).or_insert_with(|| (source.clone(), 0)).1 += 1;
        self.bundles.insert(BundleId(ids[0].0), Bundle { anchor, source: source.id, functions: ids });
        anchor
    }

    /// A closure with none of its captures. It keeps the code alive, but cannot be called.
    pub fn bare_closure(&self, function: FunctionId) -> Closure {
        Closure { function, slots: self[function].anchor.expect("installed code has an anchor") }
    }

    pub fn mentions(&self, word: WordId) -> bool {
        self.mentioned.contains(&word.0)
    }

    /// Valid only just after the heap has finished marking.
    pub fn unreachable_bundles(&self, heap: &Heap) -> impl Iterator<Item = BundleId> {
        self.bundles.iter().filter(|(_, bundle)| !heap.is_marked(bundle.anchor)).map(|(id, _)| *id)
    }

    pub fn discard(&mut self, id: BundleId) {
        let Some(bundle) = self.bundles.remove(&id) else { return };
        for function in bundle.functions.iter() {
            self.functions[function.0 as usize] = Arc::default();
            self.free.push(*function);
        }
        if let Some((_, users)) = self.sources.get_mut(&bundle.source) {
            *users -= 1;
            self.newly_unused += usize::from(*users == 0);
        }
    }

    /// Drops the texts that have no code left, but for those that `wanted` lists. It waits until enough have gathered
    /// to pay for the search.
    pub fn discard_sources(&mut self, wanted: impl FnOnce() -> BTreeSet<SourceId>) {
        if 2 * self.newly_unused > self.sources.len() {
            let wanted = wanted();
            self.sources.retain(|id, (_, users)| *users > 0 || wanted.contains(id));
            self.newly_unused = 0;
        }
    }

    /// The word at each call in the user's code.
    pub fn words_called(&self) -> impl Iterator<Item = WordId> {
        let own = self.functions.iter().filter(|function| !function.is_stdlib);
        own.flat_map(|function| &function.sites).map(|site| site.word)
    }

    pub fn source(&self, id: SourceId) -> Option<&Arc<Source>> {
        self.sources.get(&id).map(|(source, _)| source)
    }

    /// Those that are still kept.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.sources.values().map(|(source, _)| source)
    }
}

impl std::ops::Index<FunctionId> for Code {
    type Output = Function;

    #[inline(always)]
    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }
}
