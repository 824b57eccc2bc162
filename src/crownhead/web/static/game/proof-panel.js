// The Prove button of Analyse, and the card that shows a proof's result and its moves at the current position.

import { fetchBlob, post, stream } from "../lib/api.js";
import { button, el, fill, once } from "../lib/dom.js";
import { formatMessage, formatNumber, t } from "../lib/i18n.js";
import { onRefusal } from "../lib/notices.js";
import { latest } from "../lib/tasks.js";
import { databasesDialog } from "./databases.js";
import { saveAs } from "./exchange.js";
import { numberOf } from "./tree.js";

/**
 * @typedef {object} ProofMessage
 * @property {string} id
 * @property {string} lower_bound
 * @property {string} upper_bound
 * @property {string} text
 * @property {any} message
 * @property {number} nodes
 * @property {number} positions
 * @property {string | null} stop_reason
 * @property {[number, number] | null} helpful_build
 */

const MAX_DIALOG_PIECES_PER_SIDE = 4; // the dialog offers no larger build
/** @type {Intl.NumberFormatOptions} */
const COMPACT_FORMAT = { notation: "compact", maximumSignificantDigits: 3 };

/** @param {ProofMessage | null} proof */
const hasCertificate = (proof) =>
  proof !== null && (proof.lower_bound !== "loss" || proof.upper_bound !== "win");

export class ProofPanel {
  #table;
  #viewSignal;
  #title = el("h2");
  #result = el("p", { "aria-live": "polite", class: "result" });
  #effort = el("p", { class: "faint" });
  #moves = el("div", { class: "known", role: "group", "aria-label": t("proof.moves") });
  #actions = el("div", { class: "row" });
  /** @type {ProofMessage | null} */
  #proof = null;
  /** @type {AbortController | null} the controller of the running search */
  #search = null;
  /** @type {(() => AbortSignal) | null} aborts the previous request for moves, and returns the next one's signal */
  #restartRequest = null;

  /** @param {any} table @param {AbortSignal} signal */
  constructor(table, signal) {
    this.#table = table;
    this.#viewSignal = signal;
    const proveButton = button(
      t("proof.prove"),
      once(() => this.#runProof()),
      { symbol: "check" },
    );
    const children = [proveButton, this.#title, this.#result, this.#moves, this.#effort, this.#actions];
    this.element = el("section", { class: "card knowledge proof" }, children);
  }

  /** Shows the proof's moves at the table's position, until `signal` aborts. @param {AbortSignal} signal */
  follow(signal) {
    this.#restartRequest = latest(signal);
    return this.#renderMoves();
  }

  async #runProof() {
    const { game, node } = this.#table;
    this.#search?.abort();
    const search = (this.#search = new AbortController());
    const signal = AbortSignal.any([search.signal, this.#viewSignal]);
    const title = node.parent
      ? t("proof.title_after", { move: `${numberOf(node)} ${node.move}` })
      : t("proof.title");
    const onclick = once(() => this.#table.goTo(node));
    fill(this.#title, el("button", { type: "button", class: "move", onclick }, title));
    this.#proof = null;
    this.#renderResult();
    this.element.scrollIntoView({ block: "nearest" });
    try {
      await stream("proof", game.line(node), signal, (/** @type {ProofMessage} */ proof) => {
        const isChanged = proof.text !== this.#proof?.text || proof.id !== this.#proof.id;
        this.#proof = proof;
        if (isChanged) this.#renderResult();
        else this.#renderEffort();
      });
    } finally {
      if (this.#search === search) {
        this.#search = null;
        this.#renderResult();
      }
    }
  }

  #renderResult() {
    const proof = this.#proof;
    const isUnproven = !hasCertificate(proof);
    const result = proof ? formatMessage(proof.message, proof.text) : t("proof.result.unknown");
    fill(this.#result, el("strong", {}, isUnproven && this.#search ? t("proof.searching") : result));
    const saveCertificate = async () =>
      saveAs("crownhead.proof", await fetchBlob("proof/certificate", this.#viewSignal, { id: proof?.id }));
    fill(
      this.#actions,
      this.#search && button(t("common.stop"), () => this.#search?.abort()),
      !isUnproven && button(t("proof.save"), once(saveCertificate), { symbol: "save" }),
      proof?.helpful_build &&
        proof.helpful_build[1] <= MAX_DIALOG_PIECES_PER_SIDE &&
        button(t("databases.open"), () => databasesDialog(this.#table.game.variant), { symbol: "build" }),
    );
    this.#renderEffort();
    this.#renderMoves();
  }

  #renderEffort() {
    const proof = this.#proof;
    const sentences = [
      proof?.nodes && t("proof.searched", { total: formatNumber(proof.nodes, COMPACT_FORMAT) }),
      proof?.positions && t("proof.verified", { total: proof.positions }),
      proof?.stop_reason === "draw rules" && t("proof.draw_rules"),
      proof?.stop_reason && proof.stop_reason !== "draw rules" && t("proof.limit"),
      proof?.helpful_build && t("proof.advice"),
    ];
    fill(this.#effort, sentences.filter(Boolean).join(" "));
  }

  async #renderMoves() {
    const signal = this.#restartRequest?.();
    fill(this.#moves);
    if (!signal || signal.aborted || !hasCertificate(this.#proof)) return;
    const { game, node } = this.#table;
    /** @type {{ moves: string[], error?: string }} */
    const { moves, error } = await post(
      "proof/moves",
      { ...game.line(node), id: this.#proof?.id },
      signal,
    ).catch(onRefusal((/** @type {Error} */ refusal) => ({ moves: [], error: refusal.message })));
    const buttons = moves.map((move) =>
      el(
        "button",
        { type: "button", onclick: once(() => this.#table.extend(node, [move])) },
        el("strong", {}, move),
      ),
    );
    const label = error ?? t(moves.length ? "proof.moves" : "proof.no_moves");
    fill(this.#moves, el("span", { class: "faint" }, label), buttons);
  }
}
