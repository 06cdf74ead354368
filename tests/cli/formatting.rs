//! `fmt`.

use std::fs;

use crate::Folder;

const UNTIDY: &str = "( bind \"Å🚀\"\n(println \"a\nb\" ) )";
const TIDY: &str = "(bind \"Å🚀\"\n  (println \"a\nb\"))\n";

#[test]
fn files_and_folders_are_rewritten() {
    let names = ["script", "in/b.jnc", "in/deep/c.jnc", "in/.hidden.jnc", "in/notes.txt"];
    let folder = Folder::with(&names.map(|name| (name, UNTIDY)));
    assert_eq!(folder.run(&["fmt", "script", "in"]).output(), "");
    assert_eq!(names.map(|name| folder.read(name)), [TIDY, TIDY, TIDY, UNTIDY, UNTIDY]);
    assert_eq!(folder.names(), ["in", "script"]);
}

#[test]
fn standard_input_goes_to_standard_output() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.feed(&["fmt", "-"], UNTIDY).output(), TIDY);
    assert_eq!(folder.feed(&["fmt", "-"], TIDY).output(), TIDY);
    assert_eq!(folder.feed(&["fmt", "-"], "(a").ends(1, &["<stdin>:1:1", "never closed"]).stdout, "");
    assert_eq!(folder.feed(&["fmt", "--check", "-"], UNTIDY).ends(1, &[]).stdout, "<stdin>\n");
}

#[test]
fn check_names_what_would_change_and_changes_nothing() {
    let folder = Folder::with(&[("a.jnc", UNTIDY), ("b.jnc", TIDY), ("c.jnc", UNTIDY)]);
    assert_eq!(folder.run(&["fmt", "--check", "."]).ends(1, &[]).stdout, "a.jnc\nc.jnc\n");
    assert_eq!(folder.read("a.jnc"), UNTIDY);
    assert_eq!(folder.run(&["fmt", "--check", "b.jnc"]).output(), "");
}

#[test]
fn a_file_that_cannot_be_read_is_left_and_the_others_are_done() {
    let folder = Folder::with(&[("a.jnc", "( wait\n  [1 )"), ("c.jnc", UNTIDY)]);
    fs::write(folder.path("b.jnc"), b"( caf\xe9 )").unwrap();
    folder.run(&["fmt", "."]).ends(1, &["a.jnc:2:3", "never closed", "b.jnc:1:6", "not in UTF-8"]);
    assert_eq!([folder.read("a.jnc"), folder.read("c.jnc")], ["( wait\n  [1 )", TIDY]);
    assert_eq!(fs::read(folder.path("b.jnc")).unwrap(), b"( caf\xe9 )");
}

#[test]
fn a_wrong_path_changes_nothing() {
    let folder = Folder::with(&[("a.jnc", UNTIDY), ("empty/notes.txt", "")]);
    folder.run(&["fmt", "a.jnc", "b.jnc"]).ends(2, &["cannot read `b.jnc`"]);
    folder.run(&["fmt", "a.jnc", "rocket"]).ends(2, &["cannot format `rocket`: it is not a file"]);
    folder.run(&["fmt", "empty"]).ends(2, &["no scripts"]);
    assert_eq!(folder.read("a.jnc"), UNTIDY);
}

#[test]
fn the_limits_on_reading_hold_and_can_be_raised() {
    let (folder, deep) = (Folder::with(&[]), format!("{}{}\n", "[".repeat(501), "]".repeat(501)));
    folder.feed(&["fmt", "-"], &*deep).ends(1, &["`--max-nesting`"]);
    assert_eq!(folder.feed(&["fmt", "-", "--max-nesting", "501"], &*deep).output(), deep);
    folder.feed(&["fmt", "-", "--max-file-size", "9"], TIDY).ends(1, &["`--max-file-size`"]);
}

#[test]
fn a_file_becomes_utf8_and_keeps_its_line_ending() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let folder = Folder::with(&[("mixed.jnc", &UNTIDY.replacen('\n', "\r\n", 1))]);
    let mut expected = vec![(folder.path("mixed.jnc"), TIDY.replace('\n', "\r\n").into_bytes())];
    for encode in encodings {
        for ending in ["\n", "\r\n", "\r"] {
            let path = folder.path(&format!("{}.jnc", expected.len()));
            fs::write(&path, encode(&UNTIDY.replace('\n', ending))).unwrap();
            expected.push((path, TIDY.replace('\n', ending).into_bytes()));
        }
        let tidy = folder.path(&format!("{}.jnc", expected.len()));
        fs::write(&tidy, encode(TIDY)).unwrap();
        expected.push((tidy, encode(TIDY)));
    }
    folder.run(&["fmt", "."]).output();
    for (path, bytes) in expected {
        assert_eq!(fs::read(&path).unwrap(), bytes, "{path:?}");
    }
    folder.run(&["fmt", "--check", "."]).output();
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept_and_a_formatted_file_is_not_touched() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    let folder = Folder::with(&[("real.jnc", UNTIDY)]);
    let real = || fs::metadata(folder.path("real.jnc")).unwrap();
    fs::set_permissions(folder.path("real.jnc"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real.jnc", folder.path("link.jnc")).unwrap();
    folder.run(&["fmt", "link.jnc"]).output();
    assert!(folder.path("link.jnc").is_symlink());
    assert_eq!((folder.read("real.jnc"), real().mode() & 0o777), (TIDY.into(), 0o750));

    let before = real();
    folder.run(&["fmt", "real.jnc"]).output();
    assert_eq!((real().ino(), real().modified().unwrap()), (before.ino(), before.modified().unwrap()));
}

/// The formatter knows these words by a list of its own, to which a new one must be added.
#[test]
fn every_word_with_a_heading_and_a_body_sets_the_body_in_by_two() {
    let mut script = String::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference")).unwrap() {
        let page = fs::read_to_string(entry.unwrap().path()).unwrap();
        let usages = page.lines().filter_map(|line| line.strip_prefix("`(")?.split_once(" forms…)`"));
        for (word, _) in usages.filter_map(|(heading, _)| heading.split_once(' ')) {
            script += &format!("({word} heading\n  body)\n");
        }
    }
    assert!(script.contains("(during "));
    assert_eq!(Folder::with(&[]).feed(&["fmt", "-"], &*script).output(), script);
}

#[cfg(unix)]
#[test]
fn prose_is_refused_and_a_dangling_link_stops_no_other_file() {
    let folder = Folder::with(&[("notes.md", "two  words\n"), ("b.jnc", "(a  b)\n")]);
    folder.run(&["fmt", "notes.md"]).ends(2, &["not a script's"]);
    std::os::unix::fs::symlink("nowhere", folder.path("a.jnc")).unwrap();
    folder.run(&["fmt", "."]).ends(1, &["cannot read `a.jnc`"]);
    assert_eq!([folder.read("notes.md"), folder.read("b.jnc")], ["two  words\n", "(a b)\n"]);
}
