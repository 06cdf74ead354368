//! `--set`, and the values of other flags.

use crate::{Folder, jounce, script};

fn set(default: &str, value: &str) -> crate::Run {
    script(&format!("(param size {default}) (println (pr-str size))"), &["--set", &format!("size={value}")])
}

#[test]
fn a_parameter_takes_any_literal() {
    let cases = [
        ("1m", "25cm", "0.25"),
        ("1m", "-3", "-3"),
        ("1m", "2 km", "2000"),
        ("1", "2min", "120"),
        ("[0 1m 0]", "[1cm 2 3km]", "[0.01 2 3000]"),
        ("true", "false", "false"),
        ("\"a\"", "two words", "\"two words\""),
        ("\"a\"", "\"3rd\"", "\"3rd\""),
        (":slow", ":fast", ":fast"),
        ("{}", "{:a 1}", "{:a 1}"),
        ("(/ 5m/s 1m)", "2rad/s", "2"),
    ];
    for (default, value, printed) in cases {
        assert_eq!(set(default, value).output(), format!("{printed}\n"));
    }
}

#[test]
fn a_value_of_the_wrong_dimension_or_type_is_refused() {
    set("1m", "2s").ends(2, &["`size` is a length, but `2s` is a time", "give it in `m`"]);
    set("[0 1m 0]", "[1m 2kg 0]").ends(2, &["is a mass"]);
    set("2hz", "30rpm").ends(2, &["`size` is a frequency, but `30rpm` is an angular speed"]);
    set("1m", "big").ends(1, &["`size` is a number, but has been set to a string"]);
    set("1 :range [0 2]", "3").ends(1, &["`size` is 3, which is outside its range"]);
    set("1", "1,5").ends(2, &["this takes one value"]);
    set("1", "(+ 1 2)").ends(2, &["a value is a number, a vector"]);
    set("1", "[1 2").ends(2, &["never closed"]);
}

#[test]
fn an_unknown_name_is_refused_before_anything_runs() {
    let text = "(param thrust 1) (def limit 2) (println 1) (test \"a\" (expect true))";
    let folder = Folder::with(&[("a.jnc", text)]);
    for command in [["run", "a.jnc"], ["test", "a.jnc"], ["check", "a.jnc"], ["eval", text]] {
        let run = folder.run(&[&command[..], &["--set", "trust=2"]].concat());
        assert_eq!(
            run.ends(2, &["there is no parameter `trust` to set", "did you mean `thrust`?"]).stdout,
            ""
        );
    }
    script(text, &["--set", "limit=2"]).ends(2, &["define it with `(param limit …)`"]);
    script(text, &["--set", "z=2"]).ends(2, &["the parameters are `thrust`"]);
    script("", &["--set", "z=2"]).ends(2, &["declare it with `(param z default)`"]);
}

#[test]
fn a_flag_says_what_it_takes() {
    let cases = [
        ("--for=3m", "this takes a time, but that is a length"),
        ("--for=soon", "this takes a time, such as `10s`"),
        ("--for=-1s", "a time cannot be negative"),
        ("--every=0", "this must be more than zero"),
        ("--rate=0", "a whole number from 1 to 100000"),
        ("--rate=1.5", "a whole number from 1 to 100000"),
        ("--rate=1s", "this takes a frequency, but that is a time"),
        ("--seed=-1", "a whole number from 0 to 9007199254740992"),
        ("--set=thrust", "this takes NAME=VALUE"),
        ("--max-memory=lots", "this takes a size, such as `2GiB`"),
        ("--max-tasks=0", "a whole number, 1 or more"),
        ("--max-nesting=1e6", "a whole number from 1 to 50000"),
        ("--every=1s", "--csv <FILE>|--json <FILE>"),
        ("--record=1", "--csv <FILE>|--json <FILE>"),
        ("--hsah", "a similar argument exists: '--hash'"),
    ];
    for (flag, message) in cases {
        assert_eq!(jounce(&["run", "gravity", flag]).ends(2, &[message]).stdout, "");
    }
    for command in ["run", "eval", "check"] {
        jounce(&[command]).ends(2, &["required arguments were not provided"]);
    }
}
