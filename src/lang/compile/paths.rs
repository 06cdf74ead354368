//! The paths that scripts write. They are text and not `Path`s, since a take must replay on any platform.

use std::collections::{BTreeMap, BTreeSet};

const SEPARATORS: [char; 2] = ['/', '\\'];

/// As many as Linux follows.
pub const MAX_LINKS: usize = 40;

/// The path of a file that the source named `from` refers to, where there are no symbolic links.
pub fn relative_path(from: &str, path: &str) -> String {
    path_through_links(from, path, |_| None)
}

/// The same, where `read_link` gives the target of a symbolic link. Only one that `..` leaves is followed.
pub fn path_through_links(from: &str, path: &str, read_link: impl Fn(&str) -> Option<String>) -> String {
    let mut path = joined(from, path);
    for links in 0.. {
        let (root, separator, fixed) = root_of(&path);
        let spelled = |parts: &[&str]| format!("{root}{}", parts.join(separator));
        let (mut parts, mut rest, mut link) = (Vec::new(), path.split(SEPARATORS), None);
        for part in rest.by_ref().filter(|part| !matches!(*part, "" | ".")) {
            if part == ".." && parts.len() > fixed && parts.last() != Some(&"..") {
                let folder = spelled(&parts);
                link = read_link(&folder).map(|target| joined(&folder, &target));
                if link.is_some() {
                    break;
                }
                parts.pop();
            } else {
                parts.push(part);
            }
        }
        match link {
            None => return spelled(&parts),
            // The system reports the loop when the file is read.
            Some(_) if links == MAX_LINKS => break,
            Some(target) => path = format!("{target}/../{}", rest.collect::<Vec<_>>().join("/")),
        }
    }
    path
}

fn joined(from: &str, path: &str) -> String {
    let folder = from.rfind(SEPARATORS).filter(|_| !is_absolute(path)).map_or("", |end| &from[..=end]);
    format!("{folder}{path}")
}

/// The separators that start a path, the one to go on with, and how many parts name its drive or share.
fn root_of(path: &str) -> (&'static str, &'static str, usize) {
    match path.as_bytes() {
        [b'\\', b'\\', ..] => (r"\\", r"\", 2),
        [b'/', b'/', next, ..] if *next != b'/' => ("//", "/", 2),
        [b'/' | b'\\', ..] => ("/", "/", 0),
        _ => ("", "/", usize::from(is_absolute(path))),
    }
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(SEPARATORS) || path.get(1..2) == Some(":")
}

/// For each absolute path among `names`, a name that tells nothing of its folders: the file's own, or if another
/// has that, the same in a numbered folder.
pub fn short_names<'a>(names: impl IntoIterator<Item = &'a str>) -> BTreeMap<&'a str, String> {
    let (absolute, relative): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| is_absolute(name));
    let mut taken: BTreeSet<String> = relative.iter().map(|name| relative_path("", name)).collect();
    let mut short = BTreeMap::new();
    for name in absolute {
        short.entry(name).or_insert_with(|| {
            let own =
                name.rsplit(['/', '\\', ':']).find(|part| !matches!(*part, "" | "." | "..")).unwrap_or("_");
            let (mut short, mut number) = (own.to_owned(), 1);
            while !taken.insert(short.clone()) {
                number += 1;
                short = format!("{number}/{own}");
            }
            short
        });
    }
    short
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_keeps_its_drive_or_its_share() {
        for (from, path, expected) in [
            ("a/b.jnc", "./c/../../d", "d"),
            ("a.jnc", "../../d", "../../d"),
            ("/a/b.jnc", "/c//d", "/c/d"),
            (r"C:\a\b.jnc", r"..\..\d", "C:/../d"),
            (r"\\server\share\a\b.jnc", "../c/d", r"\\server\share\c\d"),
            ("a/b.jnc", r"\\server\share\..\d", r"\\server\share\..\d"),
            ("//server/share/b.jnc", "d", "//server/share/d"),
            (r"\\?\C:\a\b.jnc", "c/d", r"\\?\C:\a\c\d"),
        ] {
            assert_eq!(relative_path(from, path), expected);
        }
    }

    #[test]
    fn two_dots_leave_the_folder_that_a_link_leads_to() {
        let links = [("a/near", "../b/c"), ("far", "/x/y"), ("twice", "far"), ("loop", "loop")];
        let read_link = |path: &str| links.iter().find(|link| link.0 == path).map(|link| link.1.to_owned());
        for (from, expected) in
            [("a/near/s", "b/d"), ("twice/s", "/x/d"), ("far/sub/s", "far/d"), ("loop/s", "loop/../d")]
        {
            assert_eq!(path_through_links(from, "../d", read_link), expected);
        }
    }

    #[test]
    fn short_names_are_relative_and_distinct() {
        let names = ["/home/me/a", "/home/you/a", r"C:\b", "./b", "/home/me/a"];
        let expected = [("/home/me/a", "a"), ("/home/you/a", "2/a"), (r"C:\b", "2/b")];
        assert_eq!(short_names(names), expected.map(|(name, short)| (name, short.to_owned())).into());
    }
}
