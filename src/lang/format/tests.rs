//! The formatter's tests: its style, and what holds for any text.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::format;
use crate::lang::form::Form;
use crate::lang::read::{read, tokens};
use crate::lang::seeded;
use crate::lang::source::{Source, SourceId};

const NESTING: usize = 500;

fn source(text: &str) -> Source {
    Source::new(SourceId(0), "test", text)
}

#[track_caller]
fn formatted(text: &str) -> String {
    format(&source(text), NESTING).unwrap()
}

#[track_caller]
fn becomes(text: &str, expected: &str) {
    assert_eq!(formatted(text), format!("{expected}\n"));
    assert_eq!(formatted(expected), format!("{expected}\n"));
}

/// The text is in the style, and comes back to it when its indentation is taken away.
#[track_caller]
fn is_indented(text: &str) {
    becomes(&text.lines().map(str::trim_start).collect::<Vec<_>>().join("\n"), text);
}

#[test]
fn bodies_and_options_are_set_in_by_two() {
    is_indented("(bind \"A\"\n  (during 1s\n    (wait))\n  (halt))");
    is_indented("(body \"A\" (ball 1)\n  ;; heavy\n  :mass 9kg\n  :at [0 1 0])");
    is_indented("`(let [a 1]\n   ~@forms)");
    is_indented("(body \"A\"\n  (ball 1)\n  :mass 9kg)");
    is_indented("(unknown\n  a\n  b)");
}

#[test]
fn a_hash_stays_with_its_bracket() {
    is_indented("#{:a\n  :b}");
    is_indented("(map #(+ %\n         1)\n     xs)");
    becomes("( f  #( g % )  #{ 1 } )", "(f #(g %) #{1})");
}

#[test]
fn the_functions_of_a_letfn_have_bodies() {
    is_indented("(letfn [(f [n]\n          (g n))\n        (g [n]\n          n)]\n  (f 1))");
}

#[test]
fn arguments_line_up_with_the_first() {
    is_indented("(+ (* a\n      b)\n   c)");
    is_indented("(cond a 1\n      :else 2)");
    is_indented("(= (gait)\n   :trot)");
    is_indented("(seq (wait)\n     (halt))");
    is_indented("(~head 'a\n       b)");
    is_indented("(𝛌🚀 a\n    b)");
}

#[test]
fn data_lines_up_inside_its_bracket() {
    is_indented("[{:a 1\n  :b 2}\n (1 2\n  3)]");
    is_indented("(fn\n  ([a]\n   a))");
}

#[test]
fn a_macro_of_the_file_and_a_with_word_have_bodies() {
    is_indented("(slowly 2\n        (halt))");
    is_indented("(slowly 2\n  (halt))\n(defmacro slowly [by & forms])");
    is_indented("(gait/with-stride 2\n  (halt))");
}

#[test]
fn space_is_settled() {
    becomes("\n\n ( a\t\u{a0}b(c)\"d\" [\n 1\n ]\n\n)  \n\n\n\n' x #_ y", "(a b (c) \"d\" [1])\n\n'x #_y");
    becomes("#_\n(a)", "#_\n(a)");
    assert_eq!(formatted(" \n,\n"), "");
}

#[test]
fn literals_stay_as_written() {
    is_indented("#!/usr/bin/env jounce\n[1_000 .50 1E3 90° −2m/s \"\\u00e9\" e\u{301} (quote a) `(~a ~@b)]");
    becomes("(f   \"a  \n\n\n\t b\"   [1\n2])", "(f \"a  \n\n\n\t b\" [1\n      2])");
}

#[test]
fn a_comma_stays_with_the_form_before_it() {
    becomes("[1,2,3] {,:a 1 ,, :b 2\n,:c 3,}", "[1, 2, 3] {:a 1, :b 2,\n           :c 3}");
    becomes("[1 ,5 2]", "[1, 5 2]");
}

#[test]
fn only_a_table_keeps_its_padding() {
    is_indented("[{:z 15cm  :at 0}\n {:z -15cm :at 1}]");
    becomes("(let  [a   (f  1)\n bcd [2]]  [a  bcd])", "(let [a   (f 1)\n      bcd [2]] [a bcd])");
}

#[test]
fn comments_after_code_share_a_margin_within_a_paragraph() {
    let (wide, widest) = ("w".repeat(50), "w".repeat(80));
    becomes("a ; one  \n  ; two\n; three", &format!("{:40}; one\n{:40}; two\n; three", "a", ""));
    becomes(
        &format!("a;1\nb\n{wide};2\n{widest};3\n\nc;4"),
        &format!("{:52};1\nb\n{wide}  ;2\n{widest}  ;3\n\n{:40};4", "a", "c"),
    );
}

#[test]
fn a_comment_keeps_its_line() {
    is_indented("(let [;; first\n      a 1]\n  a\n  ;; last\n  )");
    is_indented("[\n ;; first\n a]");
}

#[test]
fn syntax_errors_are_given_back() {
    let errors = format(&source("(a 1,5 2)\n(b"), NESTING).unwrap_err();
    assert_eq!(errors.iter().map(|error| error.span.start).collect::<Vec<_>>(), [3, 10]);
}

#[test]
fn nesting_is_safe_up_to_any_limit() {
    let nested = |depth| source(&format!("{}{}\n", "[".repeat(depth), "]".repeat(depth)));
    for limit in [NESTING, 20_000] {
        assert_eq!(format(&nested(limit), limit).unwrap(), *nested(limit).text);
        assert!(format(&nested(limit + 1), limit).unwrap_err()[0].message.contains("nesting limit"));
    }
}

#[test]
fn one_long_line_does_not_lengthen_all_the_others() {
    let text = format!("({} a ;\n{})", "f".repeat(10_000), "b ;\n".repeat(1000));
    assert!(formatted(&text).len() < 250_000);
}

fn one_of(choices: &'static [&'static str]) -> impl Strategy<Value = String> + Clone {
    select(choices).prop_map(String::from)
}

/// White space, commas, comments and dropped forms, which always keep two forms apart.
fn filler() -> impl Strategy<Value = String> + Clone {
    let space =
        one_of(&[" ", " ", "   ", "\n", "\n  ", "\n\n\n", "\t", "\r\n", "\u{a0}", "\u{2028}", ", ", " ,"]);
    let aside =
        one_of(&[";\n", "; a (\" \n", ";; 🚀,\n", " ; b\n ; c\n", "\n;d\n\n", " #_ e ", " #_\n#_(f)[1] "]);
    vec(prop_oneof![3 => space, 1 => aside], 1..3).prop_map(|parts| parts.concat())
}

fn valid_text() -> impl Strategy<Value = String> {
    let word =
        one_of(&["let", "cond", "defmacro", "f", "x'", "v#", "𝛌🚀", "-", ":at", "1", "5", "1_0.50cm", "nil"]);
    let string = one_of(&[
        "\"\"",
        "\"; \\\" (\"",
        "\"a \n\n\n\t🚀 \"",
        "\"and a string that is wider than the margin is\"",
    ]);
    let edge = || prop_oneof![2 => Just(String::new()), 1 => filler()];
    let run = move |form: BoxedStrategy<String>| {
        (edge(), vec((form, filler()), 0..5), any::<bool>()).prop_map(|(start, mut items, is_tight)| {
            if let Some((_, end)) = items.last_mut().filter(|_| is_tight) {
                end.clear();
            }
            items.iter().fold(start, |text, (form, filler)| text + form + filler)
        })
    };
    let form = prop_oneof![4 => word, 1 => string].prop_recursive(5, 48, 4, move |form| {
        prop_oneof![
            3 => run(form.clone()).prop_map(|items| format!("({items})")),
            2 => run(form.clone()).prop_map(|items| format!("[{items}]")),
            1 => (form.clone(), filler(), form.clone()).prop_map(|(key, gap, value)| format!("{{{key}{gap}{value}}}")),
            1 => (one_of(&["'", "`", "~", "~@"]), edge(), form).prop_map(|(mark, gap, form)| mark + &gap + &form),
        ]
    });
    (one_of(&["", "", "#!jounce \n"]), run(form.boxed())).prop_map(|(first, rest)| first + &rest)
}

/// Tokens with nothing to keep them apart, most runs of which are not valid.
fn any_text() -> impl Strategy<Value = String> {
    let pieces = &[
        "(", ")", "[]", "'", "~", "@", "#_", "#!", "\"", ";", ":", ",", ".", "-", "1", "a", " ", "\n",
        "\u{feff}",
    ];
    vec(one_of(pieces), 0..10).prop_map(|pieces| pieces.concat())
}

fn forms(text: &str) -> Vec<String> {
    let (forms, errors) = read(&source(text), NESTING);
    assert_eq!(errors, [], "{text}");
    forms.iter().map(Form::to_string).collect()
}

/// Every token as it is written, comments and dropped forms among them.
fn spellings(text: &str) -> Vec<String> {
    let text = source(text).text;
    tokens(&text).map(|token| text[token.range()].trim_end().to_owned()).collect()
}

fn check(text: &str) {
    let once = formatted(text);
    assert_eq!(forms(&once), forms(text));
    assert_eq!(spellings(&once), spellings(text));
    assert_eq!(formatted(&once), once);
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn formatting_keeps_forms_and_comments_and_a_second_time_changes_nothing(text in valid_text()) {
        check(&text);
    }

    #[test]
    fn any_text_is_formatted_soundly_or_gets_the_errors_of_the_reader(text in any_text()) {
        match format(&source(&text), NESTING) {
            Ok(_) => check(&text),
            Err(errors) => assert_eq!(errors, read(&source(&text), NESTING).1),
        }
    }
}
