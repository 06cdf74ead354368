use std::f64::consts::PI;

use super::{NESTING, forms, printed};
use crate::lang::form::FormKind;
use crate::lang::read::{Bracket, TokenKind, parse_quantity, tokens};
use crate::lang::units::Unit;

#[test]
fn each_kind_of_atom() {
    let kinds: Vec<_> =
        forms(r#"nil true false 2 "s" :k nil? -"#).into_iter().map(|form| form.kind).collect();
    let symbol = |name: &str| FormKind::Symbol(name.into(), Default::default());
    let expected = [
        FormKind::Nil,
        FormKind::Bool(true),
        FormKind::Bool(false),
        FormKind::Number(2.0, None),
        FormKind::Str("s".into()),
        FormKind::Keyword("k".into()),
        symbol("nil?"),
        symbol("-"),
    ];
    assert_eq!(kinds, expected);
}

#[test]
fn numbers() {
    let cases = [
        ("-2.5", -2.5),
        (".5", 0.5),
        ("-.5", -0.5),
        ("+3", 3.0),
        ("1.", 1.0),
        ("1e-3", 0.001),
        ("1E3", 1000.0),
        ("1_000", 1000.0),
        ("−2", -2.0),
        ("1e−2", 0.01),
        ("9ms", 0.009),
        ("9e3ms", 9.0),
        ("36km/h", 10.0),
        ("90°", PI / 2.0),
        ("1e-99999999999999999999", 0.0),
    ];
    for (text, expected) in cases {
        assert!(matches!(forms(text)[0].kind, FormKind::Number(value, _) if value == expected), "{text}");
    }
}

#[test]
fn names_may_hold_signs_and_any_script() {
    for name in
        ["->>", "-x", "+", ".", "v#", "x'", "gait/step", "not=", "&", "скорость", "速度", "می\u{200c}رود"]
    {
        assert_eq!(forms(name)[0].symbol(), Some(name));
    }
    assert_eq!(printed("(− a b)"), "(- a b)");
}

#[test]
fn names_and_strings_are_in_nfc() {
    assert_eq!(printed("e\u{301} :e\u{301} \"e\u{301}\""), "\u{e9} :\u{e9} \"\u{e9}\"");
}

#[test]
fn escapes() {
    assert_eq!(forms(r#""a\n\t\r\"\\\u00e9\ud83d\ude80""#)[0].string(), Some("a\n\t\r\"\\é🚀"));
}

#[test]
fn quotes_read_as_lists() {
    for (text, head) in
        [("'a", "quote"), ("`a", "quasiquote"), ("~a", "unquote"), ("~@a", "unquote-splicing")]
    {
        let form = &forms(text)[0];
        assert_eq!((form.head(), form.list().unwrap()[1].symbol()), (Some(head), Some("a")));
        assert_eq!(form.to_string(), text);
    }
}

#[test]
fn comments_and_dropped_forms_leave_nothing() {
    assert_eq!(printed("#!/usr/bin/env jounce\n(a ; b)\n #_c #_ #_ (d) [e] f '#_g h #_i)"), "(a f 'h)");
    assert_eq!(printed("#_'#_a b"), "");
}

#[test]
fn files_as_people_save_them() {
    assert_eq!(
        printed("\u{feff}(a\tb\u{a0}c\u{202f}d\u{3000}e) ; x\r(f \"g\r\nh\")\r\n"),
        r#"(a b c d e) (f "g\nh")"#
    );
}

#[test]
fn commas_between_items_are_space() {
    assert_eq!(
        printed("[1,2,3] (f [1,2] 3, 4) {:a 1,:b 2} [x1,2 3] [1,2, 3]"),
        "[1 2 3] (f [1 2] 3 4) {:a 1 :b 2} [x1 2 3] [1 2 3]"
    );
}

#[test]
fn layout_is_free_while_brackets_pair_up() {
    assert_eq!(printed("  (a (b\n(c)\n)\n(d))"), "(a (b (c)) (d))");
}

#[test]
fn every_form_has_its_place() {
    let text = " (é 'b [1s])";
    let list = &forms(text)[0];
    let places: Vec<_> = list.list().unwrap().iter().map(|item| &text[item.span.range()]).collect();
    assert_eq!((&text[list.span.range()], places), (&text[1..], vec!["é", "'b", "[1s]"]));
}

#[test]
fn printing_keeps_units() {
    let text = "[30deg 9ms 6000rpm 0.1turn 50% 1e300 -1e-9m 36km/h]";
    assert_eq!(printed(text), text);
}

#[test]
fn nesting_at_the_limit_fits_a_small_stack() {
    let deepest = || {
        for (open, close) in [("(", ")"), ("'", ""), ("#_", " a")] {
            let text = format!("{}a{}", open.repeat(NESTING), close.repeat(NESTING));
            assert_eq!(printed(&text), if open == "#_" { "a" } else { &text });
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(deepest).unwrap().join().unwrap();
}

#[test]
fn long_tokens_and_long_lists_take_no_stack() {
    let long = |piece: &str| piece.repeat(100_000);
    let text = format!(
        "{} \"{}\" ;{}\n{} [{}]",
        long("é"),
        long("é\\n"),
        long("é"),
        long("\u{a0} "),
        long("#_a 'b ")
    );
    assert_eq!(forms(&text).len(), 3);
}

#[test]
fn tokens_include_comments() {
    let found: Vec<_> = tokens("(f 1s) ; é").map(|token| (token.kind, token.range())).collect();
    let expected = [
        (TokenKind::Open(Bracket::Round), 0..1),
        (TokenKind::Symbol, 1..2),
        (TokenKind::Number, 3..5),
        (TokenKind::Close(Bracket::Round), 5..6),
        (TokenKind::Comment, 7..11),
    ];
    assert_eq!(found, expected);
}

#[test]
fn quantities_from_outside() {
    assert_eq!(parse_quantity("90deg"), Some((PI / 2.0, Unit::from_suffix("deg"))));
    assert_eq!(parse_quantity(" 0.5 turn"), Some((PI, Unit::from_suffix("turn"))));
    assert_eq!(parse_quantity("1e3"), Some((1000.0, None)));
    for text in ["", "deg", ".", "-", "1,5", "1 2", "1e999", "inf", "NaN", "3ft", "_1", "1_"] {
        assert_eq!(parse_quantity(text), None, "{text}");
    }
}
