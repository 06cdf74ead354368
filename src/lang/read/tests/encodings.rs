use crate::lang::read::decode;

const NOT_UTF8: &str = "this file is not in UTF-8, or is not text";
const TEXT: &str = "(println \"é🚀\")\r\n";

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

fn utf32(text: &str, order: fn(u32) -> [u8; 4]) -> Vec<u8> {
    text.chars().map(u32::from).flat_map(order).collect()
}

#[test]
fn utf8_and_marked_utf16_are_read() {
    let marked = format!("\u{feff}{TEXT}");
    for bytes in [
        TEXT.into(),
        marked.clone().into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
    ] {
        assert_eq!(decode(&bytes).as_deref(), Ok(TEXT));
    }
    assert_eq!(decode(b"").as_deref(), Ok(""));
}

#[test]
fn latin1_is_refused_at_its_first_odd_byte() {
    let error = decode(b"(a)\r\n(wait 90\xb0)").unwrap_err();
    assert_eq!(error.message, NOT_UTF8);
    assert_eq!(error.hint, "save the file as UTF-8");
    assert_eq!(error.readable.split_at(error.offset), ("(a)\n(wait 90", "\u{fffd})"));
}

#[test]
fn other_encodings_and_binary_data_are_refused() {
    let marked = format!("\u{feff}{TEXT}");
    let cases = [
        utf16(TEXT, u16::to_le_bytes),
        utf16(TEXT, u16::to_be_bytes),
        utf32(TEXT, u32::to_le_bytes),
        utf32(&marked, u32::to_le_bytes),
        utf32(&marked, u32::to_be_bytes),
        b"\xff\xfea\0b".to_vec(),
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".to_vec(),
    ];
    for bytes in cases {
        assert_eq!(decode(&bytes).unwrap_err().message, NOT_UTF8);
    }
}
