// Changing the game on a table: its comments, marks, lines and tags, with undo and redo.
// Notes are added to a record. Other moves than those played go into a study of it.

import { el, fill, iconButton, once, row } from "../lib/dom.js";
import { dialog, field, select } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { Refusal } from "../lib/notices.js";
import { reopen } from "./endings.js";
import { GameTree, indicesOf, numberOf, pathTo } from "./tree.js";
import { markOf, MARKS, NAG_MARKS, playersOf } from "./words.js";
import { resultText, winFor } from "./rules.js";

const MOST_UNDONE = 200;
const TAG_LABELS = {
  __proto__: null,
  Black: t("color.black"),
  White: t("color.white"),
  Event: t("tag.event"),
  Site: t("tag.site"),
  Date: t("tag.date"),
  Round: t("tag.round"),
};
const USUAL_TAGS = Object.keys(TAG_LABELS);
const SETTLED_TAGS = ["Result", "FEN", "GameType", "Variant", "Setup", "SetUp", "PlyCount"];
export const resultsOf = (variant) => [
  ["*", t("annotator.unfinished")],
  ...[
    [winFor("black", variant), t("annotator.won.black")],
    ["1/2-1/2", t("result.draw")],
    [winFor("white", variant), t("annotator.won.white")],
  ].map(([result, words]) => [result, `${resultText(result, variant).replaceAll("1/2", "½")}: ${words}`]),
];

export class Annotator {
  #sheet;
  #table;
  #onstudy;
  #path = []; // where the table stood before the change in hand
  #typedInto = null; // a run of keys in one box is undone as one change
  #comments = el("div", { class: "stack" });
  #marks = Object.entries(MARKS).map(([mark, meaning]) => {
    const onclick = once(() => this.#mark(mark));
    return el(
      "button",
      { type: "button", title: meaning, "aria-label": `${mark} ${meaning}`, onclick },
      mark,
    );
  });
  #undo = iconButton(t("common.undo"), "undo", () => this.#travel("past", "future"));
  #redo = iconButton(t("annotator.redo"), "redo", () => this.#travel("future", "past"));
  #promote = iconButton(t("annotator.promote"), "promote", () =>
    this.#changeLines((game, node) => game.promote(node) ?? node),
  );
  #remove = iconButton(
    t("annotator.delete"),
    "remove",
    once(
      () => this.#table.node.parent && this.#changeLines((game, node) => game.remove(node) ?? node.parent),
    ),
  );
  tools = [
    this.#undo,
    this.#redo,
    this.#promote,
    this.#remove,
    iconButton(t("annotator.edit_tags"), "tag", () => this.#editTags()),
  ];
  element = el(
    "div",
    { class: "stack" },
    el("div", { class: "marks", role: "group", "aria-label": t("annotator.mark") }, this.#marks),
    this.#comments,
  );

  /** `onstudy(sheet)` hears that the work goes on in a study. */
  constructor(sheet, table, signal, onstudy) {
    [this.#sheet, this.#table, this.#onstudy] = [sheet, table, onstudy];
    table.onchange = (last) => {
      const { game } = table;
      const isLonger = last === game.end() && this.#hasOtherMoves();
      // A problem's result is its task, which stays as the solution is entered.
      if (isLonger && !game.fen) reopen(game);
      this.#commit();
    };
    const onkeydown = (event) => {
      const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
      if (!["z", "y"].includes(key) || event.target.closest("input:not([type=checkbox]), textarea, dialog"))
        return;
      event.preventDefault();
      (key === "y" || event.shiftKey ? this.#redo : this.#undo).click();
    };
    document.addEventListener("keydown", onkeydown, { signal });
  }

  /** Shows the notes of the move that the table has come to. */
  follow() {
    const { node } = this.#table;
    const values = { move: node.parent && `${numberOf(node)} ${node.move}` };
    const subject = node.parent ? "move" : "game";
    const boxes = [
      node.starting_comment && ["starting_comment", t(`annotator.comment_before.${subject}`, values)],
      ["comment", t(`annotator.comment_on.${subject}`, values)],
      node.closing_comment && ["closing_comment", t(`annotator.comment_after.${subject}`, values)],
    ];
    [this.#path, this.#typedInto] = [indicesOf(node), null];
    fill(
      this.#comments,
      boxes.map((box) => box && this.#commentBox(node, ...box)),
    );
    this.#drawTools();
  }

  #commentBox(node, name, label) {
    const box = el(
      "textarea",
      { rows: 2, class: "prose", "aria-label": label, placeholder: label },
      node[name],
    );
    box.addEventListener("input", () => {
      // PDN has no way to write these inside a comment.
      const cursor = box.selectionStart;
      if (/[{}]/.test(box.value)) {
        box.value = box.value.replaceAll("{", "(").replaceAll("}", ")");
        box.setSelectionRange(cursor, cursor);
      }
      node[name] = box.value;
      this.#commit(box);
      this.#table.drawList();
    });
    return box;
  }

  #drawTools() {
    const { game, node } = this.#table;
    this.#undo.disabled = !this.#sheet.history.past.length;
    this.#redo.disabled = !this.#sheet.history.future.length;
    this.#promote.disabled = game.end(node) === game.end();
    this.#remove.disabled = !node.parent;
    for (const button of this.#marks) {
      button.disabled = !node.parent;
      button.setAttribute("aria-pressed", button.textContent === markOf(node));
    }
  }

  #hasOtherMoves() {
    const { game, text } = this.#sheet;
    return String(game.line().moves) !== String(new GameTree(JSON.parse(text)).line().moves);
  }

  /** The table's tree, with the change in hand, passes to a new sheet. The record goes back to what was saved. */
  #beginStudy() {
    const [record, study] = [this.#sheet, this.#sheet.study()];
    [record.game, study.game] = [study.game, record.game];
    [record.history, study.history] = [study.history, record.history];
    reopen(study.game);
    this.#onstudy((this.#sheet = study));
  }

  #commit(box = null, { correct = false } = {}) {
    if (JSON.stringify(this.#sheet.game) === this.#sheet.text) return;
    if (this.#sheet.isRecord && this.#hasOtherMoves()) this.#beginStudy();
    const { history, text } = this.#sheet;
    if (!box || box !== this.#typedInto)
      history.past = [...history.past.slice(-MOST_UNDONE), { text, path: this.#path }];
    [history.future, this.#typedInto] = [[], box];
    this.#sheet.save({ analyse: {} }, { correct });
    this.#drawTools();
  }

  #travel(from, to) {
    const [sheet, table] = [this.#sheet, this.#table];
    const step = sheet.history[from].pop();
    if (!step) return;
    sheet.history[to].push({ text: sheet.text, path: indicesOf(table.node) });
    sheet.game = new GameTree(JSON.parse(step.text));
    sheet.save({ analyse: {} }, { correct: true });
    table.stage.name(playersOf(sheet.game));
    table.load(sheet.game, sheet.game.nodeAt(step));
    this.#drawTools();
  }

  #mark(mark) {
    const { node } = this.#table;
    node.mark = markOf(node) === mark ? "" : mark;
    node.nags = node.nags?.filter((nag) => !NAG_MARKS[nag]);
    this.#commit();
    this.#table.drawList();
  }

  /** `change` gives the node to show. A result goes when the ending that it stood for does. */
  #changeLines(change) {
    const { game, node } = this.#table;
    const end = game.end();
    const shown = change(game, node);
    const isOnlyShorter = pathTo(end).includes(game.end()) && !end.position?.outcome;
    if (game.end() !== end && !isOnlyShorter) reopen(game);
    this.#commit();
    this.#table.load(game, shown);
  }

  #editTags() {
    const { game, stage } = this.#table;
    const names = [...new Set([...USUAL_TAGS, ...Object.keys(game.tags)])].filter(
      (name) => !SETTLED_TAGS.includes(name),
    );
    const inputs = new Map(names.map((name) => [name, el("input", { value: game.tags[name] ?? "" })]));
    const [newName, newValue] = [
      el("input", { pattern: "[A-Za-z]\\w*", placeholder: "Annotator" }),
      el("input"),
    ];
    const { outcome } = game.end().position ?? {};
    const reason = game.tags.Termination;
    const stated = game.tags.Result ?? "*";
    let result = stated === "*" ? (outcome?.result ?? stated) : stated;
    const isPossible = ([each]) => !outcome || each === result || each === outcome.result;
    const results = resultsOf(game.variant).filter(isPossible);
    const fields = el(
      "div",
      { class: "pairs" },
      [...inputs].map(([name, input]) => field(TAG_LABELS[name] ?? name, input)),
      row(select(t("tag.result"), results, result, (chosen) => (result = chosen))),
      row(field(t("annotator.new_tag"), newName), field(t("annotator.new_tag_value"), newValue)),
    );
    dialog(t("annotator.tags"), fields, t("common.save"), () => {
      const added = newName.value.replace(/^./, (first) => first.toUpperCase());
      if (SETTLED_TAGS.some((name) => name.toLowerCase() === added.toLowerCase()))
        throw new Refusal(t("annotator.derived_tag", { tag: added }));
      if (!added && newValue.value) throw new Refusal(t("annotator.unnamed_tag"));
      for (const [name, { value }] of added ? [...inputs, [added, newValue]] : inputs) {
        if (value.trim()) game.tags[name] = value.trim();
        else delete game.tags[name];
      }
      const keepsOldReason = game.tags.Termination === reason;
      if (result !== stated && keepsOldReason) reopen(game);
      game.tags.Result = result;
      this.#commit(null, { correct: true });
      stage.name(playersOf(game));
      this.#table.refresh();
    });
  }
}
