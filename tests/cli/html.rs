//! `--html`. What a page makes of its film is tested in `tests/browser/`.

use crate::{Folder, PUCK, jounce, script};

/// The text of the element that holds the film.
fn film(page: &str) -> &str {
    let (_, rest) = page.split_once(r#"<script id="film" type="application/octet-stream">"#).unwrap();
    rest.split_once("</script>").unwrap().0
}

#[test]
fn ten_seconds_of_a_hundred_tumbling_bodies_fit_in_two_megabytes() {
    let scene = r#"
        (scene :gravity [0 0 0] :for 10s)
        (for [wall [[6 0 0] [-6 0 0] [0 6 0] [0 -6 0] [0 0 6] [0 0 -6]]]
          (body (box [9 9 9]) :at wall :type :fixed :restitution 0.95 :friction 0))
        (defn any [size] [(random (- size) size) (random (- size) size) (random (- size) size)])
        (for [i (range 100)]
          (body (box [0.2 0.3 0.25]) :restitution 0.95 :friction 0 :velocity (any 4) :angular-velocity (any 10)
                :at (- (* 0.5 [(mod i 5) (mod (floor (/ i 5)) 5) (floor (/ i 25))]) [1 1 1])))
        (after 9.9s
          (println (count (filter (fn [b] (and (> (length (angular-velocity b)) 0.5) (< (length (position b)) 2.6))) (bodies)))))"#;
    let folder = Folder::with(&[("a.jnc", scene)]);
    let still_going = folder.run(&["run", "a.jnc", "--html", "a.html"]).output();
    assert_eq!(still_going, "100\n");
    let size = folder.read("a.html").len();
    assert!(size <= 2_000_000, "{size} bytes");
}

#[test]
fn what_does_not_change_takes_next_to_no_room() {
    let scene = "(for [i (range 200)] (body (ball 0.1) :at [i 0 0] :type :fixed))";
    let [short, long] = ["1s", "3s"].map(|length| {
        let page = script(scene, &["--html", "-", "--for", length]).output();
        film(&page).len()
    });
    assert!(long - short < 200, "{short} and {long} bytes");
}

#[test]
fn names_never_appear_as_markup() {
    let scene = r#"(body "</script><b>" (ball 1)) (record "</script><b>" 1)"#;
    let [page, plain] = [scene, PUCK].map(|scene| script(scene, &["--html", "-", "--for", "0.1"]).output());
    assert!(film(&page).bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)));
    assert_eq!(page.replace(film(&page), ""), plain.replace(film(&plain), ""));
}

#[test]
fn a_take_gives_the_page_of_its_run() {
    let folder = Folder::with(&[("a.jnc", PUCK)]);
    let run = folder.run(&["run", "a.jnc", "--for", "1", "--html", "a.html", "--save", "take.json"]);
    assert_eq!(run.ends(0, &[]).stderr, "note: the take holds `a.jnc`\n");
    folder.run(&["run", "take.json", "--html", "b.html"]).ends(0, &[]);
    assert_eq!(film(&folder.read("a.html")), film(&folder.read("b.html")));
}

#[test]
fn a_page_on_standard_output_has_it_to_itself() {
    let run =
        jounce(&["eval", r#"(println "hello") (wait 0.1) 42"#, "--html", "-"]).ends(0, &["hello", "42"]);
    assert!(run.stdout.trim_end().ends_with("</html>"));
}

#[test]
fn a_page_replaces_neither_an_input_nor_another_output() {
    let folder = Folder::with(&[("a.txt", PUCK)]);
    let run = |flags: &[&str]| folder.run(&[&["run", "a.txt"], flags].concat());
    run(&["--html", "./a.txt"]).ends(2, &["the run reads it"]);
    run(&["--html", "b.jnc"]).ends(2, &["is a script's name"]);
    run(&["--html", "b", "--csv", "b"]).ends(2, &["two outputs go to `b`"]);
    run(&["--html", "-", "--save", "-"]).ends(2, &["two outputs go to `-`"]);
    run(&["--html", "no/b.html"]).ends(2, &["its folder does not exist"]);
    assert_eq!((folder.names(), folder.read("a.txt")), (vec!["a.txt".into()], PUCK.into()));
}
