//! The public Rust items, read from the source. What this cannot see, such as the work of a macro, is named in
//! `tests/api/promises.rs`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::items::{Item, items, names};

/// A top-level item, and the folder of `src` that it is in.
type Placed = (String, Item);

pub fn promises(src: &Path) -> Vec<String> {
    let all = items_under(src, src);
    let exports = exports(&items(&fs::read_to_string(src.join("lib.rs")).unwrap()));
    let mut lines = Vec::new();
    for (name, home) in &exports {
        let is_it = |(layer, item): &&Placed| {
            layer == home
                && item.head.starts_with("pub ")
                && item.defines().is_some_and(|(_, own)| own == name)
        };
        let [(_, item)] = all.iter().filter(is_it).collect::<Vec<_>>()[..] else {
            panic!("`{name}` must have exactly one `pub` definition in src/{home}");
        };
        lines.extend(definition(name, item).into_iter().map(|line| format!("{name}: {line}")));
    }

    let mut definitions = BTreeMap::<&str, usize>::new();
    let defined = all.iter().filter_map(|(_, item)| item.defines());
    for (_, name) in defined.filter(|(keyword, _)| !["fn", "const"].contains(keyword)) {
        *definitions.entry(name).or_default() += 1;
    }
    for (layer, item) in all.iter().filter(|(_, item)| names(&item.head).next() == Some("impl")) {
        // Other layers have a `Value` or a `Body` of their own.
        let is_public = |name| exports.get(name).is_some_and(|home| home == layer || definitions[name] == 1);
        let ours: Vec<&str> = names(&item.head).filter(|name| definitions.contains_key(name)).collect();
        if let Some(name) = ours.last().filter(|_| ours.iter().copied().all(is_public)) {
            lines.extend(implementation(item).into_iter().map(|line| format!("{name}: {line}")));
        }
    }
    lines
}

fn items_under(path: &Path, src: &Path) -> Vec<Placed> {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .flat_map(|entry| items_under(&entry.unwrap().path(), src))
            .collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return Vec::new();
    }
    let layer = path.strip_prefix(src).unwrap().iter().next().unwrap().to_string_lossy();
    items(&fs::read_to_string(path).unwrap()).into_iter().map(|item| (layer.to_string(), item)).collect()
}

/// Each name that the root exports, with the folder that it comes from.
fn exports(root: &[Item]) -> BTreeMap<String, String> {
    let is_promised = |item: &&Item| !item.has("#[doc(hidden)]") && !item.has("#[cfg(fuzzing)]");
    let mut exports = BTreeMap::new();
    for item in root.iter().filter(is_promised).filter(|item| item.head.starts_with("pub ")) {
        let path = item.head.strip_prefix("pub use ").and_then(|path| path.split_once("::"));
        let (layer, path) = path.unwrap_or_else(|| panic!("only a `pub use` can be listed: `{}`", item.head));
        let last = path.rsplit("::").next().unwrap();
        assert!(!last.contains('*'), "a glob cannot be listed: `{}`", item.head);
        exports.extend(names(last).map(|name| (name.to_owned(), layer.to_owned())));
    }
    exports
}

/// The first line names whatever a host must write out in full, so that it changes if that grows.
fn definition(name: &str, item: &Item) -> Vec<String> {
    let (keyword, _) = item.defines().unwrap();
    let members = if keyword == "fn" { Vec::new() } else { item.members() };
    let is_shown = |member: &&Item| keyword != "struct" || member.head.starts_with("pub ");
    let shown: Vec<&Item> = members.iter().filter(is_shown).collect();
    let listed = |members: &[&Item]| {
        let name = |member: &&Item| names(&member.signature()).find(|name| *name != "fn").map(str::to_owned);
        let mut names: Vec<String> = members.iter().filter_map(name).collect();
        names.sort();
        format!("[{}]", names.join(", "))
    };
    let head = item.signature();
    let first = match keyword {
        "trait" => {
            let required: Vec<&Item> = members.iter().filter(|member| !member.has_body()).collect();
            format!("{head} requires {}", listed(&required))
        }
        "struct" if head.contains('(') && !head.contains("(pub ") => head.split('(').next().unwrap().into(),
        "struct" | "enum" if !item.has("#[non_exhaustive]") && shown.len() == members.len() => {
            format!("{head} has only {}", listed(&shown))
        }
        _ => head,
    };
    let derived = item.attributes.iter().filter_map(|attribute| attribute.strip_prefix("#[derive("));
    let derived = derived.flat_map(|list| list.trim_end_matches(")]").split(", "));
    let derived = derived.map(|path| format!("impl {} for {name}", path.rsplit("::").next().unwrap()));
    let members = shown.iter().map(|member| match keyword {
        "enum" if member.has_body() => {
            let fields: Vec<String> = member.members().iter().map(Item::signature).collect();
            format!("{} {{ {} }}", member.signature(), fields.join(", "))
        }
        _ => member.signature(),
    });
    [first].into_iter().chain(derived).chain(members).collect()
}

fn implementation(item: &Item) -> Vec<String> {
    let members = item.members();
    if item.head.contains(" for ") {
        let types = members.iter().filter(|member| member.head.starts_with("type "));
        return vec![types.fold(item.signature(), |line, member| format!("{line}; {}", member.signature()))];
    }
    members.iter().filter(|member| member.head.starts_with("pub ")).map(Item::signature).collect()
}
