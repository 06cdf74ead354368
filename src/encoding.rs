//! Turns a file's bytes into text, for scripts, rigs, inputs and meshes alike. A file is in UTF-8, unless a
//! byte-order mark says UTF-16. No other encoding is guessed, since a wrong guess would silently change names.

/// Why some bytes are not text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeError {
    pub message: String,
    pub hint: String,
    /// As much of the text as can be shown. Its lines end in `\n`, as those of a source do.
    pub readable: String,
    /// Where the first bad byte is in `readable`.
    pub offset: usize,
}

/// The text without its byte-order mark, and whether any malformed bytes were replaced by U+FFFD.
pub fn decode_lossy(bytes: &[u8]) -> (String, bool) {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    (text.into_owned(), is_malformed)
}

/// Refuses malformed bytes, and NUL, which is the sign of binary data or of an unmarked wide encoding.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    let (text, is_malformed) = decode_lossy(bytes);
    let Some(at) = text.find(|c| c == '\0' || is_malformed && c == '\u{fffd}') else { return Ok(text) };
    // What follows a NUL would be noise on a terminal.
    let end = text.find('\0').map_or(text.len(), |nul| nul + 1);
    let before = printable(&text[..at]);
    Err(DecodeError {
        message: "this file is not in UTF-8, or is not text".into(),
        hint: "save the file as UTF-8".into(),
        offset: before.len(),
        readable: before + &printable(&text[at..end]),
    })
}

fn printable(text: &str) -> String {
    let is_noise = |c: char| (c.is_control() && c != '\n' && c != '\t') || c == '\u{feff}';
    text.replace("\r\n", "\n").replace('\r', "\n").replace(is_noise, "\u{fffd}")
}
