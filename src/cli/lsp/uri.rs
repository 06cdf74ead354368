//! Between the editor's URIs and the names of sources, which are absolute paths as `use` spells them.

use std::env;

use lsp_types::Uri;
use serde_json::Value as Json;

use crate::lang::compile::relative_path;

/// A buffer that is not a local file counts as one in the current folder, so that it can use others.
pub fn to_name(uri: &Uri) -> String {
    let is_file = uri.scheme().is_some_and(|scheme| scheme.eq_lowercase("file"));
    if !is_file || uri.authority().is_some_and(|host| !matches!(host.as_str(), "" | "localhost")) {
        let folder = env::current_dir().unwrap_or_default();
        return relative_path("", &format!("{}/{}", folder.display(), uri.as_str().replace('/', "%2F")));
    }
    let path = uri.path().as_estr().decode().into_string_lossy();
    // On Windows a slash stands before the drive.
    relative_path("", path.strip_prefix('/').filter(|_| cfg!(windows)).unwrap_or(&path))
}

pub fn from_name(name: &str) -> Uri {
    let path = encoded(name.trim_start_matches('/'), b"/-._~");
    format!("file:///{path}").parse().expect("all that a URI forbids has been encoded")
}

/// Some editors leave brackets, spaces or accents bare in a file's URI. This encodes them in a message's params.
pub fn mended(mut params: Json) -> Json {
    let mend = |holder: &mut Json| {
        if let Some(Json::String(uri)) = holder.get_mut("uri")
            && uri.starts_with("file:")
        {
            *uri = encoded(uri, b"/-._~%:@!$&'()*+,;=");
        }
    };
    params.get_mut("textDocument").into_iter().for_each(mend);
    params.get_mut("changes").and_then(Json::as_array_mut).into_iter().flatten().for_each(mend);
    params
}

fn encoded(text: &str, kept: &[u8]) -> String {
    let spelled = |byte: u8| match byte.is_ascii_alphanumeric() || kept.contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    text.bytes().map(spelled).collect()
}
