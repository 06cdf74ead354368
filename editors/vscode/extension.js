// Starts `jounce lsp` when a script is opened.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
exports.activate = () => {
  const [command, ...args] = /** @type {string[]} */ (workspace.getConfiguration("jounce").get("server"));
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "jounce" }));
  client = new LanguageClient("jounce", "Jounce", { command, args }, { documentSelector });
  return client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();
