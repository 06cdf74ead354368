import js from "@eslint/js";
import globals from "globals";

// Paths start at the top of the repository, which is where `npm run lint` goes.
export default [
  { ignores: ["**/target/", "bindings/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      // Names and messages come from scripts, so the page never parses text as markup.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
  { files: ["src/**"], languageOptions: { globals: globals.browser } },
  { files: ["editors/**"], languageOptions: { sourceType: "commonjs" } },
  // A test runs in Node, and hands functions to the page.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
