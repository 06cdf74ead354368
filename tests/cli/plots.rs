//! `--plot`, `--css` and `--gltf`. Browsers and the glTF validator judge the last two in `tests/browser`.

use std::fs;

use crate::{Folder, PUCK, script};

/// The SVG of a second's run, and what was said on standard error.
fn svg(text: &str, flags: &[&str]) -> (String, String) {
    let folder = Folder::with(&[("a.jnc", text)]);
    let run = folder.run(&[&["a.jnc", "--for", "1s", "--plot", "a.svg"], flags].concat()).ends(0, &[]);
    (folder.read("a.svg"), run.stderr)
}

fn texts(svg: &str) -> Vec<&str> {
    svg.lines().filter(|line| !line.starts_with('<')).collect()
}

/// The points of each curve.
fn curves(svg: &str) -> Vec<Vec<(f64, f64)>> {
    let point = |text: &str| text.split_once(',').map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()));
    let lists = svg.lines().filter_map(|line| line.split_once(r#"stroke-width="18" points=""#));
    lists.map(|(_, list)| list.split(' ').filter_map(point).collect()).collect()
}

#[test]
fn each_unit_has_a_panel_and_they_share_the_time() {
    let records =
        r#"(record "p" (position "Puck")) (record "v" (speed "Puck")) (record "h" (height "Puck"))"#;
    let (svg, _) = svg(&format!("{PUCK} {records}"), &[]);
    let words: Vec<_> = texts(&svg).into_iter().filter(|text| text.parse::<f64>().is_err()).collect();
    assert_eq!(words, ["p.x", "p.y", "p.z", "h", "m", "v", "m/s", "t (s)"]);
}

#[test]
fn a_plot_against_a_column_has_its_shape() {
    let (svg, _) = svg(r#"(record "a" (sin (time))) (record "b" (pow (sin (time)) 2))"#, &["--x", "a"]);
    let [points] = &curves(&svg)[..] else { panic!("{svg}") };
    let (first, last) = (points[0], points[points.len() - 1]);
    for (x, y) in points {
        let (a, b) = ((x - first.0) / (last.0 - first.0), (y - first.1) / (last.1 - first.1));
        assert!((b - a * a).abs() < 0.001, "{a} {b}");
    }
}

#[test]
fn gaps_break_a_line_and_extreme_numbers_stay_on_the_page() {
    let (gapped, _) = svg(r#"(record "a" (if (< 0.3s (time) 0.6s) inf 1))"#, &[]);
    assert_eq!(curves(&gapped).len(), 2);
    let (huge, _) = svg(r#"(record "a" (if (< (time) 0.5s) -1.7e308 1.7e308))"#, &[]);
    assert!(texts(&huge).contains(&"1.0e308"), "{huge}");
    assert!(curves(&huge)[0].iter().all(|(_, y)| (0.0..5000.0).contains(y)));
}

#[test]
fn a_name_stays_text() {
    let text = r#"(record "</script><b>" 0) (record "=1+1" -1)"#;
    let (svg, _) = svg(text, &[]);
    assert_eq!(texts(&svg)[..2], ["&lt;/script&gt;&lt;b&gt;", "=1+1"]);
    assert!(script(text, &["--csv", "-"]).output().starts_with("t,</script><b>,'=1+1\n0,0,-1\n"));
    assert!(!script("(record \"\u{1b}[2J\" 1)", &["--plot", "-"]).output().contains('\u{1b}'));
}

#[test]
fn what_cannot_be_shown_is_named() {
    let text = r#"(record "word" "hi") (doseq [i (range 12)] (record (str "c" i) 1)) (record "moves" (* 1 (sin (time))))"#;
    let (svg, notes) = svg(text, &[]);
    assert!(notes.contains("`word`: no numbers") && notes.contains("`c11`: no room"), "{notes}");
    assert!(texts(&svg).contains(&"moves"));
}

#[test]
fn a_png_has_its_curve_on_white() {
    let folder = Folder::with(&[("a.jnc", r#"(record "a" (time))"#)]);
    folder.run(&["a.jnc", "--for", "0.1s", "--plot", "a.PNG"]).output();
    let file = std::io::Cursor::new(fs::read(folder.path("a.PNG")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    assert_eq!(pixels[..3], [255; 3]);
    assert!(pixels.chunks(3).filter(|pixel| pixel[2] / 2 > pixel[0]).count() > reader.info().width as usize);
}

#[test]
fn a_rising_line_crosses_the_terminal_from_corner_to_corner() {
    let text = script(r#"(record "a" (time))"#, &["--for", "1s", "--plot", "-"]).output();
    let column = |line: &str| line.chars().position(|character| ('⠁'..='⣿').contains(&character));
    let starts: Vec<_> = text.lines().filter_map(column).collect();
    assert!(starts.is_sorted_by(|a, b| a > b) && starts[0] > 70 && starts[starts.len() - 1] < 8, "{text}");
    assert!(text.lines().all(|line| line.chars().count() <= 80) && !text.contains('\u{1b}'));
}

#[test]
fn a_ramp_is_a_straight_easing_without_its_tail() {
    let text = r#"(record "a.b" (- 5 (min (time) 0.5s))) (record "back" (sin (* pi (time))))"#;
    let run = script(text, &["--for", "1s", "--css", "-"]).ends(0, &["`back`: it ends where it began"]);
    assert_eq!(run.stdout, ":root {\n  --a\\.b-easing: linear(0, 1);\n  --a\\.b-duration: 500ms;\n}\n");
}

#[test]
fn an_easing_that_ends_near_its_start_is_written_with_a_note() {
    let text = r#"(record "hop" (sin (* 3 (time)))) (record "swing" (- 1 (cos (* 4.7 (time)))))"#;
    let run = script(text, &["--for", "1s", "--css", "-"]).ends(0, &["0 to 1 for `hop`: it ends near where"]);
    assert!(run.stdout.contains("--hop-easing") && run.stdout.contains("--swing-easing"));
    assert!(!run.stderr.contains("swing"), "an overshoot of 100 % is a fair easing");
}

#[test]
fn an_output_that_cannot_be_made_leaves_the_old_file_and_spares_the_others() {
    let cases = [
        ("", &["--plot", "a.svg"][..], "there is nothing to plot"),
        (r#"(record "a" "text")"#, &["--plot", "a.svg"], "no numbers to plot in `a`"),
        (r#"(record "speed" 1)"#, &["--plot", "a.svg", "--x", "sped"], "did you mean `speed`?"),
        (r#"(record "a" 1)"#, &["--css", "a.svg"], "ends where it began"),
    ];
    for (text, flags, message) in cases {
        let folder = Folder::with(&[("a.jnc", text), ("a.svg", "old")]);
        folder.run(&[&["a.jnc", "--csv", "a.csv"], flags].concat()).ends(1, &[message]);
        assert_eq!((folder.read("a.svg"), folder.names().len()), ("old".into(), 3));
    }
}

#[test]
fn a_path_that_does_not_suit_is_refused_before_the_run() {
    let cases = [
        (&["--plot", "a.jpg"][..], "`.svg` or `.png`"),
        (&["--gltf", "a.gltf"], "name a `.glb` file"),
        (&["--csv", "a.csv", "--x", "t"], "--plot"),
        (&["--plot", "-", "--csv", "-"], "two outputs go to `-`"),
        (&["--css", "-", "--gltf", "-"], "two outputs go to `-`"),
        (&["--css", "a.glb", "--gltf", "./a.glb"], "two outputs go to `./a.glb`"),
    ];
    for (flags, message) in cases {
        assert_eq!(script("(println 1)", flags).ends(2, &[message]).stdout, "");
    }
    let folder = Folder::with(&[("a.svg", PUCK)]);
    for flag in ["--plot", "--css", "--gltf"] {
        folder.run(&["run", "a.svg", flag, "a.svg"]).ends(2, &["the run reads it"]);
    }
}

/// The rows are read from a pipe, so the run is still alive whenever its peak is read.
#[cfg(target_os = "linux")]
#[test]
fn a_long_table_takes_no_more_memory_than_a_short_one() {
    use std::io::{BufRead, BufReader};

    let folder = Folder::with(&[("a.jnc", r#"(record "a" [(time) 1 2 3 4 5 6 7])"#)]);
    let mut command = folder.command(&["a.jnc", "--for", "1e9", "--csv", "-", "--json", "a.json"]);
    let mut child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut rows = BufReader::new(child.stdout.take().unwrap()).lines();
    let [early, late] = [15_000, 45_000].map(|count| {
        rows.nth(count)?.ok()?;
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
        status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<u64>().ok()
    });
    child.kill().and_then(|()| child.wait()).unwrap();
    let (early, late) = (early.unwrap(), late.unwrap());
    println!("peak: {early} KiB, then {late} KiB");
    // The numbers alone of the rows in between take 3,164 KiB.
    assert!(late - early < 500);
}
