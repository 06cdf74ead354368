//! The manual says what the REPL does.

use crate::Transcript;

const MANUAL: &str = include_str!("../../docs/live.md");

#[test]
fn the_manuals_sessions_go_as_shown() {
    let sessions = MANUAL.split("```repl").skip(1).map(|rest| rest.split("```").next().unwrap());
    let sessions: Vec<&str> = sessions.collect();
    assert!(sessions.len() >= 4);
    for session in sessions {
        let (mut input, mut shown, mut is_open) = (String::new(), String::new(), false);
        for line in session.trim().lines() {
            let typed = line.strip_prefix("jounce").and_then(|rest| rest.split_once("> "));
            match typed.map(|(_, typed)| typed).or(is_open.then_some(line)) {
                Some(typed) => input += &format!("{typed}\n"),
                None => shown += &format!("{line}\n"),
            }
            is_open = input.matches('(').count() > input.matches(')').count();
        }
        let transcript = Transcript::of(input);
        assert_eq!((transcript.out, &*transcript.err), (shown, ""));
    }
}

#[test]
fn the_manual_lists_each_command_as_help_does() {
    let help = Transcript::of(":help").out;
    let commands = help.lines().filter(|line| line.starts_with(':'));
    let rows: Vec<String> = commands
        .map(|line| line.split_once("  ").unwrap())
        .map(|(usage, summary)| format!("| `{}` | {} |", usage.replace('|', "\\|"), summary.trim()))
        .collect();
    assert!(rows.len() >= 13 && MANUAL.contains(&rows.join("\n")), "{help}");
}
