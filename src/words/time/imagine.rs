//! Trying a move before making it.

use crate::schedule::Permissions;
use crate::words::prelude::*;

words! { imagine }

/// Runs the forms in a copy of the whole scene until they end, and gives their value at once. The real scene sees
/// none of it. In the copy, the caller's scopes keep their actions but cannot cut the forms. It fails after 60 s of
/// imagined time, or inside another `imagine`.
/// > (body "Ball" (ball 10cm) :at [0 10 0])
/// > (expect-near (imagine (wait 1s) (speed "Ball")) 9.81 1e-3)
/// > (time) ;=> 0
#[word(Sensor)]
fn imagine(cx: &Cx, forms: Forms) -> Result<Request> {
    if cx.here.permissions == Permissions::Reading {
        return Err(Fault::new(
            "`imagine` is not allowed in an action's argument, a watched test or a record",
        )
        .hint("imagine beforehand or in `each-step`, and keep the value in a `let` or a `var`"));
    }
    Ok(Request::Imagine(forms))
}
