//! The declarations of the special forms, which the compiler knows by name.

use super::arg_type::ArgType;
use super::word::{Kind, Word};

const MANY: usize = usize::MAX;

/// `usage` starts with the form's name. It takes from `least` to `most` arguments.
fn form(usage: &'static str, least: usize, most: usize) -> Word {
    let name = usage[1..].split([' ', ')']).next().unwrap_or_default();
    let word = (0..least).fold(Word::new(Kind::Syntax, name), |word, _| word.param("form", ArgType::ANY));
    match most {
        MANY => word.rest("forms", ArgType::ANY),
        _ => (least..most).fold(word, |word, _| word.optional("form", ArgType::ANY)),
    }
    .usage(usage)
}

pub fn words() -> Vec<Word> {
    vec![
        form("(def name doc? value)", 2, 3)
            .doc("Gives a value a top-level name.")
            .example("(def gap 20cm)\n(* 2 gap)\n;=> 0.4"),
        form("(defn name doc? [params…] forms…)", 2, MANY)
            .doc(
                "Defines a function. A parameter may be a pattern, `[a b & more]` or `{:keys [a b] :or {b 1}}`. \
                 `& rest` takes the remaining arguments, or is `nil`; `& {:keys […]}` takes them as options. \
                 Several arities are written `([a] forms…) ([a b] forms…)`. Tail calls take no stack.",
            )
            .example("(defn scaled [v & {:keys [by] :or {by 2}}] (* by v))\n(scaled [1 2 3] :by 10)\n;=> [10 20 30]"),
        form("(defn- name doc? [params…] forms…)", 2, MANY)
            .doc("As `defn`, but a file that uses this one does not get the name.")
            .example("(defn- half [n] (/ n 2))\n(half 5)\n;=> 2.5"),
        form("(fn name? [params…] forms…)", 1, MANY)
            .doc("A function, with parameters as in `defn`. By its name it can call itself. `#(+ % %2)` is short for \
                 `(fn [a b] (+ a b))`, and there `%&` takes the remaining arguments.")
            .example("((fn [a b] (+ a b)) 1 2)\n;=> 3"),
        form("(let [name value …] forms…)", 1, MANY)
            .doc("Binds names, or patterns as in `defn`, one after another. Each value is evaluated once.")
            .example("(let [[a b] [1 2] c (+ a b)] (* c c))\n;=> 9"),
        form("(var name value)", 2, 2)
            .doc(
                "Makes a variable: global at top level, and elsewhere local to the rest of its block. Closures \
                 and child tasks share it.",
            )
            .example("(var laps 0)\n(set! laps (inc laps))\nlaps\n;=> 1"),
        form("(set! name value)", 2, 2)
            .doc("Changes a variable, and gives the new value.")
            .example("(var gear 1)\n(set! gear 2)\n;=> 2"),
        form("(param name default :range [lo hi]? :doc text?)", 2, MANY)
            .doc("Defines a value that can be set from outside, by `--set` or by a host. It must lie within `:range`.")
            .example("(param thrust 40N :range [0N 100N] :doc \"Full throttle\")\nthrust\n;=> 40"),
        form("(do forms…)", 0, MANY)
            .doc("Runs the forms in turn, and gives the value of the last. It is not a scope.")
            .example("(do 1 2)\n;=> 2"),
        form("(if test then else?)", 2, 3)
            .doc("Gives `then` if the test holds, and otherwise `else` or `nil`. Only `nil` and `false` are false.")
            .example("(if (> 2 1) :yes :no)\n;=> :yes"),
        form("(cond test result …)", 0, MANY)
            .doc("Gives the result of the first test that holds, or `nil`. `:else` always holds.")
            .example("(cond (< 5 0) :below (> 5 0) :above :else :level)\n;=> :above"),
        form("(and forms…)", 0, MANY)
            .doc("Gives the first value that is false, or else the last, and evaluates no further.")
            .example("(and true nil :unseen)\n;=> nil"),
        form("(or forms…)", 0, MANY)
            .doc("Gives the first value that is true, or else the last, and evaluates no further.")
            .example("(or nil 5)\n;=> 5"),
        form("(loop [name value …] forms…)", 1, MANY)
            .doc("Like `let`, but `recur` starts it again with new values.")
            .example("(loop [n 5 product 1] (if (= n 0) product (recur (dec n) (* product n))))\n;=> 120"),
        form("(recur values…)", 0, MANY)
            .doc("Starts the nearest `loop` or function again. It must be the last thing that this does.")
            .example("((fn [n] (if (< n 100) (recur (* n 2)) n)) 1)\n;=> 128"),
        form("(try forms… (catch e forms…)? (finally forms…)?)", 0, MANY)
            .doc(
                "Runs the forms, which may wait. On an error, `catch` runs with what was thrown; a built-in \
                 error is a map with `:message`. `finally` runs however the forms end, also when their task is \
                 cut, and may not wait. Passing a limit cannot be caught.",
            )
            .example("(try (throw {:message \"jammed\"}) (catch e (:message e)))\n;=> \"jammed\""),
        form("(catch e forms…)", 0, MANY).doc("See `try`.").example("(try (throw 1) (catch e (inc e)))\n;=> 2"),
        form("(finally forms…)", 0, MANY).doc("See `try`.").example("(try 1 (finally (println \"done\")))\n;=> 1"),
        form("(once form)", 1, 1)
            .doc(
                "In an action's argument, `each-step` or `record`, keeps the first value of `form`. Elsewhere it \
                 only says that one reading is meant.",
            )
            .example("(body \"Dial\" (ball 0.1))\n(hinge \"Dial\")\n(bind \"Dial\" (during 1s (servo (+ (once (angle)) 90deg))))"),
        form("(defmacro name doc? [params…] forms…)", 2, MANY)
            .doc(
                "Defines a function from forms to a form, which runs at load. In a quasi-quote a name means what \
                 it means where the macro is defined, and the names that it binds, `v#` among them, are its own.",
            )
            .example("(defmacro twice [form] `(let [v# ~form] (+ v# v#)))\n(twice 21)\n;=> 42"),
        form("(quote form)", 1, 1).doc("The form as data. It is written `'form`.").example("'(a 1)\n;=> (a 1)"),
        form("(quasiquote form)", 1, 1)
            .doc("The form as data, but for what `~` and `~@` mark. It is written with a backquote.")
            .example("`(a ~(+ 1 1) ~@[3 4])\n;=> (a 2 3 4)"),
        form("(unquote form)", 1, 1)
            .doc("In a quasi-quote, the form's value. It is written `~form`.")
            .example("`[~(+ 1 1)]\n;=> [2]"),
        form("(unquote-splicing form)", 1, 1)
            .doc("In a quasi-quote, the items of the form's value. It is written `~@form`.")
            .example("`[0 ~@[1 2 3]]\n;=> [0 1 2 3]"),
        form("(use \"file.jnc\" :as name?)", 1, 3)
            .doc(
                "Loads a file, once, by its path from this one, and makes its definitions known here: as they \
                 are, or with `:as gait` as `gait/step`.",
            )
            .example("(use \"gait.jnc\" :as gait)\ngait/stride"),
        form("(test name forms…)", 1, MANY)
            .doc(
                "Skipped by `jounce run`. `jounce test` runs it in a fresh world, beside the file's other forms. \
                 It passes when its forms end, and fails on an error, after 60 s of scene time or the scene's \
                 `:for`, or if it checked nothing.",
            )
            .example("(test \"sums\" (expect (= (+ 1 2) 3)))"),
    ]
}
