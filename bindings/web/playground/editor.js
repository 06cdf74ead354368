import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, tooltips } from "@codemirror/view";
import { assistance } from "./assistance.js";
import { hangingIndent } from "./hanging-indent.js";
import { language } from "./language.js";

/** @import { Analyser } from "./analyser.js" */

const theme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "inherit" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--ink)" },
  ".cm-line": { paddingLeft: "calc(6px + var(--hang, 0ch))", textIndent: "calc(-1 * var(--hang, 0ch))" },
  ".cm-gutters": { border: "0", background: "none", color: "var(--quiet)" },
  ".cm-lineNumbers": { paddingLeft: "6px", opacity: "0.6" },
  ".cm-gutter-lint": { width: "1.2em" },
  ".cm-lint-marker": { width: "0.7em", height: "0.7em", marginTop: "0.25em" },
  ".cm-panels, .cm-tooltip": { background: "var(--paper)", color: "var(--ink)" },
  ".cm-tooltip": { border: "1px solid var(--rule)", borderRadius: "7px", boxShadow: "0 4px 16px #0002" },
  ".cm-tooltip.cm-completionInfo": { padding: "0" },
  // With no room beside the list, a word's documentation would cover the other words.
  ".cm-completionInfo-left-narrow, .cm-completionInfo-right-narrow": { visibility: "hidden" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { maxWidth: "min(380px, 90vw)", font: "13px var(--mono)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "3px 8px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": { background: "var(--accent)", color: "var(--paper)" },
  ".cm-completionDetail": { marginLeft: "1.5ch", fontStyle: "normal", opacity: "0.65" },
  ".cm-diagnostic": { maxWidth: "min(480px, 90vw)", padding: "6px 10px" },
});

/** The script's editor. */
export class Editor {
  #view;
  #extensions;

  /**
   * @param {HTMLElement} parent
   * @param {Analyser} analyser
   * @param {{onEdit: () => void, onRun: () => void}} handlers
   */
  constructor(parent, analyser, { onEdit, onRun }) {
    const keys = [
      { key: "Mod-Enter", run: () => (onRun(), true) },
      { key: "Tab", run: acceptCompletion },
    ];
    this.#extensions = [
      language,
      assistance(analyser),
      theme,
      lineNumbers(),
      highlightSpecialChars(),
      history(),
      bracketMatching(),
      closeBrackets(),
      tooltips({ parent: document.body }),
      keymap.of([...keys, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...lintKeymap]),
      EditorView.lineWrapping,
      hangingIndent,
      EditorView.contentAttributes.of({ "aria-label": "Script" }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit()),
    ];
    this.#view = new EditorView({ parent });
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  /**
   * Shows another script. That is no edit, and cannot be undone.
   * @param {string} doc
   */
  open(doc) {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTop = 0;
  }
}
