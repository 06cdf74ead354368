//! How errors and warnings look.

use crate::script;

#[test]
fn an_error_shows_its_source_its_calls_its_time_and_its_target() {
    let text = "(defn fail [] (throw {:message \"boom\" :hint \"duck\"}))\n(bind (body \"B\" (ball 1)) (wait 1s) (fail) 1)";
    let report = "  × boom
   ╭─[a.jnc:1:15]
 1 │ (defn fail [] (throw {:message \"boom\" :hint \"duck\"}))
   ·               ──────────────────────────────────────
   ╰────
  in `fail`, called at a.jnc:2:37
  at 1 s, with the target \"B\"
  help: duck
";
    assert_eq!(script(text, &[]).ends(1, &[]).stderr, report);
}

#[test]
fn a_related_place_keeps_its_line_number() {
    let text = "(seq (wait 1ms))\n\n\n(seq (wait 2ms))";
    script(text, &[])
        .ends(0, &["⚠", " 1 │ (seq (wait 1ms))", "starts at the same time", " 4 │ (seq (wait 2ms))"]);
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let run = script("(throw \"\x1b[2J\u{202e}\x07\")", &[]).ends(1, &["␛[2J�␇"]);
    assert!(!run.stderr.contains(['\x1b', '\u{202e}', '\x07']));
}

#[test]
fn a_long_line_or_message_is_cut() {
    let text = format!("[{}(throw (apply str (range 9999))) 1]", "\"é\" ".repeat(20_000));
    let run = script(&text, &[]).ends(1, &["[a.jnc:1:80002]", "│ …", "(throw (apply"]);
    assert!(run.stderr.len() < 3000);
}

#[test]
fn a_place_at_the_very_end_of_a_file_is_shown() {
    for text in ["'", "(+ 1\n", "\"a\n\n", "#_"] {
        script(text, &[]).ends(1, &["╭─[a.jnc:1:", " 1 │ "]);
    }
}
