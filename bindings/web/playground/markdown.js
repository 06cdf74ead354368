// The little Markdown that Jounce's documentation has: paragraphs, lists and code. A script can write documentation
// too, so there are no links, pictures or HTML.

/** @param {string} markdown */
export function rendered(markdown) {
  const blocks = markdown.split(/^```.*\n?/m).flatMap((part, i) => (i % 2 ? [element("pre", [part.trimEnd()])] : prose(part)));
  return Object.assign(element("div", blocks), { className: "doc" });
}

/** @param {string} text */
function prose(text) {
  const blocks = text.split("\n\n").map((block) => block.trim());
  return blocks.filter(Boolean).map((block) => {
    const items = block.startsWith("- ") && block.slice(2).split("\n- ");
    return items ? element("ul", items.map((item) => element("li", inline(item)))) : element("p", inline(block));
  });
}

/** @param {string} text */
function inline(text) {
  return text.split("`").map((part, i) => (i % 2 ? element("code", [part]) : part));
}

/**
 * @param {string} tag
 * @param {(Node | string)[]} children
 */
function element(tag, children) {
  const made = document.createElement(tag);
  for (const child of children) made.append(child);
  return made;
}
