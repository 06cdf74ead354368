//! Where the name at the cursor is bound, the body is made, or the used file is.

use lsp_types::Location;

use super::cursor::Cursor;
use super::names::Referent;

/// A body may be made in several places.
pub fn at(cursor: &Cursor) -> Vec<Location> {
    let analysis = cursor.analysis;
    let spans = match (cursor.atom.and_then(|atom| atom.string()), cursor.referent()) {
        (Some(name), _) => {
            let used =
                cursor.around.last().and_then(|around| analysis.used_by(analysis.open_file(), around.form));
            if let Some(file) = used {
                return vec![file.location(0..0)];
            }
            analysis.all_made().iter().filter(|made| made.name == name).map(|made| made.span).collect()
        }
        (_, Some(Referent::Local(local))) => vec![local.span],
        (_, Some(Referent::Users(global))) => vec![global.span],
        _ => Vec::new(),
    };
    spans.into_iter().filter_map(|span| analysis.location(span)).collect()
}
