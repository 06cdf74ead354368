// The TextMate grammar, in the engine that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { jounce } from "../browser/support.js";

const extension = new URL("../../editors/vscode/", import.meta.url);
const json = (name) => JSON.parse(readFileSync(new URL(name, extension), "utf8"));
const [{ scopeName, path }] = json("package.json").contributes.grammars;

await oniguruma.loadWASM(readFileSync(new URL(import.meta.resolve("vscode-oniguruma/release/onig.wasm"))));
const registry = new textmate.Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar: async () => json(path) });
const grammar = await registry.loadGrammar(scopeName);

/**
 * Each piece of a text that has a scope, followed by its innermost one.
 * @param {string} text
 * @returns {string[]}
 */
function pieces(text) {
  let stack = textmate.INITIAL;
  return text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    return tokens
      .filter(({ scopes }) => scopes.length > 1)
      .map(({ startIndex, endIndex, scopes }) => `${line.slice(startIndex, endIndex)} ${scopes.at(-1)}`)
      .map((piece) => piece.replace(/\.jounce$/, ""));
  });
}

test("a definition", () => {
  assert.deepEqual(pieces("#!/usr/bin/env jounce\n(defn 𝒳 [] (during 2s (force :dir nil))) ; \"up"), [
    "#!/usr/bin/env jounce comment.line.shebang",
    "defn storage.type",
    "𝒳 entity.name.function",
    "during keyword.control.time",
    "2 constant.numeric",
    "s keyword.other.unit",
    "force entity.name.function.call",
    ":dir constant.other.keyword",
    "nil constant.language",
    '; "up comment.line.semicolon',
  ]);
});

test("numbers and their units", () => {
  for (const [number, unit] of [["-2.5", "m/s2"], [".5", "°"], ["1e-3", "kg"], ["1_000", "%"], ["−1", "N"]]) {
    assert.deepEqual(pieces(number + unit), [`${number} constant.numeric`, `${unit} keyword.other.unit`]);
  }
});

test("no part of a name is taken for something else", () => {
  for (const name of ["x1", "a-1", "nil?", "untrue", "a:b", "v#", "it's", "-", "during"]) {
    assert.deepEqual(pieces(name), [`${name} meta.symbol`]);
  }
  assert.deepEqual(pieces("(default"), ["default entity.name.function.call"]);
});

test("a string runs over lines, semicolons and escaped quotes", () => {
  assert.deepEqual(pieces('"🚀;\\"\n\\q" ~@x'), [
    '" string.quoted.double',
    "🚀; string.quoted.double",
    '\\" constant.character.escape',
    "\\q invalid.illegal.escape",
    '" string.quoted.double',
    "~@ keyword.operator.quote",
    "x meta.symbol",
  ]);
});

test("each word that the grammar names is one of Jounce's", () => {
  const known = new Set(jounce(["doc"]).split(/\s+/));
  const lists = json(path).patterns.filter(({ name }) => /^(keyword\.control|storage)/.test(name));
  assert.equal(lists.length, 3);
  const named = lists.flatMap(({ match }) => /\(\?:(.*?)\)/.exec(match)[1].split("|"));
  assert.deepEqual(named.filter((word) => !known.has(word)), []);
});
