use super::read_text;

/// Each error as `line:column «text» message | hint`, then any related places.
fn errors(text: &str) -> Vec<String> {
    let (source, _, errors) = read_text(text);
    let place = |span: crate::lang::source::Span| {
        let (line, column) = source.line_and_column(span.start as usize);
        format!("{line}:{column} «{}»", &source.text[span.range()])
    };
    let show = |error: &crate::lang::diagnostic::Diagnostic| {
        let related: String =
            error.related.iter().map(|(span, label)| format!(" | {} {label}", place(*span))).collect();
        format!("{} {} | {}{related}", place(error.span), error.message, error.hint.as_deref().unwrap())
    };
    errors.iter().map(show).collect()
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(errors(text), [expected]);
}

const UNCLOSED: &str = "«(» this `(` is never closed | add `)` where the form ends";
const OUTSIDE: &str = "by its indent, this is outside it";

#[test]
fn an_unclosed_bracket_is_found_by_indentation() {
    check("(a (b)", &format!("1:1 {UNCLOSED}"));
    check("(a\n  (b)\n(c)\n(d)", &format!("1:1 {UNCLOSED} | 3:1 «(» {OUTSIDE}"));
    check(
        "(bind r\n  (until t\n    (force f)\n  (println 1))\n(c)",
        &format!("2:3 {UNCLOSED} | 4:3 «(» {OUTSIDE}"),
    );
    check("(until (> (height) 10\n  (force f))", &format!("1:8 {UNCLOSED} | 2:3 «(» {OUTSIDE}"));
    check("(a\n\t(b\n\t\tc\n\td)", &format!("2:2 {UNCLOSED} | 4:2 «d» {OUTSIDE}"));
}

#[test]
fn odd_layout_is_not_blamed_for_a_fault_elsewhere() {
    check("(a (b\n c))\n(d\n(e (f\n g))", &format!("3:1 {UNCLOSED} | 4:1 «(» {OUTSIDE}"));
    check("(a :b (\n  c\n  )\n  (d\n  e)", &format!("4:3 {UNCLOSED} | 5:3 «e» {OUTSIDE}"));
    check("(a [b\n c]\n  (d\n  e)", &format!("3:3 {UNCLOSED} | 4:3 «e» {OUTSIDE}"));
}

#[test]
fn a_bracket_left_open_inside_another_shape() {
    check(
        "(force [1 0 0)",
        "1:8 «[» this `[` is never closed | add `]` where the form ends | 1:14 «)» still open at this `)`",
    );
    check("(let [a (f 1] a)", &format!("1:9 {UNCLOSED} | 1:13 «]» still open at this `]`"));
}

#[test]
fn stray_and_wrong_closers() {
    check("(a))", "1:4 «)» this `)` closes nothing | remove it, or add the missing `(`");
    check("(a 1 0])", "1:7 «]» this `]` closes nothing | remove it, or add the missing `[`");
    check("(f [1 0))", "1:8 «)» `)` cannot close `[` | write `]` | 1:4 «[» opened here");
    check(
        "(a (b))\n  (c))",
        "2:6 «)» this `)` closes nothing | remove it, or add the missing `(` \
         | 1:7 «)» the form ends here, though the next line is indented",
    );
}

#[test]
fn an_unclosed_string_is_blamed_rather_than_the_last_one() {
    let unclosed = "this string is never closed | add `\"` where it ends";
    check("(println \"hi)", &format!("1:10 «\"hi» {unclosed}"));
    check("(body \"Rocket (ball 1))\n(bind \"Rocket\" (f))", &format!("1:7 «\"Rocket » {unclosed}"));
    check("(f \"two\nlines\" \"x)", &format!("2:8 «\"x» {unclosed}"));
}

#[test]
fn curly_quotes() {
    let curly = "curly quotes cannot stand for straight ones";
    check("(body “Big box”)", &format!("1:7 «“Big box”» {curly} | write `\"Big box\"`"));
    check("(body „A“)", &format!("1:7 «„A“» {curly} | write `\"A\"`"));
    check("(body “A\")", &format!("1:7 «“A\"» {curly} | write `\"A\"`"));
    check("(body \"A” 1)", &format!("1:7 «\"A”» {curly} | write `\"A\"`"));
    check("(f ‘a)", &format!("1:4 «‘» {curly} | write `\"` around a string, or `'` to quote a form"));
    assert!(errors("\"“a”\" ; it’s").is_empty());
}

#[test]
fn decimal_commas() {
    let comma = "looks like a number with a decimal comma";
    check("(wait 0,5)", &format!("1:7 «0,5» `0,5` {comma} | write `0.5`, or `0 5` for two numbers"));
    check("[1,5 2 0]", &format!("1:2 «1,5» `1,5` {comma} | write `1.5`, or `1 5` for two numbers"));
    check("{:t 0,5s}", &format!("1:5 «0,5s» `0,5s` {comma} | write `0.5s`, or `0 5s` for two numbers"));
    check(
        "(f 1,000,000)",
        &format!(
            "1:4 «1,000,000» `1,000,000` {comma} | write `1_000_000`, or `1 000 000` for separate numbers"
        ),
    );
    check(
        "(f 1,500)",
        &format!(
            "1:4 «1,500» `1,500` {comma} | write `1.500` for a fraction, `1_500` for thousands, or `1 500` for two numbers"
        ),
    );
}

#[test]
fn unknown_units() {
    for (written, meant) in [
        ("sec", "s"),
        ("KG", "kg"),
        ("n", "N"),
        ("m/s²", "m/s2"),
        ("º", "deg"),
        ("turns", "turn"),
        ("rmp", "rpm"),
        ("m/sec", "m/s"),
        ("°/s", "deg/s"),
        ("degrees/second", "deg/s"),
        ("kg/m³", "kg/m3"),
    ] {
        check(
            &format!("2{written}"),
            &format!("1:1 «2{written}» unknown unit `{written}` | did you mean `2{meant}`?"),
        );
    }
}

#[test]
fn a_hint_for_a_unit_never_changes_the_quantity() {
    for (written, quotient) in [
        ("cm/s", "2cm 1s"),
        ("km/s", "2km 1s"),
        ("kN/m", "2kN 1m"),
        ("rev/s", "2turn 1s"),
        ("m2/s", "2m2 1s"),
    ] {
        check(
            &format!("2{written}"),
            &format!("1:1 «2{written}» unknown unit `{written}` | write `(/ {quotient})`"),
        );
    }
    for written in ["ft", "rps", "kNm", "Nms", "mN", "kHz", "mph", "cm2", "rad/s2"] {
        let listing = format!("1:1 «3{written}» unknown unit `{written}` | the units are s ms min hz ");
        assert!(errors(&format!("3{written}"))[0].starts_with(&listing), "{written}");
    }
}

#[test]
fn malformed_numbers() {
    let examples =
        "numbers look like `1`, `-2.5`, `.5`, `1e-3` or `1_000`, and a name cannot start with a digit";
    for text in ["1.2.3", "1__0", "1_", "1-2", "1'000"] {
        check(text, &format!("1:1 «{text}» `{text}` is not a number | {examples}"));
    }
    check("1/60", "1:1 «1/60» `1/60` is not a number | to divide, write `(/ 1 60)`");
    check(
        "1e308km",
        "1:1 «1e308km» `1e308km` is too large for a number | the largest is about 1.8e308; `inf` is infinity",
    );
    check("–5", "1:1 «–5» this is a typographic dash, not a minus sign | write `-5`");
}

#[test]
fn bad_escapes() {
    check(
        r#""C:\data""#,
        r#"1:4 «\d» unknown escape `\d` in a string | write `\\` for a backslash; the other escapes are `\"`, `\n`, `\t`, `\r` and `\u00e9`"#,
    );
    for text in [r#""\users""#, r#""\ud83d""#, r#""\u+123""#] {
        check(
            text,
            r"1:2 «\u» `\u` is not followed by a character's code | write four hex digits, as in `\u00e9`, or `\\` for a backslash",
        );
    }
}

#[test]
fn maps() {
    let pairs = "has no value in this map | a map holds keys and values in turn: `{:a 1 :b 2}`";
    check("{:a 1 :b}", &format!("1:7 «:b» `:b` {pairs}"));
    check("{:a :b 2}", &format!("1:2 «:a» `:a` {pairs}"));
    check(
        "{:a 1 :a 2}",
        "1:7 «:a» the key `:a` is in this map twice | remove one of them | 1:2 «:a» first here",
    );
    check(
        "{1 a 100cm b}",
        "1:6 «100cm» the key `100cm` is in this map twice | remove one of them | 1:2 «1» first here",
    );
    assert!(errors("{:a 1 \"a\" 1 (f) 1 (f) 1}").is_empty());
}

#[test]
fn marks_with_nothing_after_them() {
    check(
        "(a ')",
        "1:4 «'» there is no form for this quote mark to apply to | put a form after it, or remove it",
    );
    check("a #_", "1:3 «#_» there is no form for `#_` to drop | put a form after it, or remove it");
    check(
        "(f : a)",
        "1:4 «:» a keyword needs a name after its colon | leave no space after the colon: `:mass`",
    );
}

#[test]
fn habits_from_other_languages() {
    check("#\"a+\"", "1:1 «#» there are no regular expressions | `split` and `replace` take a plain string");
    check(
        "# a) b",
        "1:1 «#» a form cannot start with `#` | a comment starts with `;`, and `#_` drops the next form",
    );
    check(
        "\n#!/bin/sh",
        "2:1 «#» `#!` is skipped only at the very start of a file | a comment starts with `;`",
    );
    check("@n", "1:1 «@n» `@` means something only in `~@` | a `var` is read by its name alone");
    check("::a", "1:1 «::a» a keyword has one colon | remove the other");
}

#[test]
fn invisible_characters() {
    check(
        "1\u{200b}0",
        "1:1 «1\u{200b}0» there is an invisible character here (U+200B) | delete it, or type this part of the line again",
    );
}

#[test]
fn one_pass_reports_every_error_in_order() {
    let found = errors("(a 2sec\n(b “x”))) (c \"\\q\")\n{:a}\n(wait 0,5)\n[d");
    let places: Vec<_> = found.iter().map(|error| error.split(' ').next().unwrap()).collect();
    assert_eq!(places, ["1:4", "2:4", "2:9", "2:15", "3:2", "4:7", "5:1"]);
}

#[test]
fn the_count_of_errors_is_capped() {
    let found = errors(&")".repeat(100_000));
    assert_eq!(found.len(), 51);
    assert_eq!(
        found[50],
        "1:51 «)» 99950 more syntax errors from here on | fix those above first, and check that this is a Jounce file"
    );
}

#[test]
fn nesting_past_the_limit_is_one_error() {
    let limit = "forms nest deeper than the nesting limit of 500 \
                 | look for brackets left open, or raise the limit with `--max-nesting` or `Limits::nesting`";
    let cases = [
        ("(", "1:501 «(»"),
        ("[\n", "501:1 «[»"),
        ("'", "1:501 «'»"),
        ("#_", "1:1001 «#_»"),
        ("'(", "1:501 «'»"),
        ("'#_a ", "1:2497 «#_»"),
    ];
    for (piece, place) in cases {
        check(&piece.repeat(100_000), &format!("{place} {limit}"));
    }
}
