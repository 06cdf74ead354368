//! Slips that make thousands of shapes overlap, under a cap on memory and on time.

use std::process::{Command, Output};

/// Runs the command with 1 GiB of address space and a minute of the processor.
fn capped(args: &[&str]) -> Output {
    let script = r#"ulimit -v 1048576; ulimit -t 60; exec "$0" "$@""#;
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_jounce")]).args(args).output().unwrap()
}

#[test]
fn each_slip_is_an_error_at_its_form_that_names_it() {
    for (name, place, slip) in [
        ("shapes-without-places", ":3:1", "give each shape its own `:at`"),
        ("wrong-offset", ":2:20", "shapes 1.000 m wide are 0.0"),
        ("huge-zones", ":3:", "check the units of their sizes"),
        ("cloths-without-places", ":2:", "give each its own place"),
        ("wrong-unit", ":3:49", "shapes 10.000 m wide are 0."),
    ] {
        let output = capped(&["run", &format!("tests/cli/files/overlap/{name}.jnc")]);
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{said}");
        assert!(said.contains(&format!("{name}.jnc{place}")) && said.contains(slip), "{said}");
    }
}

#[test]
fn a_real_pile_of_twenty_thousand_bodies_runs() {
    let pile = "(ground)
        (doseq [i (range 40) j (range 10) k (range 50)] (body (ball 0.5) :at [i (+ j 0.5) k]))
        (wait 20ms)
        (count (bodies))";
    let output = capped(&["eval", pile]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(String::from_utf8_lossy(&output.stdout).starts_with("2000"));
}
