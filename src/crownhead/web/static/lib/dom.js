// Builds elements. Strings only ever become text nodes, so nothing from a file can turn into markup.

import { ICONS } from "./icons.js";

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces an element's children, leaving out those that are false or missing. */
export function fill(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child || child === 0) content.append(child);
  element.replaceChildren(content);
  return element;
}

export function el(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function icon(name) {
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );
}

export function button(label, onclick, { symbol = "", primary = false } = {}) {
  return el(
    "button",
    { type: "button", class: primary && "primary", onclick },
    symbol && icon(symbol),
    label,
  );
}

/** Changes a button only if need be: a press on a part that is then replaced is lost. */
export function relabel(element, label, symbol) {
  if (element.textContent !== label) fill(element, icon(symbol), label);
}

/** A click handler that ignores the second click of a double click, which would land on something new. */
export function once(handle) {
  return (event) => (event.detail > 1 ? undefined : handle());
}

export function iconButton(label, symbol, onclick) {
  return el(
    "button",
    { type: "button", class: "plain", title: label, "aria-label": label, onclick },
    icon(symbol),
  );
}

export function card(...children) {
  return el("section", { class: "card" }, children);
}

export function row(...children) {
  return el("div", { class: "row" }, children);
}

export function plural(count, noun, nouns = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : nouns}`;
}

/** Scrolls a list, but never the page, until `item` is in sight. */
export function reveal(list, item) {
  if (!item) return list.scrollTo(0, 0);
  const [outer, inner] = [list.getBoundingClientRect(), item.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    list.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
  }
}
