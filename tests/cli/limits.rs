//! Passing a limit is a located error that names the flag which raises it.

use crate::script;

#[test]
fn what_would_never_end_is_stopped_at_its_place() {
    script("\n(loop [] (recur))", &["--max-instructions", "1e6"])
        .ends(1, &["[a.jnc:2:1]", "1,000,000 instructions"]);
    script("(defn f [] (inc (f))) (f)", &[]).ends(1, &["[a.jnc:1:17]", "100,000 calls", "--max-call-depth"]);
    script("(range 1e12)", &[]).ends(1, &["[a.jnc:1:1]", "1 GiB", "--max-memory"]);
    let run = script(&"(".repeat(100_000), &[]).ends(1, &["[a.jnc:1:501]", "--max-nesting", "│ …((("]);
    assert!(run.stderr.len() < 1000);
}

#[test]
fn each_flag_moves_its_limit() {
    let cases = [
        ("--max-instructions", "(dotimes [i 10000] i)", "5000", "1e7"),
        ("--max-memory", "(range 200000)", "2MiB", "2GiB"),
        ("--max-call-depth", "(defn f [n] (if (= n 0) 0 (inc (f (dec n))))) (f 50)", "20", "100"),
        ("--max-nesting", "[[[[[[1]]]]]]", "5", "20"),
        ("--max-file-size", "(+ 1 2 3 4 5)", "8", "1kB"),
        ("--max-tasks", "(par-each [i (range 50)] (wait 1ms))", "20", "100"),
        ("--max-bodies", "(dotimes [i 3] (body (ball 1)))", "2", "3"),
    ];
    for (flag, text, low, high) in cases {
        script(text, &["--for", "0", flag, low]).ends(1, &["[a.jnc:1:", &format!("`{flag}`")]);
        script(text, &["--for", "0", flag, high]).output();
    }
}

/// Memory that a limit forgets to count would end the process with a signal, and with no message.
#[cfg(target_os = "linux")]
#[test]
fn a_limit_is_met_before_the_system_refuses_memory() {
    use crate::{Command, Folder, Run};

    let cases = [
        (r#"(loop [s "ab"] (recur (str s s)))"#, "--max-memory"),
        ("(loop [v [1 2]] (recur (concat v v)))", "--max-memory"),
        ("(loop [m {} i 0] (recur (assoc m i i) (inc i)))", "--max-memory"),
        ("(loop [f inc] (recur (fn [] f)))", "--max-memory"),
        ("(defn f [] (wait) (par (f) (f))) (f)", "--max-memory"),
        ("(defmacro m [x] `(m [~x ~x])) (m 1)", "--max-memory"),
        ("(println (reduce (fn [v _] [v v]) 1 (range 100)))", "--max-memory"),
        (r#"(cloth "c" :at [0 0 0] :size [1 1] :cells [100000 100000])"#, "--max-bodies"),
    ];
    let line = r#"ulimit -c 0; ulimit -d 524288; exec "$0" a.jnc --for 1e9 --max-memory 4MiB"#;
    for (text, flag) in cases {
        let folder = Folder::with(&[("a.jnc", text)]);
        let mut shell = Command::new("sh");
        shell.args(["-c", line, env!("CARGO_BIN_EXE_jounce")]).current_dir(folder.path(""));
        Run::of(shell, "").ends(1, &["[a.jnc:1:", &format!("`{flag}`")]);
    }
}

#[cfg(unix)]
#[test]
fn an_endless_file_is_read_only_as_far_as_the_limit() {
    crate::jounce(&["run", "/dev/zero", "--max-file-size", "1MiB"]).ends(1, &["1 MiB in a file"]);
    script("(use \"/dev/zero\")", &["--max-file-size", "1MiB"]).ends(1, &["1 MiB in a file", "[a.jnc:1:"]);
}

#[test]
fn a_loop_that_forgets_where_to_put_its_bodies_is_stopped_before_the_physics_meets_them() {
    script("(dotimes [i 20000] (body (ball 0.1)))", &[])
        .ends(1, &["[a.jnc:1:20]", "over 2,000 bodies", "`:at`"]);
}
