//! What to put in the place of a good argument.

/// By kind: NaN, infinite, zero or next to it, negative, huge, and of a wrong type. `ARG` stands for the good
/// argument.
const EXPRESSIONS: &[&[&str]] = &[
    &["(/ 0 0)", "(* ARG (/ 0 0))", "[1 (/ 0 0) 1]", "[(/ 0 0) 1]", "(fn [& any] (/ 0 0))"],
    &["inf", "(- inf)", "[inf 1 1]", "[(- inf) inf]"],
    &[
        "0",
        "0.5",
        "1e-30",
        "5e-324",
        "(* ARG 0)",
        "(* ARG 1e-6)",
        "[0 0 0]",
        "[1e-30 0 0]",
        "[0 0]",
        "[0 0 0 0]",
    ],
    &["-1", "-1e308", "(* ARG -1)", "[-1 -1 -1]", "[1 -1]"],
    &[
        "1e6",
        "1e12",
        "1e30",
        "1e308",
        "(* ARG 1e6)",
        "(* ARG 1e200)",
        "[1e30 1e30 1e30]",
        "[1e308 1e308 0]",
        "[1e12 1e12]",
    ],
    &[
        "nil",
        "true",
        ":odd",
        "\"\"",
        "\"é\"",
        "'odd",
        "[]",
        "[nil]",
        "[[]]",
        "[ARG ARG]",
        "{}",
        "{:odd 1}",
        "#{ARG}",
        "inc",
        "(rot [0 1 0] 180deg)",
        "(ball 1)",
        "(local [1 0 0])",
    ],
];

/// Each gives a handle.
const THINGS: &[&str] = &[
    r#"(body "Odd" (ball 1) :at [0 0 50])"#,
    r#"(hinge (body (ball 1) :at [0 0 50]))"#,
    r#"(add-point "odd" (body (ball 1) :at [0 0 50]) [1 0 0])"#,
    r#"(actuator "Odd" :node (body (ball 1) :at [0 0 50]) :kind :force :dir [1 0 0] :magnitude 1N)"#,
    r#"(rope :from [0 0 50] :to [1 0 50] :segments 2)"#,
    r#"(zone (ball 1))"#,
    r#"(medium :level -50)"#,
    r#"(flow-source :velocity [1 0 0])"#,
];

#[derive(Clone)]
pub struct OddValue {
    /// Forms that must come before.
    pub setup: String,
    expression: &'static str,
}

impl OddValue {
    pub fn in_place_of(&self, argument: &str) -> String {
        self.expression.replace("ARG", argument)
    }
}

/// Those kinds, then handles of things that are there, then those of things that have gone.
pub fn by_kind() -> Vec<Vec<OddValue>> {
    let plain = |&expression| OddValue { setup: String::new(), expression };
    let handle = |setup| OddValue { setup, expression: "odd-thing" };
    let live = THINGS.iter().map(|thing| format!("(def odd-thing {thing})\n"));
    let removed = live.clone().map(|setup| handle(setup + "(remove odd-thing)\n"));
    let ended =
        [handle("(def odd-thing (spawn nil))\n".into()), plain(&"(let [thing ARG] (remove thing) thing)")];
    let handles = [live.map(handle).collect(), removed.chain(ended).collect()];
    EXPRESSIONS.iter().map(|kind| kind.iter().map(plain).collect()).chain(handles).collect()
}
