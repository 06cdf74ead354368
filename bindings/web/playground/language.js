// Colours and indentation for a script, from its tokens alone.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

/** @import { StreamParser } from "@codemirror/language" */

/** @typedef {{column: number, outer: Indent | null}} Indent That of the lines inside an open bracket. */

/** @type {StreamParser<{indent: Indent | null, isInString: boolean, isAtHead: boolean}>} */
const parser = {
  startState: () => ({ indent: null, isInString: false, isAtHead: false }),
  token(stream, state) {
    if (!state.isInString && stream.eatWhile(/[\s,]/)) return null;
    const { isAtHead } = state;
    state.isAtHead = false;
    if (state.isInString || stream.eat('"')) {
      stream.match(/^(?:\\.?|[^"\\])*/);
      state.isInString = !stream.eat('"');
      return "string";
    }
    if (stream.match(/^;.*/)) return "comment";
    if (stream.match(/^#?[([{]/)) {
      state.isAtHead = stream.current().endsWith("(");
      state.indent = { column: stream.column() + stream.current().length + Number(state.isAtHead), outer: state.indent };
      return "bracket";
    }
    if (stream.eat(/[)\]}]/)) {
      state.indent = state.indent?.outer ?? null;
      return "bracket";
    }
    if (stream.eat(/['`~@]/)) return "bracket";
    stream.eatWhile(/[^\s,;"()[\]{}]/);
    if (stream.current().startsWith(":")) return "atom";
    if (/^[-+]?\.?\d|^(true|false|nil)$/.test(stream.current())) return "number";
    return isAtHead ? "keyword" : null;
  },
  indent: (state) => (state.isInString ? null : (state.indent?.column ?? 0)),
  languageData: { commentTokens: { line: ";;" }, closeBrackets: { brackets: ["(", "[", "{", '"'] } },
};

const colours = HighlightStyle.define([
  { tag: [tags.comment, tags.bracket], color: "var(--quiet)" },
  { tag: tags.keyword, color: "var(--accent)" },
  { tag: tags.atom, color: "var(--keyword)" },
  { tag: tags.string, color: "var(--string)" },
  { tag: tags.number, color: "var(--quantity)" },
]);

export const language = [StreamLanguage.define(parser), syntaxHighlighting(colours)];
