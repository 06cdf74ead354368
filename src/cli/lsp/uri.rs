//! Between the editor's URIs and the names of sources, which are absolute paths as `use` spells them.

use std::env;

use lsp_types::Uri;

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
    let spelled = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let path: String = name.trim_start_matches('/').bytes().map(spelled).collect();
    format!("file:///{path}").parse().expect("all that a URI forbids has been encoded")
}
