// Choosing how a game starts, and who plays it.

import { get, setup } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { explained, field, select, toggle } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { Refusal } from "../lib/notices.js";
import { variantName } from "./words.js";

// A player is a level, which is a number, or the name of one of the server's agents or built-in players.
const isLevel = (player) => typeof player === "number";
export const playerName = (player) => (isLevel(player) ? `Crownhead, level ${player}` : player);
export const asking = (player) => (isLevel(player) ? { level: player } : { agent: player });

/** The levels, with a half step between each two, as [level, text] options. */
function listLevels() {
  return setup.levels.flatMap(({ level }, index) => {
    const name = t(`level.name.${level}`);
    const next = setup.levels[index + 1];
    const between = next && { level: level + 0.5, lower: name, upper: t(`level.name.${next.level}`) };
    return [[level, `${level} · ${name}`], ...(next ? [[between.level, t("level.between", between)]] : [])];
  });
}

/** The built-in players and the agents, as [name, text] options. */
export function listNamedPlayers() {
  const describeMcts = (_, count) => t("player.mcts", { count: Number(count) });
  return [
    ...setup.built_in_players.map((name) => [name, name.replace(/^mcts,simulations=(\d+)$/, describeMcts)]),
    ...setup.agents.map((name) => [name, t("player.agent", { name })]),
  ];
}

export const playerField = (label, player, onchange) =>
  select(label, [...listLevels(), ...listNamedPlayers()], player, onchange);

export function createLevelSlider(level, onchange) {
  const names = new Map(listLevels());
  const range = { min: setup.levels[0].level, max: setup.levels.at(-1).level, step: 0.5, value: level };
  const input = el("input", { type: "range", "aria-label": t("new_game.level"), ...range });
  const levelName = el("strong");
  const draw = () => (input.ariaValueText = levelName.textContent = names.get(input.valueAsNumber));
  input.addEventListener("input", () => draw() && onchange(input.valueAsNumber));
  draw();
  const slider = field([t("new_game.level"), levelName], input);
  slider.classList.add("slider");
  return slider;
}

/** A stored choice may name an agent that this server lacks. */
export const availableOr = (player, level) =>
  isLevel(player) || [...setup.agents, ...setup.built_in_players].includes(player) ? player : level;

export function variantField(variant, onchange) {
  const options = setup.variants.map((name) => [name, variantName(name)]);
  const input = select(t("common.variant"), options, variant, (chosen) => {
    element.lastChild.textContent = t(`variant.rules.${chosen}`);
    onchange(chosen);
  });
  const element = explained(input, t(`variant.rules.${variant}`));
  return element;
}

const plain = (text) =>
  text
    .toLowerCase()
    .replace(/\b\d+\.+/g, " ")
    .replace(/['’]/g, "")
    .replace(/[^a-z0-9]+|(?<=\d)x/g, " ")
    .trim();

/** Is what was typed the start of an opening's moves, a part of its name, or its number as a ballot? */
export function fitsOpening({ moves, name, number }, search) {
  const typed = plain(search);
  const [, marked, digits] = /^\s*(acf\s*#?|ballot\s*#?|#)?\s*(\d+)\s*$/i.exec(search) ?? [];
  if (number === Number(digits)) return true;
  if (marked) return false;
  return (
    `${plain(moves.join(" "))} `.startsWith(typed) || plain(name ?? "").includes(typed.replace(/^the /, ""))
  );
}

/** A search among openings by moves or name. `chosen()` gives one of those left, or the one picked. */
export function openingPicker(route, variant) {
  const search = el("input", { type: "search", "aria-label": t("openings.search") });
  const list = el("select", { size: 5, "aria-label": t("openings.choose") });
  const loading = get(route, undefined, { variant });
  let found = [];

  async function draw() {
    const all = await loading;
    search.placeholder = all[0].name
      ? t("openings.search_by_name")
      : t("openings.search_by_moves", { move: all[0].moves[0] });
    found = all.filter((each) => fitsOpening(each, search.value));
    const options = found.map(({ moves, name, number }) => {
      const text = [moves.join(" "), name, number && `ACF ${number}`].filter(Boolean).join(" · ");
      return el("option", { selected: found.length === 1 }, text);
    });
    fill(
      list,
      el("option", { selected: found.length !== 1 }, t("openings.random", { total: found.length })),
      options,
    );
  }

  async function chosen() {
    await loading;
    if (!found.length) throw new Refusal(t("openings.no_match", { text: search.value }));
    return found[list.selectedIndex - 1] ?? found[Math.floor(Math.random() * found.length)];
  }

  search.addEventListener("input", draw);
  draw();
  return { element: el("div", { class: "stack" }, search, list), chosen };
}

/** Inputs that edit `settings.variant` and `settings.ballot`, and `line()`, which gives the game's start. */
export function openingFields(settings, onvariant = null) {
  const holder = el("div");
  let picker;
  const ballot = toggle(t("new_game.ballot"), settings.ballot, (on) => {
    settings.ballot = on;
    showPicker();
    holder.scrollIntoView({ block: "center" }); // on a small screen it opens below the fold
  });
  const showPicker = () => {
    picker = settings.ballot && openingPicker("ballots", settings.variant);
    fill(holder, picker.element).hidden = !picker;
  };
  showPicker();
  return {
    fields: [
      variantField(settings.variant, (variant) => {
        settings.variant = variant;
        onvariant?.(variant);
        showPicker();
      }),
      explained(ballot, t("new_game.ballot_description")),
      holder,
    ],
    line: async () => ({
      fen: null,
      variant: settings.variant,
      moves: settings.ballot ? (await picker.chosen()).moves : [],
    }),
  };
}

/** The tags of a game that begins now, after the moves of `line`, which neither player chose. */
export function casualTags(names, line) {
  const [date, time] = new Date().toLocaleString("sv").replaceAll("-", ".").split(" ");
  return {
    Event: "Casual game",
    Date: date,
    Time: time,
    Black: names.black,
    White: names.white,
    Result: "*",
    ImposedPlies: String(line.moves.length),
  };
}
