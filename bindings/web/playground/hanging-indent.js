// Sets `--hang` on each line in view, so that what wraps can start to the right of the line's own indentation.

import { Decoration, MatchDecorator, ViewPlugin } from "@codemirror/view";

/** Characters. More would leave a phone no room for the text. */
const MAX_HANG = 14;

const decorator = new MatchDecorator({
  regexp: /^ *\S/g,
  decorate(add, from, to) {
    add(from, from, Decoration.line({ attributes: { style: `--hang: ${Math.min(to - from + 2, MAX_HANG)}ch` } }));
  },
});

export const hangingIndent = ViewPlugin.define(
  (view) => ({
    decorations: decorator.createDeco(view),
    update(update) {
      if (update.docChanged || update.viewportChanged) this.decorations = decorator.createDeco(update.view);
    },
  }),
  { decorations: (plugin) => plugin.decorations },
);
