import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist/", "types/", "wasm/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      // A shared script is someone else's text, so nothing is ever parsed as markup.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
  { files: ["scripts/**", "tests/**", "src/module.js"], languageOptions: { globals: globals.node } },
];
