//! A tree of XML that remembers which of its elements and attributes have been read.

mod values;

use std::cell::Cell;
use std::sync::Arc;

use roxmltree::{Document, Error, Node};
use rustc_hash::FxHashSet;

use super::problem::{Place, Problem, Result, Source, Topic, Warnings, quoted};
use crate::encoding::decode_lossy;
pub use crate::xml::Allowance;

const UNREAD: Topic = Topic(
    "these are not read, so the model may move differently",
    "they are misspelt or not supported: docs/models.md lists what is read",
);
const HARMLESS: Topic = Topic(
    "these settings for other programs are left out",
    "the mechanism is whole without them; `:warn false` turns off a model's warnings",
);
const SLOPPY: Topic = Topic(
    "these values are malformed, so whatever is extra in them is skipped",
    "write just the numbers that are needed, with spaces between them",
);

pub struct Element {
    tag: String,
    /// Its `<` and its tag.
    pub place: Place,
    pub attributes: Vec<Attribute>,
    pub children: Vec<Element>,
    is_read: Cell<bool>,
}

pub struct Attribute {
    pub key: String,
    pub value: String,
    pub place: Place,
    is_read: Cell<bool>,
    /// Whether its numbers were read in spite of a slip.
    is_sloppy: Cell<bool>,
}

/// Gives the root element. `depth` counts the elements around an included file.
pub fn parse(path: &str, bytes: &[u8], depth: usize, allowance: &mut Allowance) -> Result<Element> {
    let (text, is_malformed) = decode_lossy(bytes);
    let text = text.trim_end_matches(['\0', '\r', '\n']).replace("\r\n", "\n").replace('\r', "\n");
    // What follows a NUL would be noise on a terminal.
    let (text, is_binary) = text.split_once('\0').map_or((&text[..], false), |(before, _)| (before, true));
    let is_noise = |c: char| c.is_control() && c != '\n' && c != '\t';
    let source = Arc::new(Source { path: path.into(), text: text.replace(is_noise, " ") });
    let not_text =
        |at| spot(&source, at).problem("this file is not in UTF-8, or is not text", "save the file as UTF-8");
    if is_binary {
        return Err(not_text(source.text.len()));
    }
    let screened = crate::xml::screen(&source.text, depth, allowance)
        .map_err(|refusal| spot(&source, refusal.at).problem(refusal.message, refusal.hint))?;
    // Comments are blank by now, so an author's name in Latin-1 does no harm.
    if let Some(at) = screened.find('\u{fffd}').filter(|_| is_malformed) {
        return Err(not_text(at));
    }
    let document = Document::parse(&screened).map_err(|error| malformed(&source, &screened, &error))?;
    let root = Element::of(document.root_element(), &source);
    root.is_read.set(true);
    Ok(root)
}

/// The character at an offset, or nothing at the end of the file.
fn spot(source: &Arc<Source>, at: usize) -> Place {
    let length = source.text.get(at..).and_then(|rest| rest.chars().next()).map_or(0, char::len_utf8);
    Place { source: source.clone(), range: at..at + length }
}

fn malformed(source: &Arc<Source>, screened: &str, error: &Error) -> Problem {
    let position = error.pos();
    let line: usize = screened.split_inclusive('\n').take(position.row as usize - 1).map(str::len).sum();
    let column: usize = screened[line..].chars().take(position.col as usize - 1).map(char::len_utf8).sum();
    let (at, cause) = match error {
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => (screened.len(), "it ends too soon".into()),
        Error::NoRootNode => (0, "it has no elements".into()),
        _ => (
            line + column,
            error.to_string().replace(&format!(" at {position}"), "").chars().take(200).collect::<String>(),
        ),
    };
    let hint = "close each tag, put each value in quotes, and write `&` and `<` as `&amp;` and `&lt;`";
    spot(source, at).problem(format!("this is not well-formed XML: {cause}"), hint)
}

impl Element {
    /// Names come from the source, since the screen has hidden their colons from the parser.
    fn of(node: Node, source: &Arc<Source>) -> Self {
        let place = |range| Place { source: source.clone(), range };
        let attribute = |attribute: roxmltree::Attribute| Attribute {
            key: source.text[attribute.range().start..][..attribute.name().len()].into(),
            value: attribute.value().replace(char::is_control, " "),
            place: place(attribute.range()),
            is_read: Cell::new(false),
            is_sloppy: Cell::new(false),
        };
        let start = node.range().start;
        let end = start + 1 + node.tag_name().name().len();
        let mut children = Vec::new();
        for child in node.children() {
            if child.is_element() {
                children.push(Self::of(child, source));
            } else if child.text().is_some_and(|text| text.contains("=\"")) {
                // A tag that has lost its `<` is well-formed text. It has no tag, so nothing will read it.
                let blank = source.text[child.range()].find(|c: char| !c.is_whitespace()).unwrap_or(0);
                children.push(Self::new("", spot(source, child.range().start + blank)));
            }
        }
        let attributes = node.attributes().map(attribute).collect();
        Self { attributes, children, ..Self::new(&source.text[start + 1..end], place(start..end)) }
    }

    fn new(tag: &str, place: Place) -> Self {
        Self {
            tag: tag.into(),
            place,
            attributes: Vec::new(),
            children: Vec::new(),
            is_read: Cell::new(false),
        }
    }

    pub fn tag(&self) -> &str {
        &self.tag
    }

    /// How a message names it.
    pub fn label(&self) -> String {
        if self.tag.is_empty() { "text outside a tag".into() } else { quoted(&format!("<{}>", self.tag)) }
    }

    /// Counts it as read. Its attributes and children are counted one by one.
    pub fn accept(&self) -> &Self {
        self.is_read.set(true);
        self
    }

    /// Counts it and all that it holds as read, when a warning of its own has named it.
    pub fn accept_all(&self) {
        self.accept().attributes.iter().for_each(|attribute| attribute.is_read.set(true));
        self.children.iter().for_each(Self::accept_all);
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.tag == tag).map(Self::accept)
    }

    pub fn child(&self, tag: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.tag == tag).map(Self::accept)
    }

    pub fn needed_child(&self, tag: &str) -> Result<&Self> {
        self.child(tag).ok_or_else(|| self.lacks(&format!("`<{tag}>`")))
    }

    /// An attribute, which this does not count as read.
    pub fn peek(&self, key: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Attribute> {
        self.peek(key).inspect(|attribute| attribute.is_read.set(true))
    }

    pub fn needed(&self, key: &str) -> Result<&Attribute> {
        self.get(key).ok_or_else(|| self.lacks(&format!("`{key}`")))
    }

    pub fn lacks(&self, what: &str) -> Problem {
        self.place.problem(format!("{} has no {what}", self.label()), "add it")
    }

    /// Takes back the reading of an attribute whose value cannot be honoured, so that it is reported.
    pub fn decline(&self, key: &str) {
        if let Some(attribute) = self.peek(key) {
            attribute.is_read.set(false);
        }
    }

    /// Warns of all that has not been read. `harmless` lists what does not change the mechanism, as `<tag>`, as
    /// `key`, as `tag.key`, or as `tag.*` for all of a tag's attributes.
    pub fn report_unread(&self, harmless: &str, warnings: &mut Warnings) {
        self.report(&harmless.split_whitespace().collect(), warnings);
    }

    fn report(&self, harmless: &FxHashSet<&str>, warnings: &mut Warnings) {
        let tag = &self.tag;
        let topic = |name: String| if harmless.contains(&name[..]) { HARMLESS } else { UNREAD };
        if !self.is_read.get() {
            return warnings.add(topic(format!("<{tag}>")), self.label(), &self.place);
        }
        for Attribute { key, place, value, is_read, is_sloppy } in &self.attributes {
            if is_sloppy.get() {
                warnings.add(SLOPPY, quoted(value), place);
            } else if !is_read.get() && !key.starts_with("xmlns") && !key.starts_with("xsi:") {
                let (topic, thing) = if harmless.contains(&format!("{tag}.*")[..]) {
                    (HARMLESS, format!("attributes of {}", self.label()))
                } else if harmless.contains(&key[..]) {
                    (HARMLESS, quoted(key))
                } else {
                    (topic(format!("{tag}.{key}")), format!("{} of {}", quoted(key), self.label()))
                };
                warnings.add(topic, thing, place);
            }
        }
        self.children.iter().for_each(|child| child.report(harmless, warnings));
    }
}
