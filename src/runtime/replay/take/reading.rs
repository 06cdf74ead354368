//! Opening a take, or saying why it cannot be opened.

use serde_json::Value as Json;

use super::Take;
use super::document::{Document, FORMAT};
use crate::runtime::Error;

impl Take {
    /// Reads the text of a take's file. Errors call it by `name`.
    ///
    /// # Errors
    /// If it is not a valid take, or is of a newer format.
    pub fn from_json(name: &str, text: &str) -> Result<Self, Error> {
        let refusal = |cause: String, hint: &str| Error::new(format!("`{name}` {cause}"), hint);
        // The format is looked at first, since a newer one may have any fields.
        let json: Json = serde_json::from_str(text).map_err(|error| match error.is_eof() {
            true => refusal(
                format!("is cut short: it ends at line {}, before its JSON does", error.line()),
                "copy or save it again",
            ),
            false => refusal(format!("is not valid JSON: {error}"), "mend it there, or save it again"),
        })?;
        match json.get("format").and_then(Json::as_u64) {
            Some(FORMAT) => {}
            Some(format) if format > FORMAT => {
                let cause =
                    format!("is a take of format {format}, and this release reads up to format {FORMAT}");
                return Err(refusal(cause, "replay it with a newer release of Jounce"));
            }
            _ => {
                let hint = "`--save` writes takes; a script reads a rig with `load-actuators`";
                return Err(refusal(
                    format!("is JSON, but not a take: it has no `\"format\": {FORMAT}`"),
                    hint,
                ));
            }
        }
        // Read from the text again, for errors that have a line.
        let document = serde_json::from_str::<Document>(text).map_err(|error| error.to_string());
        document.and_then(Document::into_take).map_err(|cause| {
            refusal(format!("is not a valid take: {cause}"), "the manual's page on takes lists the fields")
        })
    }
}
