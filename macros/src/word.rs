//! The expansion of `#[word]`: the function, its declaration and its glue.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Error, Expr, FnArg, Ident, ItemFn, Pat, ReturnType, Type, parse_quote};

use crate::fast_forms::{Facts, FastForms, Signature, body_state};
use crate::param::{
    ArgType, Cursor, Param, Role, Settings, doc_lines, ident, is_capitalised, is_named, script_name, string,
    wrapped,
};

/// The parameters that are not the script's arguments.
const CONTEXT: &[&str] = &["heap", "world", "cx", "call", "action"];

/// The results that need no room in the heap.
const PLAIN_RESULTS: &[&str] = &["f64", "DVec3", "bool", "Numeric", "Load"];

/// What the attribute says.
struct Header {
    name: String,
    kind: Ident,
    needs_own_world: bool,
    retry: Option<Expr>,
    /// Calls to methods of `Word`.
    calls: Vec<TokenStream>,
}

/// How the word is run, which follows from its signature.
#[derive(Clone, Copy, PartialEq)]
pub enum Run {
    Pure,
    World,
    Load,
    Effect,
    Request,
}

/// What joins a word's function to the VM.
struct Glue {
    /// Calls to methods of `Word` that declare the parameters.
    params: TokenStream,
    /// Converts a call's values, and calls the word's function with them.
    function: TokenStream,
    /// The statement that adds `word` to `words`.
    add: TokenStream,
    fast: FastForms,
}

pub fn expand(settings: Settings, mut function: ItemFn) -> syn::Result<TokenStream> {
    let header = Header::parse(&function.sig.ident, settings)?;
    let (doc, example) = documentation(&doc_lines(&function.attrs));
    let Glue { params, function: glue, add, fast } = glue(&header, &function)?;
    let FastForms { flags, implementation, additions, is_inlined } = fast;
    let truth = gives(&function, "bool").then(|| quote!(.gives(ReturnRule::Truth)));

    // Rustdoc gets the text alone, so it never sees the example.
    function.attrs.retain(|attribute| !attribute.path().is_ident("doc"));
    function.attrs.push(parse_quote!(#[doc = #doc]));
    if is_inlined {
        function.attrs.push(parse_quote!(#[inline(always)]));
    }
    for input in &mut function.sig.inputs {
        if let FnArg::Typed(input) = input {
            input.attrs.clear();
        }
    }
    let (Header { name, kind, calls, .. }, visibility, id) = (header, &function.vis, &function.sig.ident);
    Ok(quote! {
        #function

        #[allow(non_camel_case_types)]
        #visibility enum #id {}

        impl #id {
            #[allow(unused_variables)]
            #visibility fn declare(words: &mut Registry) {
                let word = Word::new(Kind::#kind, #name).doc(#doc).example(#example) #params #truth #flags #(#calls)*;
                #add;
                #additions
            }

            #[inline(always)]
            #[allow(unused_variables)]
            #glue
        }

        #implementation
    })
}

impl Header {
    fn parse(function: &Ident, settings: Settings) -> syn::Result<Self> {
        let (name, kind) = (script_name(function), format_ident!("Function"));
        let mut header = Self { name, kind, needs_own_world: false, retry: None, calls: Vec::new() };
        for setting in &settings {
            let unknown = || Error::new_spanned(setting, "a word has no such setting");
            match (setting, ident(setting), string(setting)) {
                (_, _, Some(name)) => header.name = name,
                (_, Some(flag), _) if flag == "own_world" => header.needs_own_world = true,
                (_, Some(kind), _) if is_capitalised(kind) => header.kind = kind.clone(),
                (_, Some(method), _) => header.calls.push(quote!(.#method())),
                (Expr::Assign(pair), ..) => match (ident(&pair.left).ok_or_else(unknown)?, &*pair.right) {
                    (key, rule) if key == "gives" => header.calls.push(quote!(.gives(ReturnRule::#rule))),
                    (key, rule) if key == "check" => header.calls.push(quote!(.check(CheckRule::#rule))),
                    (key, retry) if key == "retry" => header.retry = Some(retry.clone()),
                    _ => return Err(unknown()),
                },
                (Expr::Call(call), ..) if ident(&call.func).is_some_and(|method| method == "gives") => {
                    let mut quantity = ArgType::default();
                    if !call.args.iter().all(|part| ident(part).is_some_and(|part| quantity.accept(part))) {
                        return Err(unknown());
                    }
                    header.calls.push(quote!(.gives(ReturnRule::Quantity(#quantity))));
                }
                (Expr::Call(call), ..) => header.calls.push(quote!(.#call)),
                _ => return Err(unknown()),
            }
        }
        Ok(header)
    }
}

/// The text as one line, and the example with its `;=> value` on a line of its own.
fn documentation(lines: &[String]) -> (String, String) {
    let (example, text): (Vec<&str>, Vec<&str>) =
        lines.iter().map(String::as_str).partition(|line| line.starts_with("> "));
    let example: Vec<&str> = example.iter().map(|line| &line[2..]).collect();
    (text.join(" "), example.join("\n").replace(" ;=> ", "\n;=> "))
}

/// Whether the function gives this type, or a `Result` of it.
fn gives(function: &ItemFn, name: &str) -> bool {
    matches!(&function.sig.output, ReturnType::Type(_, ty) if is_named(wrapped(ty, "Result").unwrap_or(ty), name))
}

fn inputs(function: &ItemFn) -> syn::Result<Vec<(&Ident, &Type, &[syn::Attribute])>> {
    let inputs = function.sig.inputs.iter().map(|input| match input {
        FnArg::Typed(typed) if let Pat::Ident(name) = &*typed.pat => {
            Ok((&name.ident, &*typed.ty, &*typed.attrs))
        }
        _ => Err(Error::new_spanned(input, "a word's parameter is a plain name")),
    });
    inputs.collect()
}

fn glue(header: &Header, function: &ItemFn) -> syn::Result<Glue> {
    let inputs = inputs(function)?;
    let reads_world = inputs.iter().any(|(name, ..)| *name == "cx" || *name == "world");
    let run = match () {
        () if gives(function, "Request") => Run::Request,
        () if gives(function, "Load") => Run::Load,
        () if gives(function, "Effect") => Run::Effect,
        () if reads_world || header.kind != "Function" => Run::World,
        () => Run::Pure,
    };
    let heap = if run == Run::Pure { quote!(heap) } else { quote!(cx.heap) };

    let (mut declarations, mut reads, mut values) = (TokenStream::new(), Vec::new(), Vec::new());
    let (mut cursor, mut takes_joint, mut signature) = (Cursor::new(quote!(0)), false, Signature::default());
    for (index, &(name, ty, attributes)) in inputs.iter().enumerate() {
        if let Some(&context) = CONTEXT.iter().find(|context| name == context) {
            values.push(match context {
                "heap" => heap.clone(),
                "world" => quote!(&*cx.world),
                "call" => quote!(args),
                _ => format_ident!("{context}").into_token_stream(),
            });
            continue;
        }
        let param = Param::parse(name, ty, attributes, Role::Positional)?;
        takes_joint |= param.role == Role::Subject && is_named(ty, "Subject");
        // An action's subject was found when it started, and a batch has found its lanes' targets.
        let value = match (param.role, run) {
            (Role::Subject, Run::Load) if takes_joint => quote!(subject),
            (Role::Subject, Run::Load) => quote!(subject.body),
            (Role::Subject, Run::Effect) => quote!(cx.body_of(action)?),
            (Role::Subject, Run::World) if is_named(ty, "TargetBody") => {
                let read = param.read(&mut cursor, true);
                quote!(match target { Some(target) => target.body, None => #read })
            }
            (Role::Subject, Run::World) if body_state(&param.type_name()).is_some() => {
                let read = param.read(&mut cursor, true);
                quote!(match target { Some(target) => #ty::from(target), None => #read })
            }
            _ => param.read(&mut cursor, run != Run::Pure),
        };
        signature.add(&param);
        let local = format_ident!("value_{index}");
        declarations.extend(param.declaration());
        reads.push(quote!(let #local = #value;));
        values.push(quote!(#local));
    }

    let id = &function.sig.ident;
    let guard = header.needs_own_world.then(|| quote!(cx.require_own_world(args)?;));
    let mut body = quote!(#guard #(#reads)* self::#id(#(#values),*));
    if matches!(run, Run::Pure | Run::World) {
        body.extend(quote!(.finish(#heap, args)));
    }
    if let Some(retry) = &header.retry {
        body = quote! {
            let first: PureFn = |heap, args| { #body };
            first(heap, args).or_else(|fault| (#retry)(heap, args, fault))
        };
    }
    let (glue, add) = match run {
        Run::Pure => (
            quote!(fn glue(heap: &mut Heap, args: &Args) -> Result<Value> { #body }),
            quote!(words.pure(word, Self::glue)),
        ),
        Run::World => (
            quote!(fn glue(cx: &mut Cx, args: &Args, target: Option<KnownTarget>) -> Result<Value> { #body }),
            quote!(words.add(word, Run::World(|cx, args| Self::glue(cx, args, None)))),
        ),
        Run::Load => (
            quote!(fn glue(cx: &mut Cx, args: &Args, subject: Subject) -> Result<Load> { #body }),
            quote!(words.add(word, Run::Load { run: Self::glue, takes_joint: #takes_joint })),
        ),
        Run::Request => (
            quote!(fn glue(cx: &mut Cx, args: &Args) -> Result<Request> { #body }),
            quote!(words.add(word, Run::Request(Self::glue))),
        ),
        Run::Effect => (
            quote!(fn glue(cx: &mut Cx, args: &Args, action: ActionId) -> Result<Effect> { #body }),
            quote!(words.add(word, Run::Effect(Self::glue))),
        ),
    };
    let takes = |context: &str| inputs.iter().any(|(name, ..)| *name == context);
    let facts = Facts {
        run,
        kind: &header.kind,
        takes_call: takes("call"),
        takes_cx: takes("cx"),
        gives_plain_data: PLAIN_RESULTS.iter().any(|name| gives(function, name)),
    };
    Ok(Glue { params: declarations, function: glue, add, fast: signature.fast_forms(id, &facts) })
}
