use super::{NESTING, format, formatted, source};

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
