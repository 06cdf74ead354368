//! Cases pin errors, warnings and output. A file is cut into cases at lines that start `;;; `. Each runs in
//! a fresh runtime to its end, going on after errors, and must give exactly what its annotations say.
//!
//! | annotation | |
//! |---|---|
//! | `;; error: …`, `;; warning: …` | under the line on which the problem's place starts; under the case's last line if it is elsewhere |
//! | `;; at: …` | next: the first line of the place's text |
//! | `;; hint: …` | next, if the problem has one |
//! | `;; prints: …` | anywhere: the next line of output |
//! | `;; limit: instructions 100000` | anywhere: sets a field of `Limits` |

use jounce::{Limits, Problem};
use libtest_mimic::{Failed, Trial};

use crate::{Verdict, harness, problems, read, same};

pub fn trials(path: &str) -> Vec<Trial> {
    let text = read(path);
    let lines: Vec<&str> = text.lines().collect();
    let starts: Vec<usize> = (0..lines.len()).filter(|&line| lines[line].starts_with(";;; ")).collect();
    if starts.is_empty() {
        return vec![Trial::test(path, || Err("it has no cases: each starts with `;;; NAME`".into()))];
    }
    let ends = starts.iter().skip(1).copied().chain([lines.len()]);
    let trial = |(&start, end): (&usize, usize)| {
        let (path, script) = (path.to_owned(), excerpt(&lines[start..end], start));
        Trial::test(format!("{path}: {}", &lines[start][4..]), move || check(&path, &script))
    };
    starts.iter().zip(ends).map(trial).collect()
}

/// Part of a file as a script whose lines keep their numbers.
pub fn excerpt(lines: &[&str], lines_before: usize) -> String {
    "\n".repeat(lines_before) + &lines.join("\n")
}

pub fn check(path: &str, script: &str) -> Verdict {
    let case = Annotations::read(script)?;
    let (found, output) = match harness(case.limits).run(path, script) {
        Ok(report) => (problems(&report).cloned().collect(), report.output().to_owned()),
        Err(error) => (error.problems().to_vec(), String::new()),
    };
    let line_of = |problem: &Problem| {
        let place = problem.place.as_ref().filter(|place| place.file() == path);
        place.map_or(case.last_line, |place| place.line())
    };
    let found = found.iter().map(|problem| (line_of(problem), annotation(problem))).collect();
    let printed: String = output.lines().map(|line| entry("prints", line)).collect();
    same(&(listing(case.problems) + &case.output), &(listing(found) + &printed))
}

#[derive(Default)]
struct Annotations {
    /// Each with the number of the line that it stands under.
    problems: Vec<(usize, String)>,
    output: String,
    limits: Limits,
    last_line: usize,
}

impl Annotations {
    fn read(script: &str) -> Result<Self, Failed> {
        let mut case = Self::default();
        for (line, number) in script.lines().map(str::trim).zip(1..) {
            let Some(comment) = line.strip_prefix(";;") else {
                case.last_line = if line.is_empty() { case.last_line } else { number };
                continue;
            };
            let Some((key, text)) = comment.trim_start().split_once(':') else { continue };
            let text = text.strip_prefix(' ').unwrap_or(text);
            match key {
                "error" | "warning" => case.problems.push((case.last_line, entry(key, text))),
                "at" | "hint" => {
                    let (_, problem) =
                        case.problems.last_mut().ok_or(format!("line {number} follows no problem"))?;
                    *problem += &entry(key, text);
                }
                "prints" => case.output += &entry(key, text),
                "limit" => set_limit(&mut case.limits, text)?,
                _ => {}
            }
        }
        Ok(case)
    }
}

fn set_limit(limits: &mut Limits, setting: &str) -> Verdict {
    let (name, amount) = setting.split_once(' ').ok_or("a limit is a name and an amount")?;
    let amount: usize = amount.replace('_', "").parse()?;
    match name.replace('_', "-").as_str() {
        "instructions" => limits.instructions = amount as u64,
        "memory" => limits.memory = amount,
        "call-depth" => limits.call_depth = amount,
        "nesting" => limits.nesting = amount,
        "file-size" => limits.file_size = amount,
        "tasks" => limits.tasks = amount,
        "bodies" => limits.bodies = amount,
        _ => return Err(format!("there is no limit `{name}`").into()),
    }
    Ok(())
}

fn annotation(problem: &Problem) -> String {
    let mut text = entry(if problem.is_warning { "warning" } else { "error" }, &problem.message);
    text.extend(problem.place.iter().map(|place| entry("at", place.text().lines().next().unwrap_or(""))));
    text.extend(problem.hint.iter().map(|hint| entry("hint", hint)));
    text
}

fn entry(key: &str, text: &str) -> String {
    format!(";; {key}: {text}").trim_end().to_owned() + "\n"
}

fn listing(mut problems: Vec<(usize, String)>) -> String {
    problems.sort();
    problems.iter().map(|(line, annotation)| format!("under line {line}\n{annotation}")).collect()
}
