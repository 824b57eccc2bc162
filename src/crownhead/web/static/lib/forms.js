// Labelled inputs, and the dialog that holds them.

import { button, el, row } from "./dom.js";
import { t } from "./i18n.js";
import { Refusal } from "./notices.js";

/** A drop-down list. `options` are [value, text] pairs, and `onchange` gets the value as it was given. */
export function select(label, options, value, onchange) {
  const items = options.map(([option, text]) => el("option", { selected: option === value }, text));
  const input = el(
    "select",
    { "aria-label": label, onchange: () => onchange(options[input.selectedIndex][0]) },
    items,
  );
  return field(label, lettingGo(input));
}

export function field(label, input) {
  return el("label", { class: "field" }, el("span", {}, label), input);
}

export function explained(input, explanation) {
  return el("div", { class: "explained" }, input, el("small", { class: "faint" }, explanation));
}

/** An input that is worked by a pointer gives up the focus, so that the arrow keys still step through the game. */
function lettingGo(element) {
  let pointed = false;
  element.addEventListener("pointerdown", () => (pointed = true));
  element.addEventListener("keydown", () => (pointed = false));
  element.addEventListener(element.matches("select") ? "change" : "click", ({ target }) => {
    if (pointed && !element.closest("dialog")) target.blur();
  });
  return element;
}

/** Radio buttons drawn side by side, with the arguments of `select`. */
export function choice(label, options, value, onchange) {
  const radios = options.map(([option, text, picture]) => {
    const radio = { type: "radio", name: label, checked: option === value, onchange: () => onchange(option) };
    return el("label", {}, el("input", radio), el("span", { class: picture && "unseen" }, text), picture);
  });
  return el(
    "fieldset",
    { class: "field" },
    el("legend", {}, label),
    lettingGo(el("div", { class: "segments" }, radios)),
  );
}

export function toggle(label, checked, onchange) {
  const input = el("input", {
    type: "checkbox",
    role: "switch",
    checked,
    onchange: () => onchange(input.checked),
  });
  return el("label", { class: "toggle" }, input, el("span", {}, label));
}

/** A button that asks for a file. */
export function filePicker(label, onfile, { primary = false } = {}) {
  const input = el("input", { type: "file", hidden: true });
  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = ""; // so that the same file can be chosen again
    if (file) onfile(file);
  });
  return [button(label, () => input.click(), { symbol: "open", primary }), input];
}

/**
 * A modal form. If `submit` is refused, the dialog stays open with the reason and all that was typed.
 * Closing it aborts its `signal`, which `submit` is given. There is only ever one.
 */
export function dialog(title, fields, action, submit) {
  const problem = el("p", { class: "problem", role: "alert" });
  const controller = new AbortController();
  const confirm = el("button", { class: "primary" }, action);
  const cancel = submit && button(t("common.cancel"), () => controller.abort() ?? box.close());
  const form = el("form", { onsubmit }, el("h2", {}, title), fields, problem, row(cancel, confirm));
  const box = el("dialog", { "aria-label": title, onclose: () => controller.abort() ?? box.remove() }, form);
  // The second half of the double click that opened it must not press what now lies there.
  let isPressed = false;
  const onclick = (event) => {
    isPressed ||= event.detail === 1;
    if (isPressed || !event.detail) return;
    event.preventDefault();
    event.stopPropagation();
  };
  box.addEventListener("click", onclick, { capture: true });

  async function onsubmit(event) {
    event.preventDefault();
    if (confirm.ariaDisabled) return;
    confirm.ariaDisabled = "true";
    try {
      await submit?.(controller.signal);
      box.close();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problem.textContent = error.message;
    } finally {
      confirm.ariaDisabled = null;
    }
  }

  document.querySelector("dialog[open]")?.close("left");
  document.body.append(box);
  box.showModal();
  return Object.assign(box, { signal: controller.signal });
}
