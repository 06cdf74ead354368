//! Declares a built-in word of Jounce from a plain Rust function.
//!
//! A word has a declaration, which the compiler and the reference read, and glue, which converts a call's values
//! to the function's parameters. Both are generated from the signature, so they cannot disagree, and so are the word's
//! fast calls and its loops over a batch. The generated code expects the names of `words::prelude` to be in scope.

mod fast_forms;
mod param;
mod word;

use proc_macro::TokenStream;
use quote::quote;
use syn::{ItemStruct, parse_macro_input};

/// Makes a function a word. The function stays as it is, and a type of the same name gets `declare`.
///
/// ```text
/// /// Sends a character upward at `speed`.
/// /// > (bind (character (capsule 0.3 1.8)) (jump 4m/s) (velocity)) ;=> [0 4 0]
/// #[word(Instant, own_world)]
/// fn jump(cx: &mut Cx, b: TargetBody, #[arg(SPEED, non_negative)] speed: f64) { … }
/// ```
///
/// The doc comment is the word's documentation, and its lines that start with `>` are the example.
///
/// | in `#[word(…)]` | meaning |
/// |---|---|
/// | `"name"` | its name; by default the function's, with `-` for `_` |
/// | `Sensor`, `Instant`, … | its `Kind`; by default `Function` |
/// | `own_world` | it fails in a host's world |
/// | `gives = Like(0)`, `gives(LENGTH, in_world)` | its `ReturnRule`; by default `Truth` for a `bool` |
/// | `check = Steady` | a `CheckRule`; it may be repeated |
/// | `retry = f` | if the call fails, `f(heap, args, fault)` gives its result |
/// | `has_effects` | a function or a sensor that leaves a trace, and so never runs in a batch |
/// | `uniform` | a sensor that gives the same to all tasks at one instant, and so is read once for a batch |
/// | `hidden`, `usage("…")`, … | any other method of `Word` |
///
/// | parameter | meaning |
/// |---|---|
/// | `heap`, `world`, `cx` | what it reads or changes; a `Function` with neither `world` nor `cx` is pure |
/// | `call`, `action` | the call, for its place and its errors, and the running action |
/// | `b: TargetBody`, `Subject`, `NewName`, `SubjectArg` | the subject, by `FromSubject` |
/// | `b: TargetPosition`, `TargetVelocity` | that vector of the subject, which a batch reads for all its bodies at once |
/// | `x: T`, `x: Option<T>` | a required or an optional argument, by `FromArg` or `Resolve` |
/// | `x: Length`, `WorldPoint`, … | an alias from `words::convert`, which stands for a type and an `#[arg(…)]` |
/// | `x: Located<T>` | the same with its `Arg`, to blame it later |
/// | `x: Rest` | the remaining arguments |
/// | `#[option(…)] x: Option<T>` | an option, documented by its own doc comment |
/// | `x: …Options` | all the options of a struct that derives [`Options`] |
///
/// | in `#[arg(…)]` or `#[option(…)]` | meaning |
/// |---|---|
/// | `LENGTH`, `in_world`, `in_body`, `test` | its dimensions and frame, or that it is read as true or false |
/// | `Watched`, `Forms`, … | its `Passing` |
/// | `finite`, `positive`, … | converts it by that method of `Arg` |
/// | `color(heap, arg)` | converts it by that expression |
/// | `or = 1.0` | its default |
///
/// The result is converted by `IntoValue`, unless it is a `Result` of a `Request`, a `Load` or an `Effect`.
#[proc_macro_attribute]
pub fn word(settings: TokenStream, function: TokenStream) -> TokenStream {
    let settings = parse_macro_input!(settings with param::Settings::parse_terminated);
    let expansion = word::expand(settings, parse_macro_input!(function));
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes each field of a struct an option, in order. Fields take `#[arg(…)]` as the parameters of a [`macro@word`]
/// do, and one that is another such struct is flattened into this.
#[proc_macro_derive(Options, attributes(arg))]
pub fn options(item: TokenStream) -> TokenStream {
    expand_options(parse_macro_input!(item)).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expand_options(item: ItemStruct) -> syn::Result<proc_macro2::TokenStream> {
    let (mut declarations, mut fields, mut cursor) =
        (Vec::new(), Vec::new(), param::Cursor::new(quote!(first)));
    for field in &item.fields {
        let name = field.ident.as_ref().ok_or_else(|| syn::Error::new_spanned(field, "name each option"))?;
        let param = param::Param::parse(name, &field.ty, &field.attrs, param::Role::Option)?;
        let value = param.read(&mut cursor, false);
        declarations.push(param.declaration());
        fields.push(quote!(#name: #value));
    }
    let (name, generics, count) = (&item.ident, &item.generics, cursor.option_count());
    Ok(quote! {
        impl<'a> Options<'a> for #name #generics {
            const COUNT: usize = #count;

            fn declare(word: Word) -> Word {
                word #(#declarations)*
            }

            #[inline(always)]
            #[allow(unused_variables)]
            fn read(heap: &Heap, args: &Args<'a>, first: usize) -> Result<Self> {
                Ok(Self { #(#fields),* })
            }
        }
    })
}
