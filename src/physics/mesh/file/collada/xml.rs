//! A Collada document, with its elements found by their ids.

use roxmltree::{Document, Node};
use rustc_hash::FxHashMap;

use crate::physics::mesh::file::{MeshError, quoted};

pub(super) type Element<'a> = Node<'a, 'a>;

/// By tag as well as by id, since exporters give one id to a node and to its geometry.
pub(super) struct Ids<'a>(FxHashMap<(&'a str, &'a str), Element<'a>>);

impl<'a> Ids<'a> {
    pub fn of(document: &'a Document<'a>) -> Self {
        let mut ids = FxHashMap::default();
        for element in document.descendants() {
            if let Some(id) = element.attribute("id") {
                ids.entry((tag(element), id)).or_insert(element);
            }
        }
        Self(ids)
    }

    /// The element that a reference such as `#wheel` names.
    pub fn find(&self, tag: &str, reference: &str) -> Option<Element<'a>> {
        let ids: &FxHashMap<(&str, &str), Element<'a>> = &self.0;
        ids.get(&(tag, reference.strip_prefix('#').unwrap_or(reference))).copied()
    }

    /// The same for one of an element's attributes, which must name something.
    pub fn follow(&self, element: Element, attribute: &str, tag: &str) -> Result<Element<'a>, MeshError> {
        let reference = element.attribute(attribute).unwrap_or_default();
        self.find(tag, reference).ok_or_else(|| {
            at(element, &format!("names {}, which is no <{tag}> in this file", quoted(reference)))
        })
    }
}

pub(super) fn tag(element: Element<'_>) -> &str {
    element.tag_name().name()
}

pub(super) fn children<'a>(element: Element<'a>, name: &'static str) -> impl Iterator<Item = Element<'a>> {
    element.children().filter(move |child| tag(*child) == name)
}

/// The first child of each of these names in turn.
pub(super) fn descend<'a>(element: Element<'a>, path: &[&'static str]) -> Option<Element<'a>> {
    path.iter().try_fold(element, |parent, name| children(parent, name).next())
}

pub(super) fn text(element: Element<'_>) -> &str {
    element.text().unwrap_or_default().trim()
}

/// What is no number reads as NaN. Exporters in some countries have written decimal commas.
pub(super) fn floats(element: Element<'_>) -> impl Iterator<Item = f64> {
    let float = |word: &str| word.parse().or_else(|_| word.replace(',', ".").parse()).unwrap_or(f64::NAN);
    text(element).split_ascii_whitespace().map(float)
}

/// An error whose predicate is `what`.
pub(super) fn at(element: Element, what: &str) -> MeshError {
    format!("line {} {what}", element.document().text_pos_at(element.range().start).row).into()
}
