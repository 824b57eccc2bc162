// The dialog that creates a link to a position, a game or a puzzle.

import { indicesOf } from "../game/tree.js";
import { post } from "../lib/api.js";
import { button, el, fill, once, row } from "../lib/dom.js";
import { choice, dialog, field } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { isSite } from "../site/place.js";
import { encodeLink, LinkError } from "./link-format.js";

/** @import { SharedContent } from "./link-format.js" */
/** @typedef {Omit<SharedContent, "pdn"> & { label: string, game: object }} Choice */

const LOOPBACK_HOST = /^(?:localhost|127\..*|\[::1\])$/;

/** Returns the link to a choice, or the error if it is too long. @param {Choice} choice */
async function createLink({ view, game, path, bottom }) {
  // The site's reader rejects a comment that contains a brace.
  const replaceBraces = (/** @type {string} */ key, /** @type {string} */ value) =>
    key.endsWith("comment") ? value.replaceAll("{", "(").replaceAll("}", ")") : value;
  const { pdn } = await post("pdn/write", JSON.parse(JSON.stringify(game), replaceBraces));
  return encodeLink({ view, pdn, path, bottom }, location.href).catch((error) => {
    if (error instanceof LinkError) return error;
    throw error;
  });
}

/** @param {string} url */
function createLinkFields(url) {
  const text = el("textarea", { readonly: true, rows: 3, onfocus: () => text.select() }, url);
  const status = el("p", { class: "faint", role: "status" });
  async function copyLink() {
    try {
      await navigator.clipboard.writeText(url);
      fill(status, t("share.copied"));
    } catch {
      text.focus();
      fill(status, t("export.copy_denied"));
    }
  }
  const sendLink = () => navigator.share({ url }).catch(() => {}); // it rejects if the user cancels
  const buttons = [
    button(t("share.copy"), copyLink),
    "share" in navigator && button(t("share.send"), sendLink),
  ];
  return [field(t("share.link"), text), row(buttons), status];
}

/** @param {Choice[]} choices */
async function openShareDialog(choices) {
  const links = await Promise.all(choices.map(createLink));
  const container = el("div", { class: "stack" });
  /** @param {string | LinkError} link */
  const showLink = (link) =>
    fill(
      container,
      link instanceof LinkError ? el("p", { class: "problem" }, link.message) : createLinkFields(link),
    );
  showLink(links[0]);
  const options = choices.map(({ label }, index) => [links[index], label]);
  const isLocal = !isSite && LOOPBACK_HOST.test(location.hostname);
  const fields = [
    options.length > 1 && choice(t("share.content"), options, links[0], showLink),
    container,
    isLocal && el("p", { class: "faint" }, t("share.local_address")),
  ];
  dialog(t("share.title"), fields, t("common.done"), undefined);
}

/** @param {() => Choice[] | Promise<Choice[]>} listChoices */
const createButton = (listChoices) =>
  button(
    t("share.button"),
    once(async () => openShareDialog(await listChoices())),
    /** @type {any} */ ({ symbol: "share" }),
  );

/** Returns a button that shares the game on `table` at the displayed move, or only that position. @param {any} table */
export const createShareButton = (table) =>
  createButton(async () => {
    const { game, node, board } = table;
    const { fen } = await game.position(node);
    const position = { fen, variant: game.variant, tags: {}, comment: "", nodes: [] };
    const common = { view: /** @type {const} */ ("analysis"), bottom: board.bottom };
    const gameChoice = { ...common, label: t("share.game"), game, path: indicesOf(node) };
    const positionChoice = { ...common, label: t("share.position"), game: position, path: [] };
    const isBarePosition = !game.root.children.length && !game.isAnnotated;
    return isBarePosition ? [positionChoice] : [gameChoice, positionChoice];
  });

/** Returns a button that shares a puzzle. @param {() => any} getGame returns the puzzle with its solution */
export const createPuzzleShareButton = (getGame) =>
  createButton(() => [{ view: "puzzle", label: "", game: getGame(), path: [], bottom: getGame().root.turn }]);
