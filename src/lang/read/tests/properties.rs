use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{forms, read_text};
use crate::lang::form::{Form, FormKind};
use crate::lang::read::decode;
use crate::lang::seeded;
use crate::lang::source::Span;
use crate::lang::units::Unit;

/// Text made mostly of the characters that mean something to the reader.
fn any_text() -> impl Strategy<Value = String> {
    let pieces: Vec<&str> =
        "( ( ) ) [ ] { } ' ` ~ @ #_ #( #{ % # ! \" \\ u ; : , . - − _ e 0 15 a ms “ ” ’ é \u{301} \n \n \t \r"
            .split(' ')
            .collect();
    let piece = prop_oneof![8 => select(pieces).prop_map(String::from), 2 => Just(" ".into()), 1 => any::<char>().prop_map(String::from)];
    vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

fn valid_text() -> impl Strategy<Value = String> {
    let suffixes: Vec<&str> = Unit::all().map(Unit::suffix).chain([""]).collect();
    let number = (any::<i32>(), -290..290, select(suffixes))
        .prop_map(|(digits, exponent, suffix)| format!("{digits}e{exponent}{suffix}"));
    let string = vec(any::<char>(), 0..6).prop_map(|chars| {
        format!("\"{}\"", String::from_iter(chars).replace('\\', r"\\").replace('"', "\\\""))
    });
    let word =
        select(&["nil", "true", "-", "x'", "v#", ":k", "quote", "é", "-0", ".5", "0.30000000000000004"][..])
            .prop_map(String::from);
    prop_oneof![number, string, word].prop_recursive(4, 32, 5, |form| {
        prop_oneof![
            vec(form.clone(), 0..5).prop_map(|items| format!("({})", items.join(" "))),
            vec(form.clone(), 0..5).prop_map(|items| format!("[{}]", items.join(",\n"))),
            (form.clone(), form.clone()).prop_map(|(key, value)| format!("{{{key} {value}}}")),
            form.clone().prop_map(|item| format!("#{{{item} #(f %1 %3 %&)}}")),
            (select(&["'", "`", "~", "~@", "#_a "][..]), form)
                .prop_map(|(mark, form)| format!("{mark}{form}")),
        ]
    })
}

fn without_places(form: &Form) -> Form {
    let each = |items: &[Form]| items.iter().map(without_places).collect();
    let kind = match &form.kind {
        FormKind::List(items) => FormKind::List(each(items)),
        FormKind::Vector(items) => FormKind::Vector(each(items)),
        FormKind::Map(items) => FormKind::Map(each(items)),
        FormKind::Set(items) => FormKind::Set(each(items)),
        atom => atom.clone(),
    };
    Form { kind, span: Span::default() }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_text_gives_forms_or_errors_with_places(text in any_text()) {
        let (source, forms, errors) = read_text(&text);
        for error in &errors {
            prop_assert!(source.text.get(error.span.range()).is_some_and(|place| !place.is_empty()), "{error:?}");
            prop_assert!(error.hint.is_some());
        }
        for form in &forms {
            prop_assert!(source.text.get(form.span.range()).is_some());
        }
    }

    #[test]
    fn a_printed_form_reads_back_the_same(text in valid_text()) {
        let form = &forms(&text)[0];
        let again: Vec<Form> = forms(&form.to_string()).iter().map(without_places).collect();
        prop_assert_eq!(again, [without_places(form)]);
    }

    #[test]
    fn any_bytes_give_text_or_an_error_with_a_place(
        mark in select(vec![&b""[..], b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"]),
        bytes in vec(prop_oneof![any::<u8>(), select(&b"\0\r\na\xd8"[..])], 0..12),
    ) {
        if let Err(error) = decode(&[mark, &bytes].concat()) {
            prop_assert!(error.readable.is_char_boundary(error.offset));
        }
    }
}
