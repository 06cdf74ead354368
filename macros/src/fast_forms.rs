//! Which specialised copies of its glue a word gets: a fast call for each small number of arguments, and a kernel,
//! which is a loop over a batch, for each likely choice of their types. `words::fast_forms` has their code.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Ident;

use crate::param::{Param, Role};
use crate::word::Run;

/// The VM's `MAX_FAST_OPERANDS`.
const MAX_OPERANDS: usize = 3;

/// The types of parameter that may take a number or a vector, and those that take a vector.
const EITHER: &[&str] = &["Numeric", "Arg", "Rest"];
const VECTORS: &[&str] = &["DVec3", "WorldPoint", "WorldVector", "WorldVelocity", "BodyPoint", "BodyVector"];

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Number,
    Vector,
    Either,
    Other,
}

#[derive(Default)]
pub struct Signature {
    /// The name of the subject's type.
    subject: Option<String>,
    required: Vec<Type>,
    optional: usize,
    has_rest: bool,
}

pub struct Facts<'a> {
    pub run: Run,
    pub kind: &'a Ident,
    pub takes_call: bool,
    pub takes_cx: bool,
    pub gives_plain_data: bool,
}

#[derive(Default)]
pub struct FastForms {
    /// Calls to methods of `Word`.
    pub flags: TokenStream,
    /// Of `FastWord`.
    pub implementation: TokenStream,
    /// The statements that add the forms to `words`.
    pub additions: TokenStream,
    /// Whether the word's function is to be inlined, so that a kernel's known types simplify it.
    pub is_inlined: bool,
}

/// The variant of `BodyState` that a subject of this type stands for.
pub fn body_state(subject: &str) -> Option<TokenStream> {
    match subject {
        "TargetPosition" => Some(quote!(Position)),
        "TargetVelocity" => Some(quote!(Velocity)),
        _ => None,
    }
}

impl Signature {
    pub fn add(&mut self, param: &Param) {
        let name = param.type_name();
        match param.role {
            Role::Subject => self.subject = Some(name),
            Role::Option | Role::Options => {}
            Role::Positional if param.is_rest() => self.has_rest = true,
            Role::Positional if param.is_optional() => self.optional += 1,
            Role::Positional => self.required.push(match () {
                () if param.is_number() => Type::Number,
                () if VECTORS.contains(&&*name) => Type::Vector,
                () if EITHER.contains(&&*name) => Type::Either,
                () => Type::Other,
            }),
        }
    }

    pub fn fast_forms(&self, id: &Ident, facts: &Facts) -> FastForms {
        let is_kind = |kinds: &[&str]| kinds.iter().any(|kind| facts.kind == kind);
        let returns_at_once = matches!(facts.run, Run::Pure | Run::World | Run::Load);
        if !returns_at_once || !is_kind(&["Function", "Sensor", "Random", "Memory", "Action"]) {
            return FastForms::default();
        }
        let (is_leaf, is_batchable) = (!facts.takes_call, !is_kind(&["Random"]));
        // An action's function is never given the subject.
        let has_subject = self.subject.is_some() && facts.run != Run::Load;
        let least = self.required.len();
        let most = if self.has_rest { usize::MAX } else { least + self.optional + usize::from(has_subject) };

        let (add_kernel, output, call) = match facts.run {
            Run::Load => (quote!(load_kernel), quote!(Load), quote!(cx, args, subject)),
            Run::World => (quote!(kernel), quote!(Value), quote!(cx, args, subject)),
            _ => (quote!(kernel), quote!(Value), quote!(cx.heap, args)),
        };
        let has_memory = is_kind(&["Memory"]);
        let kernels = if is_batchable && (facts.gives_plain_data || has_memory) {
            self.kernels(has_subject)
        } else {
            Vec::new()
        };
        let mut additions = TokenStream::new();
        for count in (least..=most.min(MAX_OPERANDS)).filter(|_| is_leaf) {
            let mut types =
                kernels.iter().filter(|(operands, _)| *operands == count).map(|(_, vectors)| *vectors);
            let first = types.next().unwrap_or(u8::MAX);
            let second = types.next().unwrap_or(first);
            additions.extend(match facts.run {
                Run::Load => quote!(words.fast_load::<Self, #count>();),
                _ => quote!(words.fast_call::<Self, #count, #first, #second>();),
            });
        }
        additions.extend(
            kernels.iter().map(|(count, vectors)| quote!(words.#add_kernel::<Self, #count, #vectors>();)),
        );

        let subject = if facts.run == Run::Load { quote!(Subject) } else { quote!(Option<KnownTarget>) };
        let takes_cx = facts.takes_cx;
        let state = self
            .subject
            .as_deref()
            .and_then(body_state)
            .map(|state| quote!(const STATE: Option<BodyState> = Some(BodyState::#state);));
        let implementation = (!additions.is_empty()).then(|| {
            quote! {
                impl FastWord for #id {
                    type Subject = #subject;
                    type Output = #output;
                    const ARITY: [usize; 2] = [#least, #most];
                    const HAS_SUBJECT: bool = #has_subject;
                    const HAS_MEMORY: bool = #has_memory;
                    const READS_CONTEXT: bool = #takes_cx;
                    #state

                    #[inline(always)]
                    #[allow(unused_variables)]
                    fn run(cx: &mut Cx, args: &Args, subject: #subject) -> Result<#output> {
                        Self::glue(#call)
                    }
                }
            }
        });
        let flags = [is_leaf.then(|| quote!(.leaf())), is_batchable.then(|| quote!(.batchable()))];
        FastForms {
            flags: quote!(#(#flags)*),
            implementation: quote!(#implementation),
            additions,
            is_inlined: !kernels.is_empty(),
        }
    }

    /// Each kernel's number of operands, and a bit for each that is a vector. It serves a call with the required
    /// arguments, or with a few more for a rest parameter. Those that may be of either type are all of the same.
    fn kernels(&self, has_subject: bool) -> Vec<(usize, u8)> {
        let is_target = |name: &str| name == "TargetBody" || body_state(name).is_some();
        if self.required.contains(&Type::Other)
            || has_subject && !self.subject.as_deref().is_some_and(is_target)
        {
            return Vec::new();
        }
        let mut kernels = Vec::new();
        let mut types = self.required.clone();
        while types.len() <= MAX_OPERANDS {
            let bits = |wanted| types.iter().rev().fold(0, |bits, each| 2 * bits + u8::from(*each == wanted));
            kernels.extend([0, bits(Type::Either)].map(|either| (types.len(), bits(Type::Vector) | either)));
            let Some(&last) = types.last().filter(|_| self.has_rest) else { break };
            types.push(last);
        }
        kernels.dedup();
        kernels
    }
}
