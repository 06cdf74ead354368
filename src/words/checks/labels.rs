//! The names, tags and layers that a source gives to things, and checks of those that it asks for.

use crate::lang::check::Host;
use crate::lang::tree::{Expr, ExprKind};
use crate::lang::word::Presence;
use crate::words::prelude::*;

/// The kinds of name that are declared to the check.
const NAME: &str = "name";
const TAG: &str = "tag";
const LAYER: &str = "layer";
/// The words that the source makes things with.
pub const USED: &str = "used";

/// Adds the check to any word that names a thing, or takes tags or layers.
pub fn declare(word: Word) -> Word {
    let has_labels = ["tags", "layer", "hits"].into_iter().any(|option| word.option_index(option).is_some());
    if has_labels || takes_name(&word) { word.check(CheckRule::Before(check_labels)) } else { word }
}

fn takes_name(word: &Word) -> bool {
    word.params.first().is_some_and(|param| param.presence == Presence::Subject && param.name == "name")
}

fn check_labels(walk: &mut Walk, taker: Taker, call: &WordCall) {
    let options = call.options.iter().map(|(index, value)| (&*taker.word.options[*index].name, value));
    if walk.is_following {
        for (_, layers) in options.filter(|(option, _)| *option == "hits") {
            items(layers).iter().for_each(|layer| check_layer(walk, layer));
        }
        return;
    }
    walk.declared.add(USED, Some(&taker.word.name));
    match call.positional.first().filter(|_| takes_name(taker.word)) {
        _ if taker.word.name == "ground" => walk.declared.add(NAME, Some("ground")),
        None if taker.word.name == "camera" => walk.declared.add(NAME, Some("camera")),
        Some(shape) if is_shape(walk, shape) => {}
        // Its parts are named by its file, and tagged with its own name.
        Some(name) if taker.word.name == "model" => {
            walk.declared.add(NAME, None);
            walk.declared.add(TAG, walk.string(name).filter(|_| call.positional.len() > 1));
        }
        Some(name) => walk.declared.add(NAME, walk.string(name)),
        None => {}
    }
    for (option, value) in options {
        let kind = match option {
            "tags" => TAG,
            "layer" => LAYER,
            _ => continue,
        };
        items(value).iter().for_each(|item| walk.declared.add(kind, label(walk, item)));
    }
}

fn is_shape(walk: &Walk, expr: &Expr) -> bool {
    let ExprKind::Word(call) = &expr.kind else { return false };
    let word = &walk.loaded.dictionary[call.word];
    word.kind == Kind::Function && word.option_index("rotation").is_some()
}

fn items(labels: &Expr) -> &[Expr] {
    if let ExprKind::Vector(items) = &labels.kind { items } else { std::slice::from_ref(labels) }
}

fn label<'t>(walk: &Walk<'t>, expr: &Expr) -> Option<&'t str> {
    walk.keyword(expr).or_else(|| walk.string(expr))
}

fn sees_all_bodies(walk: &Walk) -> bool {
    walk.is_reviewing() && walk.declared.host != Host::OwnsWorld
}

fn check_layer(walk: &mut Walk, expr: &Expr) {
    let Some(layer) = label(walk, expr).filter(|layer| sees_all_bodies(walk) && *layer != "default") else {
        return;
    };
    if walk.declared.has(LAYER, layer) || walk.declared.is_computed(LAYER) {
        return;
    }
    let kind = [NAME, TAG].into_iter().find(|kind| walk.declared.has(kind, layer));
    let hint = match kind {
        Some(kind) => format!("`:hits` takes layers, and this is a {kind}: give that body `:layer :{layer}`"),
        None => match walk.declared.meant(LAYER, layer) {
            Some(meant) => format!("did you mean `:{meant}`?"),
            None => return,
        },
    };
    if !walk.may_be_written_elsewhere(":layer", expr.span) {
        walk.report(Diagnostic::warning(expr.span, format!("no body is on the layer `:{layer}`")).hint(hint));
    }
}

/// Checks the value in a filter that an event's body, zone or joint is compared with.
pub fn check_name(walk: &mut Walk, expr: &Expr) {
    if let Some(keyword) = walk.keyword(expr) {
        let hint = match walk.declared.has(NAME, keyword) && !walk.declared.has(TAG, keyword) {
            true => format!("a name is a string: write \"{keyword}\""),
            false => format!("for a tag, write \"tag:{keyword}\"; a name is a string too"),
        };
        walk.report(Diagnostic::warning(expr.span, "a keyword never matches here").hint(hint));
    }
    let Some(written) = walk.string(expr).filter(|_| sees_all_bodies(walk)) else { return };
    let (kind, prefix, name) =
        written.strip_prefix("tag:").map_or((NAME, "", written), |tag| (TAG, "tag:", tag));
    let meant = match kind {
        _ if walk.declared.has(kind, name) => None,
        NAME if walk.declared.has(TAG, name) && !walk.declared.is_computed(NAME) => {
            Some(format!("tag:{name}"))
        }
        _ => walk.declared.meant(kind, name).map(|meant| format!("{prefix}{meant}")),
    };
    if let Some(meant) = meant.filter(|_| !walk.may_be_written_elsewhere(name, expr.span)) {
        let message = format!("nothing here has the {kind} {name:?}, so this filter matches nothing");
        walk.report(Diagnostic::warning(expr.span, message).hint(format!("did you mean {meant:?}?")));
    }
}

/// Checks a literal string that a keyword is looked up in, which gives nil unless it names a body.
pub fn check_lookup(walk: &mut Walk, expr: &Expr) {
    let Some(name) = walk.string(expr).filter(|name| sees_all_bodies(walk) && !walk.declared.has(NAME, name))
    else {
        return;
    };
    if let Some(meant) = walk.declared.meant(NAME, name)
        && !walk.may_be_written_elsewhere(name, expr.span)
    {
        let message = format!("nothing here has the name {name:?}, so it has no data");
        walk.report(Diagnostic::warning(expr.span, message).hint(format!("did you mean {meant:?}?")));
    }
}

pub fn check_get(walk: &mut Walk, _: Taker, call: &WordCall) {
    if let [from, key, ..] = &call.positional[..]
        && walk.keyword(key).is_some()
    {
        check_lookup(walk, from);
    }
}
