//! `doc`, `examples` and `--help`.

use std::fs;

use crate::jounce;

#[test]
fn doc_gives_signature_kind_units_options_and_example() {
    let entry = jounce(&["doc", "force"]).output();
    assert!(entry.starts_with("(force b? v :dir :at)\n  action: "), "{entry}");
    for phrase in ["a force (N), in the world's frame", "\n  :dir ", "\n  Example:\n    (bind"] {
        assert!(entry.contains(phrase), "{entry}");
    }
    assert!(jounce(&["doc", "speed"]).output().contains("gives  a speed (m/s)"));
    assert!(jounce(&["doc", "->"]).output().starts_with("(-> "));
    assert!(jounce(&["doc", "-"]).output().starts_with("(- "));
}

#[test]
fn doc_suggests_near_names() {
    jounce(&["doc", "hieght"]).ends(1, &["there is no word `hieght`", "did you mean `height`?"]);
    jounce(&["doc", ":gravity"]).ends(1, &["`scene`"]);
    jounce(&["doc", "qqqqqq"]).ends(1, &["`jounce doc` lists every word"]);
}

#[test]
fn doc_alone_lists_the_words_by_chapter() {
    let index = jounce(&["doc"]).output();
    assert!(index.starts_with("Core\n  def ") && index.contains("\nTime\n  wait "), "{index}");
    assert!(!index.contains("param*"));
}

#[test]
fn every_example_is_listed_and_printed() {
    let list = jounce(&["examples"]).output();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap() {
        let path = entry.unwrap().path();
        let Some(name) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".jnc") else { continue };
        let text = fs::read_to_string(&path).unwrap();
        let summary = text.lines().next().unwrap().trim_start_matches([';', ' ']);
        assert!(list.lines().any(|line| line.starts_with(name) && line.ends_with(summary)), "{list}");
        assert!(summary.ends_with('.'), "{summary}");
        assert_eq!(jounce(&["examples", name]).output(), text);
    }
    jounce(&["examples", "rockit"]).ends(2, &["there is no example `rockit`", "`rocket`?"]);
}

#[test]
fn the_manual_names_every_command_and_flag() {
    let manual = include_str!("../../docs/command-line.md");
    let help = jounce(&["--help"]).output();
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|command| *command != "help") {
        assert!(manual.contains(&format!("`jounce {command}")), "{command}");
        let help = jounce(&[command, "--help"]).output();
        for flag in help.split_whitespace().filter(|word| word.starts_with("--")) {
            assert!(manual.contains(&format!("`{flag}")), "{flag}");
        }
    }
    assert_eq!(jounce(&["--version"]).output(), concat!("jounce ", env!("CARGO_PKG_VERSION"), "\n"));
}
