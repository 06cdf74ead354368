//! A file's outline: its definitions, bodies, programs and tests.
// The protocol's types have a field `deprecated`, which is itself deprecated but cannot be left out.
#![allow(deprecated)]

use std::collections::BTreeMap;

use lsp_types::{DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation, SymbolKind, Uri};

use super::analysis::Analysis;
use super::client::Capabilities;
use crate::ide::items;
use crate::lang::form::Form;
use crate::lang::loaded_code::GlobalKind;
use crate::lang::source::Span;

/// The kind of each global, by the place of its name.
type GlobalKinds = BTreeMap<Span, GlobalKind>;

pub fn of(analysis: &Analysis, client: &Capabilities) -> DocumentSymbolResponse {
    let globals =
        analysis.script.known.loaded.user_globals().map(|(_, global)| (global.span, global.kind)).collect();
    let symbols = among(&analysis.open_file().forms, analysis, &globals);
    if client.takes_nested_symbols {
        return symbols.into();
    }
    flatten(symbols, None, &analysis.open_file().uri).into()
}

fn among(forms: &[Form], analysis: &Analysis, globals: &GlobalKinds) -> Vec<DocumentSymbol> {
    let (text, mut symbols) = (&analysis.open_file().text, Vec::new());
    for form in forms {
        let children = among(items(form).unwrap_or_default(), analysis, globals);
        match named(form, analysis, globals) {
            Some((name, kind)) => symbols.push(DocumentSymbol {
                name: name.to_string(),
                detail: form.head().map(str::to_owned),
                kind,
                tags: None,
                deprecated: None,
                range: text.range(form.span.range()),
                selection_range: text.range(name.span.range()),
                children: Some(children),
            }),
            None => symbols.extend(children),
        }
    }
    symbols
}

/// The name that a form defines, and its kind, which is among those that every editor knows.
fn named<'a>(form: &'a Form, analysis: &Analysis, globals: &GlobalKinds) -> Option<(&'a Form, SymbolKind)> {
    if let Some(made) = analysis.script.known.creation(form) {
        return Some((form.list()?.iter().find(|item| item.span == made.span)?, SymbolKind::CLASS));
    }
    let (head, name) = (form.head()?, form.list()?.get(1)?);
    let kind = match globals.get(&name.span).filter(|_| name.symbol().is_some()) {
        Some(GlobalKind::Constant) => SymbolKind::CONSTANT,
        Some(GlobalKind::Variable) => SymbolKind::VARIABLE,
        Some(GlobalKind::Parameter) => SymbolKind::PROPERTY,
        Some(GlobalKind::Function | GlobalKind::Macro) => SymbolKind::FUNCTION,
        None if matches!(head, "test" | "program") && name.string().or(name.keyword()).is_some() => {
            SymbolKind::METHOD
        }
        None => return None,
    };
    Some((name, kind))
}

fn flatten(symbols: Vec<DocumentSymbol>, container: Option<&str>, uri: &Uri) -> Vec<SymbolInformation> {
    let mut flat = Vec::new();
    for DocumentSymbol { name, kind, range, children, .. } in symbols {
        let inner = flatten(children.unwrap_or_default(), Some(&name), uri);
        let (location, container_name) = (Location::new(uri.clone(), range), container.map(str::to_owned));
        flat.push(SymbolInformation { name, kind, tags: None, deprecated: None, location, container_name });
        flat.extend(inner);
    }
    flat
}
