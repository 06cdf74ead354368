//! A Collada document, with its elements found by their ids.

use roxmltree::{Document, Error, Node, ParsingOptions};
use rustc_hash::FxHashMap;

use crate::encoding::decode_lossy;
use crate::physics::mesh::file::{MeshError, quoted};
use crate::xml::{Allowance, screen};

const MAX_NODES: u32 = 4_000_000;
const MAX_REFERENCE: usize = 1024;

pub(super) type Element<'a> = Node<'a, 'a>;

/// By tag as well as by id, since exporters give one id to a node and to its geometry.
pub(super) struct Ids<'a>(FxHashMap<(&'a str, &'a str), Element<'a>>);

/// The text to parse.
pub(super) fn screened(bytes: &[u8]) -> Result<String, MeshError> {
    let ((text, _), mut allowance) = (decode_lossy(bytes), Allowance::UNLIMITED);
    screen(text.trim_end_matches('\0'), 0, &mut allowance).map_err(|refusal| {
        let line = 1 + text[..refusal.at].matches('\n').count();
        MeshError::new(format!("at line {line}, {}", refusal.message), refusal.hint)
    })
}

pub(super) fn parse(screened: &str) -> Result<Document<'_>, MeshError> {
    let options = ParsingOptions { allow_dtd: false, nodes_limit: MAX_NODES };
    Document::parse_with_options(screened, options).map_err(|error| match error {
        Error::NodesLimitReached => format!("its XML has more than {MAX_NODES} nodes").into(),
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => "it ends too soon".into(),
        error => format!("line {} is not well-formed XML", error.pos().row).into(),
    })
}

/// For a name that is looked up once for each instance, where a huge one would take too long.
pub(super) fn bounded(reference: &str) -> &str {
    &reference[..reference.floor_char_boundary(MAX_REFERENCE)]
}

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
