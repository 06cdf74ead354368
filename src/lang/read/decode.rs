//! From a file's bytes to its text. An encoding is never guessed: a wrong guess would change names.

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Why some bytes are not a text that can be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeError {
    pub message: String,
    pub hint: String,
    /// As much of the text as can be shown. Its lines end in `\n`, as those of a source do.
    pub readable: String,
    /// Where the first bad byte is in `readable`.
    pub offset: usize,
}

const SAVE_AS_UTF8: &str = "save the file as UTF-8";

/// Decodes UTF-8, with or without a byte-order mark, or UTF-16 with one. The mark is dropped.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    if let Some(name) = unsupported_wide_encoding(bytes) {
        let visible: Vec<u8> = bytes.iter().copied().filter(|byte| (1..0xfe).contains(byte)).collect();
        return Err(error(
            format!("this file is in {name}"),
            SAVE_AS_UTF8,
            "",
            &String::from_utf8_lossy(&visible),
        ));
    }
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let bytes = &bytes[mark..];
    let (text, _) = encoding.decode_without_bom_handling(bytes);
    if let Some(at) = text.find('\0') {
        let hint = "check the name, or save it as plain text in UTF-8";
        // Only the text so far: the rest would be noise on a terminal.
        return Err(error("this file holds binary data, not text".into(), hint, &text[..at], "\0"));
    }
    let Some((good, bad_byte)) = first_malformed(encoding, bytes) else { return Ok(text.into_owned()) };
    let message = if encoding == UTF_16LE || encoding == UTF_16BE {
        "this file is in UTF-16, but is damaged or cut short".into()
    } else {
        format!(
            "this file is not in UTF-8: the byte 0x{bad_byte:02X} suggests Latin-1 or another older encoding"
        )
    };
    Err(error(message, SAVE_AS_UTF8, &text[..good], &text[good..]))
}

/// The length of the text before the first malformed sequence, and that sequence's first byte.
fn first_malformed(encoding: &'static Encoding, bytes: &[u8]) -> Option<(usize, u8)> {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut good = String::with_capacity(decoder.max_utf8_buffer_length_without_replacement(bytes.len())?);
    match decoder.decode_to_string_without_replacement(bytes, &mut good, true) {
        (DecoderResult::Malformed(bad, after), read) => {
            Some((good.len(), bytes[read - usize::from(bad + after)]))
        }
        _ => None,
    }
}

/// Scripts are mostly ASCII, so a wide encoding shows as zeros at regular places.
fn unsupported_wide_encoding(bytes: &[u8]) -> Option<&'static str> {
    let start = &bytes[..bytes.len().min(256)];
    let is_ascii_at = |width: usize, place: usize| {
        let is_ascii = |unit: &&[u8]| unit.iter().enumerate().all(|(at, byte)| (*byte != 0) == (at == place));
        start.chunks_exact(width).filter(is_ascii).count() * 2 > start.len() / width
    };
    let is_wide = |width: usize| is_ascii_at(width, 0) || is_ascii_at(width, width - 1);
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some("UTF-32"),
        _ if Encoding::for_bom(bytes).is_some() => None,
        _ if is_wide(4) => Some("UTF-32"),
        _ if is_wide(2) => Some("UTF-16 without a byte-order mark"),
        _ => None,
    }
}

fn error(message: String, hint: &str, before: &str, after: &str) -> DecodeError {
    let clean = |text: &str| {
        let is_noise = |c: char| (c.is_control() && c != '\n' && c != '\t') || c == '\u{feff}';
        text.replace("\r\n", "\n").replace('\r', "\n").replace(is_noise, "\u{fffd}")
    };
    let before = clean(before);
    DecodeError { message, hint: hint.into(), offset: before.len(), readable: before + &clean(after) }
}
