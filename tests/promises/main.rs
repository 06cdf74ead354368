//! Lists the public Rust items from the source, and holds them to `rust.txt`. What the source does not show, such as
//! auto traits and the work of macros, is pinned in `tests/api/promises.rs`.

mod listing;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use quote::{ToTokens, quote};
use syn::{
    Attribute, Fields, FnArg, Ident, ImplItem, Item, ItemImpl, Signature, TraitItem, UseTree, Visibility,
};

#[test]
fn the_rust_api_keeps_its_promises() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    // Each top-level item, with the layer that it is in.
    let mut all = Vec::new();
    for path in fs::read_dir(&src).unwrap().map(|entry| entry.unwrap().path()) {
        let layer = path.file_stem().unwrap().to_string_lossy();
        all.extend(items_under(&path).into_iter().map(|item| (layer.to_string(), item)));
    }
    let (exports, mut lines) = (exports(&items_under(&src.join("lib.rs"))), Vec::new());
    for (name, home) in &exports {
        let in_home = all.iter().filter(|(layer, _)| layer == home).map(|(_, item)| item);
        let is_it = |item: &&Item| declared(item).is_some_and(|(own, vis, _)| own == name && is_pub(vis));
        let [item] = in_home.filter(is_it).collect::<Vec<_>>()[..] else {
            panic!("`{name}` must have exactly one `pub` definition in src/{home}");
        };
        lines.extend(definition(item).into_iter().map(|line| format!("{name}: {line}")));
    }

    let mut types = BTreeMap::<String, usize>::new();
    for (_, item) in all.iter().filter(|(_, item)| !matches!(item, Item::Fn(_) | Item::Const(_))) {
        declared(item).inspect(|(name, ..)| *types.entry(name.to_string()).or_default() += 1);
    }
    for (layer, item) in &all {
        let Item::Impl(block) = item else { continue };
        let head = impl_head(block);
        // Another layer may have a private type of the same name.
        let is_public =
            |name: &&str| exports.get(*name).is_some_and(|home| home == layer || types[*name] == 1);
        let names = head.split(|c: char| !c.is_alphanumeric() && c != '_');
        let ours: Vec<&str> = names.filter(|name| types.contains_key(*name)).collect();
        if let Some(name) = ours.last().filter(|_| ours.iter().all(is_public)) {
            lines.extend(implementation(block).into_iter().map(|line| format!("{name}: {line}")));
        }
    }
    listing::check("rust.txt", lines);
}

fn items_under(path: &Path) -> Vec<Item> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| items_under(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_none_or(|extension| extension != "rs") => Vec::new(),
        Err(_) => syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap().items,
    }
}

/// Each name that the root exports, with the layer that it comes from.
fn exports(root: &[Item]) -> BTreeMap<String, String> {
    fn leaves(tree: &UseTree) -> Vec<String> {
        match tree {
            UseTree::Path(path) => leaves(&path.tree),
            UseTree::Group(group) => group.items.iter().flat_map(leaves).collect(),
            UseTree::Name(name) => vec![name.ident.to_string()],
            _ => panic!("a glob or a renaming cannot be listed: `{}`", text(tree)),
        }
    }
    let is_promised = |vis, attrs| is_pub(vis) && !has(attrs, "doc(hidden)") && !has(attrs, "cfg(fuzzing)");
    let mut exports = BTreeMap::new();
    for item in root {
        match item {
            Item::Use(item) if is_promised(&item.vis, &item.attrs) => {
                let UseTree::Path(path) = &item.tree else { panic!("`{}` names no layer", text(item)) };
                exports.extend(leaves(&path.tree).into_iter().map(|name| (name, path.ident.to_string())));
            }
            Item::Mod(module) => {
                assert!(!is_promised(&module.vis, &module.attrs), "only a `pub use` can be listed")
            }
            _ => assert!(
                declared(item).is_none_or(|(_, vis, _)| !is_pub(vis)),
                "only a `pub use` can be listed"
            ),
        }
    }
    exports
}

fn declared(item: &Item) -> Option<(&Ident, &Visibility, &[Attribute])> {
    match item {
        Item::Struct(item) => Some((&item.ident, &item.vis, &item.attrs)),
        Item::Enum(item) => Some((&item.ident, &item.vis, &item.attrs)),
        Item::Trait(item) => Some((&item.ident, &item.vis, &item.attrs)),
        Item::Type(item) => Some((&item.ident, &item.vis, &item.attrs)),
        Item::Const(item) => Some((&item.ident, &item.vis, &item.attrs)),
        Item::Fn(item) => Some((&item.sig.ident, &item.vis, &item.attrs)),
        _ => None,
    }
}

/// The first line names whatever a host must write out in full, so that it changes if that grows.
fn definition(item: &Item) -> Vec<String> {
    let (name, _, attrs) = declared(item).unwrap();
    let is_exhaustive = !has(attrs, "non_exhaustive");
    let mut lines = match item {
        Item::Struct(syn::ItemStruct { generics, fields, .. }) => {
            let public: Vec<_> = fields.iter().filter(|field| is_pub(&field.vis)).collect();
            let is_literal = is_exhaustive && public.len() == fields.len();
            let names = listed("has only", is_literal, public.iter().map(|field| text(&field.ident)));
            [text(quote!(struct #name #generics)) + &names]
                .into_iter()
                .chain(public.into_iter().map(field))
                .collect()
        }
        Item::Enum(syn::ItemEnum { generics, variants, .. }) => {
            let names =
                listed("has only", is_exhaustive, variants.iter().map(|variant| text(&variant.ident)));
            let variants = variants.iter().map(|syn::Variant { ident, fields, .. }| {
                let parts = fields.iter().map(field).collect::<Vec<_>>().join(", ");
                match fields {
                    Fields::Named(_) => format!("{ident} {{ {parts} }}"),
                    Fields::Unnamed(_) => format!("{ident}({parts})"),
                    Fields::Unit => ident.to_string(),
                }
            });
            [text(quote!(enum #name #generics)) + &names].into_iter().chain(variants).collect()
        }
        Item::Trait(syn::ItemTrait { generics, colon_token, supertraits, items, .. }) => {
            let methods = items.iter().map(|member| match member {
                TraitItem::Fn(method) => method,
                _ => panic!("only the methods of `{name}` can be listed"),
            });
            let required = methods.clone().filter(|method| method.default.is_none());
            let names = listed("requires", true, required.map(|method| text(&method.sig.ident)));
            let head = text(quote!(trait #name #generics #colon_token #supertraits)) + &names;
            [head].into_iter().chain(methods.map(|method| signature(&method.sig))).collect()
        }
        Item::Fn(function) => vec![signature(&function.sig)],
        Item::Type(syn::ItemType { generics, ty, .. }) => vec![text(quote!(type #name #generics = #ty))],
        Item::Const(syn::ItemConst { ty, .. }) => vec![text(quote!(const #name: #ty))],
        _ => unreachable!(),
    };
    for derive in attrs.iter().filter(|attribute| attribute.path().is_ident("derive")) {
        let derived = derive.parse_nested_meta(|meta| {
            lines.push(format!("impl {} for {name}", meta.path.segments.last().unwrap().ident));
            Ok(())
        });
        derived.unwrap();
    }
    lines
}

fn impl_head(ItemImpl { generics, trait_, self_ty, .. }: &ItemImpl) -> String {
    let implemented = trait_.as_ref().map(|(_, path, _)| text(path) + " for ").unwrap_or_default();
    format!("impl{} {implemented}{}", text(generics), text(self_ty))
}

fn implementation(block: &ItemImpl) -> Vec<String> {
    let members = block.items.iter().filter_map(|member| match member {
        ImplItem::Fn(method) if is_pub(&method.vis) => Some(signature(&method.sig)),
        ImplItem::Const(syn::ImplItemConst { vis, ident, ty, .. }) if is_pub(vis) => {
            Some(text(quote!(const #ident: #ty)))
        }
        ImplItem::Type(syn::ImplItemType { ident, ty, .. }) => Some(text(quote!(type #ident = #ty))),
        _ => None,
    });
    match block.trait_ {
        Some(_) => vec![members.fold(impl_head(block), |line, member| format!("{line}; {member}"))],
        None => members.collect(),
    }
}

/// Without the names of parameters, which no caller can tell.
fn signature(Signature { constness, ident, generics, inputs, output, .. }: &Signature) -> String {
    let types = inputs.iter().map(|input| match input {
        FnArg::Receiver(receiver) if receiver.reference.is_none() => quote!(self),
        FnArg::Receiver(receiver) => quote!(#receiver),
        FnArg::Typed(typed) => typed.ty.to_token_stream(),
    });
    let bounds = &generics.where_clause;
    text(quote!(#constness fn #ident #generics(#(#types),*) #output #bounds)).trim_end_matches(',').into()
}

fn field(syn::Field { ident, colon_token, ty, .. }: &syn::Field) -> String {
    text(quote!(#ident #colon_token #ty))
}

fn listed(label: &str, is_shown: bool, names: impl Iterator<Item = String>) -> String {
    let mut names: Vec<String> = names.collect();
    names.sort();
    if is_shown { format!(" {label} [{}]", names.join(", ")) } else { String::new() }
}

fn is_pub(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn has(attrs: &[Attribute], meta: &str) -> bool {
    attrs.iter().any(|attribute| text(&attribute.meta) == meta)
}

/// Tokens spaced as `rustfmt` would, and without the paths to types.
fn text(tokens: impl ToTokens) -> String {
    let mut text = String::new();
    for token in tokens.to_token_stream().to_string().split(' ') {
        let is_name =
            !text.ends_with([',', ':', '=', '+', ';']) && !text.ends_with("->") && !text.ends_with("mut");
        let is_joined = text.ends_with(['<', '&', '?'])
            || text.ends_with("::")
            || token.starts_with(['<', '>', ',', ':', ';']);
        if !(text.is_empty() || is_joined || is_name && token.starts_with('(')) {
            text.push(' ');
        }
        text += token;
    }
    ["super", "crate", "std", "fmt", "ops"]
        .iter()
        .fold(text, |text, path| text.replace(&format!("{path}::"), ""))
}
