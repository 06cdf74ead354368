//! Parses XML from a stranger's file. `roxmltree` refuses a DTD, and with it entity expansion. But it recurses as
//! deeply as elements nest, and its time is quadratic in an element's attributes and namespaces, so those are counted
//! first.

use roxmltree::{Document, ParsingOptions};

const MAX_DEPTH: usize = 200;
const MAX_ATTRIBUTES: usize = 200;
/// Declared by the elements that are open at one time.
const MAX_NAMESPACES: usize = 32;
const MAX_NODES: u32 = 4_000_000;

pub struct XmlError {
    /// From 1.
    pub line: usize,
    pub message: String,
}

pub fn parse(text: &str) -> Result<Document<'_>, XmlError> {
    check_limits(text)?;
    let options = ParsingOptions { allow_dtd: false, nodes_limit: MAX_NODES };
    Document::parse_with_options(text, options).map_err(|error| {
        let (at, message) = match error {
            roxmltree::Error::DtdDetected => {
                (text.find("<!DOCTYPE"), "it has a DTD, which is never read".into())
            }
            roxmltree::Error::NodesLimitReached => {
                (Some(text.len()), format!("it has over {MAX_NODES} nodes"))
            }
            roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
                (Some(text.trim_end().len()), "it ends too soon".into())
            }
            _ => (None, error.to_string()),
        };
        XmlError { line: at.map_or(error.pos().row as usize, |at| line_at(text, at)), message }
    })
}

/// What is not well formed is left for the parser to refuse.
fn check_limits(text: &str) -> Result<(), XmlError> {
    // For each open element, the namespaces that it and its ancestors declare.
    let (mut open, mut rest) = (Vec::<usize>::new(), text);
    while let Some((_, tag)) = rest.split_once('<') {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>"), ("/", ">"), ("!", ">")];
        if let Some((start, end)) = skipped.into_iter().find(|(start, _)| tag.starts_with(start)) {
            open.truncate(open.len().saturating_sub(usize::from(start == "/")));
            rest = tag[start.len()..].split_once(end).map_or("", |(_, after)| after);
            continue;
        }
        let (mut attributes, mut namespaces) = (0, open.last().copied().unwrap_or(0));
        rest = tag;
        while let Some(at) = rest.find(['>', '"', '\'']) {
            let (before, mark, after) = (&rest[..at], &rest[at..=at], &rest[at + 1..]);
            if mark == ">" {
                open.extend((!before.ends_with('/')).then_some(namespaces));
                rest = after;
                break;
            }
            attributes += 1;
            namespaces += usize::from(before.contains("xmlns"));
            rest = after.split_once(mark).map_or("", |(_, after)| after);
        }
        let message = match () {
            () if open.len() > MAX_DEPTH => format!("its elements nest over {MAX_DEPTH} deep"),
            () if attributes > MAX_ATTRIBUTES => format!("an element has over {MAX_ATTRIBUTES} attributes"),
            () if namespaces > MAX_NAMESPACES => format!("it declares over {MAX_NAMESPACES} namespaces"),
            () if rest.len() == tag.len() => return Ok(()),
            () => continue,
        };
        return Err(XmlError { line: line_at(text, text.len() - tag.len()), message });
    }
    Ok(())
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text[..offset].matches('\n').count()
}
