/** @import { Problem, Report } from "./types.js" */

/** One or more errors in a script, or in what it was given. */
export class JounceError extends Error {
  name = "JounceError";

  /**
   * @param {Problem[]} problems
   * @param {Report | null} [report]
   */
  constructor(problems, report = null) {
    super(problems.map((problem) => problem.text).join("\n"));
    const first = problems.find((problem) => problem.severity === "error");
    /** The errors, and any warnings that were found with them. */
    this.problems = problems;
    /** Where the first error is. */
    this.place = first?.place ?? null;
    /** What to do about the first error. */
    this.hint = first?.hint ?? null;
    /** The rest of what the steps did, if it comes from `step` or `advance`. */
    this.report = report;
  }
}
