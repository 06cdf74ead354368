//! One pass over an XML file before it is parsed. It refuses what would cost the parser too much: the parser recurses on
//! nesting, and takes quadratic time over an element's attributes. It also hides what is not strict XML but is
//! common in real models: a declaration that is not first, `--` in a comment, and undeclared namespace prefixes.

/// As in MuJoCo.
const MAX_DEPTH: usize = 500;
const MAX_ATTRIBUTES: usize = 100;

pub struct Refusal {
    /// An offset in the text.
    pub at: usize,
    pub message: String,
    pub hint: &'static str,
}

/// What a model and the files that it includes may still use.
pub struct Allowance {
    /// Elements and attributes.
    nodes: usize,
    bytes: usize,
}

impl Allowance {
    /// For a caller that has limits of its own.
    pub const UNLIMITED: Self = Self { nodes: usize::MAX, bytes: usize::MAX };
}

impl Default for Allowance {
    fn default() -> Self {
        Self { nodes: 500_000, bytes: 64 << 20 }
    }
}

/// Gives the text to parse, in which everything is at the same offset as before.
pub fn screen(text: &str, outer_depth: usize, allowance: &mut Allowance) -> Result<String, Refusal> {
    let refuse = |at, message: &str, hint| Err(Refusal { at, message: message.into(), hint });
    if text.len() > allowance.bytes {
        return refuse(0, "the model has more than 64 MiB of XML", "move its meshes to files of their own");
    }
    allowance.bytes -= text.len();
    let (mut screened, mut depth, mut next) = (text.as_bytes().to_vec(), outer_depth, 0);
    while let Some(start) = text[next..].find('<').map(|offset| next + offset) {
        let rest = &text[start..];
        let asides = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>"), ("<!", ">")];
        if let Some((open, close)) = asides.into_iter().find(|(open, _)| rest.starts_with(open)) {
            let Some(length) = rest[open.len()..].find(close) else {
                return refuse(start, &format!("this `{open}` is never closed"), "close it, or remove it");
            };
            next = start + open.len() + length + close.len();
            if open == "<!" && text[start..next].contains('[') {
                let hint =
                    "entities can expand without limit: write their values out, and remove the `<!DOCTYPE>`";
                return refuse(start, "a model may not declare XML entities", hint);
            }
            screened[start..next].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            continue;
        }
        let (length, attributes) = screen_tag(&mut screened[start..]);
        next = start + length;
        if rest.starts_with("</") {
            depth = depth.saturating_sub(1).max(outer_depth);
            continue;
        }
        if depth >= MAX_DEPTH {
            return refuse(
                start,
                &format!("elements are nested more than {MAX_DEPTH} deep"),
                "look for tags that are not closed",
            );
        }
        if attributes > MAX_ATTRIBUTES {
            return refuse(
                start,
                &format!("this element has more than {MAX_ATTRIBUTES} attributes"),
                "look for a missing `>`",
            );
        }
        if attributes >= allowance.nodes {
            return refuse(
                start,
                "the model has more than 500,000 elements and attributes",
                "split it into several models",
            );
        }
        allowance.nodes -= 1 + attributes;
        depth += usize::from(!text[..next].ends_with("/>"));
    }
    Ok(String::from_utf8_lossy(&screened).into_owned())
}

/// Makes the prefixes in the tag at the start part of their names. Gives its length and its count of attributes.
fn screen_tag(bytes: &mut [u8]) -> (usize, usize) {
    let (mut quote, mut attributes) = (None, 0);
    for (index, byte) in bytes.iter_mut().enumerate() {
        match (quote, *byte) {
            (Some(open), close) if open == close => quote = None,
            (None, b'"' | b'\'') => (quote, attributes) = (Some(*byte), attributes + 1),
            (None, b':') => *byte = b'_',
            (None, b'>') => return (index + 1, attributes),
            _ => {}
        }
    }
    (bytes.len(), attributes)
}
