// Watch the engine play itself.

import { follow, sheetOrBlank, show } from "../collection/desk.js";
import { Sheet } from "../collection/sheet.js";
import { endGame, hasResult } from "../game/endings.js";
import { onwardButtons } from "../game/exchange.js";
import { asking, availableOr, casualTags, openingFields, playerField, playerName } from "../game/start.js";
import { Table } from "../game/table.js";
import { GameTree } from "../game/tree.js";
import { capitalised, playersOf, shownScore } from "../game/words.js";
import { post } from "../lib/api.js";
import { button, card, relabel, row } from "../lib/dom.js";
import { choice, dialog } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { notify, onRefusal } from "../lib/notices.js";
import { remember, settingsOf } from "../lib/store.js";
import { sleep } from "../lib/tasks.js";

const PAUSE_MS = 1000; // between moves, at normal speed
const SPEEDS = [
  [0.4, t("watch.slow")],
  [1, t("watch.normal")],
  [3, t("watch.fast")],
  [20, t("watch.blitz")],
];
const COLORS = ["black", "white"];
const DEFAULTS = { ballot: true, black: 7, white: 7, speed: 1 };
let startsAtOnce = false;

/** Its note "watch" has the `players` who play on, and lists the `levels` that have made a move for each colour. */
function sheetFrom(line, settings) {
  const tags = casualTags({ black: playerName(settings.black), white: playerName(settings.white) }, line);
  const notes = {
    watch: { levels: { black: [], white: [] }, players: { black: settings.black, white: settings.white } },
  };
  return new Sheet({ kind: "watched", game: GameTree.fromLine(line, tags).toJSON(), notes });
}

export async function watch(signal) {
  const settings = settingsOf("settings.watch", DEFAULTS);
  for (const color of COLORS) settings[color] = availableOr(settings[color], DEFAULTS[color]);
  const sheet = await sheetOrBlank("watch", signal, (variant) => sheetFrom({ variant, moves: [] }, settings));
  const { game, notes } = sheet;
  // A game goes on with its own players, whoever has been watched since.
  const players = (notes.watch.players ??= {});
  for (const color of sheet.isInProgress ? COLORS : []) {
    const own = players[color] ?? notes.watch.levels[color].at(-1) ?? settings[color];
    players[color] = settings[color] = availableOr(own, settings[color]);
    if (players[color] !== own)
      notify(t(`watch.substitute.${color}`, { agent: own, player: playerName(players[color]) }));
  }
  const table = new Table(signal, onposition, { name: "watch" });
  const pauseButton = button("", () => setRunning(!running), { primary: true });
  let running = startsAtOnce;
  let expected = game.end(); // the node that play has reached: going to any other pauses it
  startsAtOnce = false;

  function setRunning(now) {
    [running, expected] = [now, table.node];
    drawButton();
    table.refresh();
  }

  function drawButton() {
    relabel(
      pauseButton,
      running ? t("watch.pause") : table.node.parent ? t("watch.resume") : t("common.start"),
      running ? "pause" : "play",
    );
  }

  function drawNames() {
    const waiting = COLORS.filter((color) => !notes.watch.levels[color].length);
    const chosen = Object.fromEntries(waiting.map((color) => [color, playerName(settings[color])]));
    table.stage.name({ ...playersOf(game), ...chosen });
  }

  async function onposition(position, signal) {
    const { node } = table;
    if (position.outcome && table.atEnd && !hasResult(game)) {
      game.tags.Result = position.outcome.result;
      sheet.save({}, { ifCurrent: true });
    }
    const isOver = table.atEnd && hasResult(game);
    running &&= node === expected && !isOver;
    table.speed = Math.min(3, Math.max(1, settings.speed));
    table.stage.showScore(node.score ?? null);
    drawNames();
    drawButton();
    pauseButton.disabled = isOver;
    table.say(table.state, running ? "busy" : "");
    if (!running) return;
    const player = settings[position.turn];
    const forfeited = onRefusal((refusal) => {
      if (!refusal.forfeit) throw refusal;
      endGame(game, position.turn, refusal.message);
      enrol(position.turn, player);
      table.refresh();
    });
    const thinking =
      table.atEnd && post("move", { ...game.line(), ...asking(player) }, signal).catch(forfeited);
    const [answer] = await Promise.all([thinking, sleep(PAUSE_MS / settings.speed, signal)]);
    signal.throwIfAborted();
    // The move joins the game only as it is shown, so a pause leaves none unseen.
    expected = answer ? add(answer, position.turn, player) : node.children[0];
    table.goTo(expected);
  }

  /** Saves the game, with the player named among those who played a colour. */
  function enrol(color, player) {
    const { levels } = notes.watch;
    levels[color] = [...new Set([...levels[color], player])];
    game.tags[capitalised(color)] = levels[color].map(playerName).join(" / ");
    sheet.save({ watch: notes.watch }, { ifCurrent: true });
  }

  function add({ move, score }, color, player) {
    const node = Object.assign(game.extend(table.node, [move]), {
      score: score && shownScore(score, color, game.variant),
    });
    enrol(color, player);
    return node;
  }

  function newGame() {
    const chosen = { variant: game.variant, ballot: settings.ballot };
    const opening = openingFields(chosen);
    dialog(t("common.new_game"), opening.fields, t("common.start"), async (signal) => {
      const line = await opening.line();
      signal.throwIfAborted();
      remember("settings.watch", { ballot: chosen.ballot });
      startsAtOnce = true;
      show("watch", sheetFrom(line, settings));
    });
  }

  const changing = (name) => (value) => {
    settings[name] = value;
    if (name in players && sheet.isInProgress) {
      players[name] = value;
      sheet.save({ watch: notes.watch }, { ifCurrent: true });
    }
    remember("settings.watch", { [name]: value });
    table.refresh();
  };
  table.onselect = (node) => {
    running = false;
    table.load(game, node);
  };
  table.resume(game, { atSamePlace: false });
  drawButton();
  follow("watch", signal);
  return table.layout(
    [pauseButton, button(t("common.new_game"), newGame, { symbol: "plus" })],
    card(
      choice(t("watch.speed"), SPEEDS, settings.speed, changing("speed")),
      row(COLORS.map((color) => playerField(t(`watch.level.${color}`), settings[color], changing(color)))),
    ),
    card(
      table.opening,
      table.list.element,
      onwardButtons(table, () => sheet),
    ),
  );
}
