//! Trying a move before making it.

use super::prelude::*;
use crate::schedule::Permissions;

pub(super) fn declare(words: &mut Chapter) {
    words.request(
        sensor("imagine")
            .passed("forms", Passing::Forms, ArgType::ANY)
            .doc(
                "Runs the forms in a copy of the whole scene until they end, and gives their value at once. \
                 The real scene sees none of it. In the copy, the caller's scopes keep their actions but \
                 cannot cut the forms. It fails after 60 s of imagined time, or inside another `imagine`.",
            )
            .example(
                "(body \"Ball\" (ball 10cm) :at [0 10 0])\n\
                 (expect-near (imagine (wait 1s) (speed \"Ball\")) 9.81 1e-3)\n\
                 (time)\n;=> 0",
            ),
        |cx, args| match cx.here.freedom {
            Permissions::Reading => Err(Fault::new(
                "`imagine` is not allowed in an action's argument, a watched test or a record",
            )
            .hint("imagine beforehand or in `each-step`, and keep the value in a `let` or a `var`")),
            _ => Ok(Request::Imagine(args.at(0).closure()?)),
        },
    );
}
