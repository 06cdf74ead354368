use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{NESTING, format, formatted, source};
use crate::lang::form::Form;
use crate::lang::read::{read, tokens};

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
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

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
