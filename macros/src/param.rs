//! One parameter of a word, or one field of a struct of options: its declaration, and the code that reads it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, GenericArgument, Ident, Lit, Meta, PathArguments, Token, Type};

/// The items in an attribute's brackets.
pub type Settings = Punctuated<Expr, Token![,]>;

/// The type aliases of `words::convert`, each with the `#[arg(…)]` that it stands for.
const SHORTHANDS: &[(&str, &str)] = &[
    ("Length", "LENGTH, finite"),
    ("Angle", "ANGLE, finite"),
    ("Time", "TIME, finite"),
    ("Mass", "MASS, finite"),
    ("Ratio", "RATIO, finite"),
    ("Frequency", "FREQUENCY, finite"),
    ("Force", "FORCE, finite"),
    ("Torque", "TORQUE, finite"),
    ("Density", "DENSITY, finite"),
    ("Stiffness", "STIFFNESS, finite"),
    ("Damping", "DAMPING, finite"),
    ("Finite", "finite"),
    ("ProfileLength", "TIME, RATIO, LENGTH, SPEED, finite"),
    ("Delay", "TIME, duration(arg)"),
    ("WorldPoint", "LENGTH, in_world"),
    ("BodyPoint", "LENGTH, in_body"),
    ("WorldVector", "in_world"),
    ("BodyVector", "in_body"),
    ("WorldVelocity", "SPEED, in_world"),
    ("Forms", "Forms"),
    ("Color", "color(heap, arg)"),
    ("Labels", "labels(heap, arg)"),
    ("Label", "label(heap, arg)"),
];

/// The types that make a parameter the subject.
const SUBJECTS: &[&str] =
    &["TargetBody", "TargetPosition", "TargetVelocity", "Subject", "NewName", "SubjectArg"];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Subject,
    Positional,
    Option,
    /// A struct of options.
    Options,
}

pub struct Param<'a> {
    pub role: Role,
    name: String,
    ty: &'a Type,
    doc: String,
    arg_type: ArgType,
    passing: Option<Ident>,
    conversion: Option<TokenStream>,
    default: Option<Expr>,
}

/// Counts the arguments and the options that have been read.
pub struct Cursor {
    positional: usize,
    first_option: TokenStream,
    /// A term for each option or struct of options, since only the compiler knows a struct's count.
    options: Vec<TokenStream>,
}

impl Cursor {
    pub fn new(first_option: TokenStream) -> Self {
        Self { positional: 0, first_option, options: Vec::new() }
    }

    pub fn option_count(&self) -> TokenStream {
        let terms = &self.options;
        quote!(0 #(+ #terms)*)
    }

    fn take_options(&mut self, count: TokenStream) -> TokenStream {
        let (first, before) = (&self.first_option, self.option_count());
        let index = quote!(#first + #before);
        self.options.push(count);
        index
    }

    fn take_positional(&mut self) -> usize {
        self.positional += 1;
        self.positional - 1
    }
}

/// What the load-time check is told of a value.
#[derive(Default)]
pub struct ArgType {
    dimensions: Vec<Ident>,
    frame: Option<Ident>,
    is_test: bool,
}

impl ArgType {
    /// Gives whether the name is a part of a type.
    pub fn accept(&mut self, name: &Ident) -> bool {
        match name.to_string().as_str() {
            "test" => self.is_test = true,
            "in_world" | "in_body" => self.frame = Some(name.clone()),
            text if !text.contains(char::is_lowercase) => self.dimensions.push(name.clone()),
            _ => return false,
        }
        true
    }
}

impl ToTokens for ArgType {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (dimensions, frame) = (&self.dimensions, self.frame.iter());
        tokens.extend(match self.is_test {
            true => quote!(ArgType::TEST),
            false => quote!(ArgType::of(&[#(Dimension::#dimensions),*]) #(.#frame())*),
        });
    }
}

impl<'a> Param<'a> {
    /// `role` holds unless its type or an attribute gives another.
    pub fn parse(name: &Ident, ty: &'a Type, attributes: &[Attribute], role: Role) -> syn::Result<Self> {
        let mut param = Self {
            role,
            name: script_name(name),
            ty,
            doc: doc_lines(attributes).join(" "),
            arg_type: ArgType::default(),
            passing: None,
            conversion: None,
            default: None,
        };
        let optional = wrapped(ty, "Option").unwrap_or(ty);
        let type_name = name_of(wrapped(optional, "Located").unwrap_or(optional));
        if SUBJECTS.contains(&&*type_name) {
            param.role = Role::Subject;
        } else if type_name.ends_with("Options") {
            param.role = Role::Options;
        } else if let Some((_, settings)) = SHORTHANDS.iter().find(|(alias, _)| *alias == type_name) {
            param.set_all(Settings::parse_terminated.parse_str(settings)?);
        }
        for attribute in attributes {
            let settings = || attribute.parse_args_with(Settings::parse_terminated);
            match attribute.path().require_ident()?.to_string().as_str() {
                "arg" => param.set_all(settings()?),
                "option" => {
                    param.role = Role::Option;
                    if !matches!(attribute.meta, Meta::Path(_)) {
                        param.set_all(settings()?);
                    }
                }
                "doc" => {}
                _ => {
                    return Err(syn::Error::new_spanned(
                        attribute,
                        "a word's parameter has no such attribute",
                    ));
                }
            }
        }
        if param.role == Role::Option && param.default.is_none() && wrapped(ty, "Option").is_none() {
            return Err(syn::Error::new_spanned(ty, "an option is an `Option`, or has a default: `or = …`"));
        }
        Ok(param)
    }

    fn set_all(&mut self, settings: Settings) {
        settings.iter().for_each(|setting| self.set(setting));
    }

    fn set(&mut self, setting: &Expr) {
        match (setting, ident(setting)) {
            (_, Some(name)) if self.arg_type.accept(name) => {}
            (_, Some(name)) if is_capitalised(name) => self.passing = Some(name.clone()),
            (_, Some(method)) => self.conversion = Some(quote!(arg.#method())),
            (Expr::Assign(pair), _) if ident(&pair.left).is_some_and(|key| key == "or") => {
                self.default = Some((*pair.right).clone());
            }
            _ => self.conversion = Some(quote!(#setting)),
        }
    }

    /// A call to a method of `Word`.
    pub fn declaration(&self) -> TokenStream {
        let Self { name, ty, doc, arg_type, .. } = self;
        match (self.role, &self.passing) {
            (Role::Subject, _) => quote!(.subject(#name)),
            (Role::Option, _) => quote!(.option(#name, #arg_type, #doc)),
            (Role::Options, _) => quote!(.with(<#ty as Options>::declare)),
            (_, Some(passing)) => quote!(.passed(#name, Passing::#passing, #arg_type)),
            _ if is_named(ty, "Rest") => quote!(.rest(#name, #arg_type)),
            _ if self.is_optional() => quote!(.optional(#name, #arg_type)),
            _ => quote!(.param(#name, #arg_type)),
        }
    }

    pub fn is_rest(&self) -> bool {
        is_named(self.ty, "Rest")
    }

    pub fn type_name(&self) -> String {
        name_of(wrapped(self.ty, "Located").unwrap_or(self.ty))
    }

    /// Whether its type is `f64`, under any name.
    pub fn is_number(&self) -> bool {
        let name = self.type_name();
        name == "f64"
            || SHORTHANDS.iter().any(|(alias, settings)| *alias == name && settings.ends_with("finite"))
    }

    pub fn is_optional(&self) -> bool {
        self.default.is_some() || wrapped(self.ty, "Option").is_some()
    }

    /// An expression for its value, in terms of `args`, and of `cx` or else `heap`.
    pub fn read(&self, cursor: &mut Cursor, has_cx: bool) -> TokenStream {
        let ty = self.ty;
        let given = match self.role {
            Role::Subject => return quote!(FromSubject::from_subject(cx, args.subject())?),
            Role::Options => {
                let first = cursor.take_options(quote!(<#ty as Options>::COUNT));
                let heap = if has_cx { quote!(cx.heap) } else { quote!(heap) };
                return quote!(<#ty as Options>::read(#heap, args, #first)?);
            }
            Role::Option => {
                let index = cursor.take_options(quote!(1));
                quote!(args.option(#index))
            }
            // The caller runs such forms itself, so the word is not given them.
            Role::Positional if self.passing.as_ref().is_some_and(|passing| passing == "Inline") => {
                return quote!(());
            }
            Role::Positional => match cursor.take_positional() {
                index if is_named(ty, "Rest") => return quote!(args.rest(#index)),
                index if self.is_optional() => quote!(args.optional(#index)),
                index => {
                    let value = self.convert(ty, has_cx);
                    return quote!({ let arg = args.at(#index); #value });
                }
            },
        };
        let value = self.convert(wrapped(ty, "Option").unwrap_or(ty), has_cx);
        match &self.default {
            Some(default) => quote!(match #given { Some(arg) => #value, None => #default }),
            None => quote!(match #given { Some(arg) => Some(#value), None => None }),
        }
    }

    /// An expression that makes `arg` a `ty`.
    fn convert(&self, ty: &Type, has_cx: bool) -> TokenStream {
        if let Some(inner) = wrapped(ty, "Located") {
            let value = self.convert(inner, has_cx);
            return quote!(Located { value: #value, arg });
        }
        match (&self.conversion, has_cx) {
            (Some(conversion), true) => quote!({ let heap = &mut *cx.heap; #conversion? }),
            (Some(conversion), false) => quote!(#conversion?),
            (None, true) => quote!(<#ty as Resolve>::resolve(cx, arg)?),
            (None, false) => quote!(<#ty as FromArg>::from_arg(heap, arg)?),
        }
    }
}

/// `r#max_speed` is `max-speed`.
pub fn script_name(name: &Ident) -> String {
    name.unraw().to_string().trim_start_matches('_').replace('_', "-")
}

pub fn ident(expr: &Expr) -> Option<&Ident> {
    if let Expr::Path(path) = expr { path.path.get_ident() } else { None }
}

pub fn is_capitalised(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

pub fn string(expr: &Expr) -> Option<String> {
    if let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = expr { Some(text.value()) } else { None }
}

/// Each without the space that follows `///`.
pub fn doc_lines(attributes: &[Attribute]) -> Vec<String> {
    let docs = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let lines = docs.filter_map(|doc| string(&doc.meta.require_name_value().ok()?.value));
    lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()).collect()
}

/// The last part of its path, or nothing.
fn name_of(ty: &Type) -> String {
    let Type::Path(path) = ty else { return String::new() };
    path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

pub fn is_named(ty: &Type, name: &str) -> bool {
    name_of(ty) == name
}

/// The `T` of `wrapper<T>`.
pub fn wrapped<'t>(ty: &'t Type, wrapper: &str) -> Option<&'t Type> {
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == wrapper)?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    arguments.args.iter().find_map(|argument| match argument {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    })
}
