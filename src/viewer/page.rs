//! The files under `page/`, made into one HTML text that needs no other.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};

use super::problems::ProblemView;

/// Each file's path within `page/`, and its text.
const FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/page.rs"));
/// The screens that get the compact layout.
const NARROW: &str = "(max-width: 720px)";

/// The page for a live scene, which connects to the server that sends it.
#[cfg(feature = "server")]
pub fn live_page() -> String {
    html("", NARROW)
}

/// The page for a live scene, which the page around it connects to. It shares the screen, so it is always compact.
#[cfg(feature = "viewer")]
pub fn framed_page() -> String {
    html(r#"<template id="framed"></template>"#, "all")
}

/// The page that draws a video's frames for the server that sends it. It shows nothing, so it has only the modules.
#[cfg(feature = "cli")]
pub fn video_page() -> String {
    format!(r#"<!doctype html><template id="video"></template>{}"#, modules(&files()))
}

/// The page with the chunks of a film inside it, and the problems that its run has met.
pub fn exported(film: &[u8], problems: &[ProblemView]) -> String {
    // Base64 has no character that means anything in HTML.
    let element = |id: &str, bytes: &[u8]| {
        format!(r#"<script id="{id}" type="application/octet-stream">{}</script>"#, STANDARD.encode(bytes))
    };
    html(&(element("film", film) + &element("film-problems", json!(problems).to_string().as_bytes())), NARROW)
}

fn html(data: &str, compact_media: &str) -> String {
    let files = files();
    let text = |path: &str| files.iter().find(|(own, _)| own == path).map_or("", |(_, text)| text);
    let (style, compact) = (text("style.css"), text("compact.css"));
    let styles = format!("<style>\n{style}</style>\n<style media=\"{compact_media}\">\n{compact}</style>");
    text("index.html")
        .replacen("<!--style-->", &styles, 1)
        .replacen("<!--modules-->", &modules(&files), 1)
        .replacen("<!--film-->", data, 1)
}

/// A path within `page/`, and its text.
type PageFile = (String, String);

fn files() -> Vec<PageFile> {
    #[cfg(debug_assertions)]
    if let Some(folder) = std::env::var_os("JOUNCE_PAGE_DIR") {
        return files_on_disk(folder.as_ref(), "");
    }
    FILES.iter().map(|&(path, text)| (path.into(), text.into())).collect()
}

/// Lets the page be worked on without a build.
#[cfg(debug_assertions)]
fn files_on_disk(folder: &std::path::Path, prefix: &str) -> Vec<PageFile> {
    let read = |entry: std::fs::DirEntry| {
        let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
        match std::fs::read_to_string(entry.path()) {
            Ok(text) => vec![(path, text)],
            Err(_) => files_on_disk(&entry.path(), &format!("{path}/")),
        }
    };
    std::fs::read_dir(folder).into_iter().flatten().flatten().flat_map(read).collect()
}

/// An import map that holds every module, and the script that starts the first.
fn modules(files: &[PageFile]) -> String {
    let entry = |(path, text): &PageFile| {
        let code = format!("{}\n//# sourceURL=jounce/{path}\n", with_mapped_imports(path, text));
        (format!("jounce/{path}"), format!("data:text/javascript;base64,{}", STANDARD.encode(code)).into())
    };
    let imports: Map<String, Value> =
        files.iter().filter(|(path, _)| path.ends_with(".js")).map(entry).collect();
    let map = json!({ "imports": imports });
    format!(
        "<script type=\"importmap\">{map}</script>\n<script type=\"module\">import \"jounce/main.js\";</script>"
    )
}

/// Nothing is relative to a `data:` URL, so each relative import becomes a name in the import map.
fn with_mapped_imports(path: &str, text: &str) -> String {
    let mut parts = text.split("from \".");
    let mut code = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (target, rest) = part.split_at(part.find('"').unwrap_or_default());
        code += &format!("from \"jounce/{}{rest}", resolved(path, &format!(".{target}")));
    }
    code
}

fn resolved(importer: &str, relative: &str) -> String {
    let mut names: Vec<&str> = importer.split('/').collect();
    names.pop();
    for name in relative.split('/') {
        match name {
            "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_imports_become_names_in_the_map() {
        let code = with_mapped_imports("a/b.js", r#"import { c } from "./c.js"; import d from "../e/d.js";"#);
        assert_eq!(code, r#"import { c } from "jounce/a/c.js"; import d from "jounce/e/d.js";"#);
    }

    #[test]
    fn every_module_that_is_imported_is_built_in() {
        for (path, text) in FILES {
            for rest in with_mapped_imports(path, text).split("from \"jounce/").skip(1) {
                let target = rest.split('"').next().unwrap();
                assert!(FILES.iter().any(|(own, _)| *own == target), "{path} imports {target}");
            }
        }
    }
}
