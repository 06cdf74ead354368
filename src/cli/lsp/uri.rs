//! Converts between the editor's URIs and the names of sources, which are absolute paths as `use` spells them.

use std::env;

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value as Json;

use crate::cli::setup::resolve;

/// What editors encode in a path, since they compare URIs as text.
const IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'$');

/// A buffer that is not a file counts as one in the current folder, so that it can use others. A file on another
/// host has a UNC path, which leads to no local file where the system has no such paths.
pub fn to_name(uri: &Uri) -> String {
    if !uri.scheme().is_some_and(|scheme| scheme.eq_lowercase("file")) {
        let folder = env::current_dir().unwrap_or_default();
        return resolve(
            "",
            &folder.join(uri.as_str().replace('/', "%2F").replace(':', "%3A")).to_string_lossy(),
        );
    }
    let path = uri.path().as_estr().decode().into_string_lossy();
    let host = uri.authority().map(|authority| authority.host().as_str());
    match host.filter(|host| !(host.is_empty() || host.eq_ignore_ascii_case("localhost"))) {
        // VS Code encodes the sign in `wsl$`.
        Some(host) => resolve("", &format!(r"\\{}{path}", host.replace("%24", "$"))),
        // On Windows a slash stands before the drive.
        None if cfg!(windows) && path.get(2..3) == Some(":") => resolve("", &path[1..]),
        None => resolve("", &path),
    }
}

pub fn from_name(name: &str) -> Uri {
    let rest = match name.strip_prefix(r"\\") {
        Some(host_and_path) => host_and_path.replace('\\', "/"),
        None => format!("/{}", name.strip_prefix('/').unwrap_or(name)),
    };
    format!("file://{}", utf8_percent_encode(&rest, IN_PATH))
        .parse()
        .expect("all that a URI forbids has been encoded")
}

/// Some editors leave brackets, spaces or accents bare in a file's URI. This encodes them in a message's params.
pub fn with_valid_uris(mut params: Json) -> Json {
    let escaped = |c: char| match "%:@!&'()*+,;=".contains(c) {
        true => c.to_string(),
        false => utf8_percent_encode(&c.to_string(), IN_PATH).to_string(),
    };
    let escape = |holder: &mut Json| {
        if let Some(Json::String(uri)) = holder.get_mut("uri")
            && uri.starts_with("file:")
        {
            *uri = uri.chars().map(escaped).collect();
        }
    };
    params.get_mut("textDocument").into_iter().for_each(escape);
    params.get_mut("changes").and_then(Json::as_array_mut).into_iter().flatten().for_each(escape);
    params
}
