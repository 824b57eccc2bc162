// The dialog that starts a game in Play.

import { Sheet } from "../collection/sheet.js";
import { el, fill, row } from "../lib/dom.js";
import { choice, dialog, field, select, toggle } from "../lib/forms.js";
import { t } from "../lib/i18n.js";
import { remember, settingsOf } from "../lib/store.js";
import { currentVariant } from "./current.js";
import { getDefaultColor, getRematchSettings } from "./game-settings.js";
import { rulesOf } from "./rules.js";
import {
  availableOr,
  casualTags,
  createLevelSlider,
  listNamedPlayers,
  openingFields,
  playerName,
} from "./start.js";
import { GameTree } from "./tree.js";
import { opponent } from "./words.js";

const DEFAULTS = {
  opponent: 3, // or null, for a second person
  ballot: false,
  timed: false,
  minutes: 5,
  increment: 3,
  name: "",
  otherName: "",
};
const ENGINE = Symbol("the opponent whose level the slider sets");
const COLORS = [
  ["black", t("color.black")],
  ["random", t("new_game.random_color")],
  ["white", t("color.white")],
];

function storedSettings(variant) {
  const settings = settingsOf("settings.play", DEFAULTS);
  const [previousFirstMover, firstMover] = [settings.variant, variant].map(
    (name) => rulesOf(name)?.first_mover,
  );
  return {
    ...settings,
    color: getDefaultColor(settings.color, previousFirstMover, firstMover),
    variant,
    opponent: settings.opponent && availableOr(settings.opponent, DEFAULTS.opponent),
  };
}

/** A game from `line`. Its note "play" has what the view needs to go on with it. */
function sheetFrom(line, settings) {
  const color = settings.color === "random" ? (Math.random() < 0.5 ? "black" : "white") : settings.color;
  const other = settings.opponent ? playerName(settings.opponent) : settings.otherName || "Friend";
  const tags = casualTags({ [color]: settings.name || "You", [opponent(color)]: other }, line);
  const play = { color, opponent: settings.opponent, given: line.moves.length };
  if (settings.timed) {
    const [seconds, { increment }] = [Math.round(60 * settings.minutes), settings];
    play.time = { increment, left: { black: seconds, white: seconds } };
    tags.TimeControl = `${seconds}+${increment}`;
  }
  return new Sheet({ kind: "played", game: GameTree.fromLine(line, tags).toJSON(), notes: { play } });
}

/** The game that a first visit shows. */
export function firstGame(variant) {
  const color = rulesOf(variant).first_mover;
  return sheetFrom({ variant, moves: [] }, { ...storedSettings(variant), color, timed: false });
}

/** A game between the same players, from the same position or opening. */
export function createRematch({ game, notes: { play } }) {
  const line = game.line();
  return sheetFrom({ ...line, moves: line.moves.slice(0, play.given) }, getRematchSettings(game.tags, play));
}

/** Asks for the settings of a game, which starts `from` a { line, turn } if that is given. */
export function askForGame(onstart, from = null) {
  const settings = { ...storedSettings(currentVariant()), ...(from && { color: from.turn }) };
  const input = (label, name, attributes) => {
    const oninput = ({ target }) =>
      (settings[name] = attributes.type ? target.valueAsNumber : target.value.trim());
    return field(label, el("input", { value: settings[name], oninput, ...attributes }));
  };
  const otherName = input(t("new_game.other_name"), "otherName", {
    placeholder: t("player.friend"),
    maxlength: 60,
  });
  const times = el(
    "fieldset",
    { class: "row bare" },
    input(t("new_game.minutes"), "minutes", {
      type: "number",
      min: 0.1,
      max: 600,
      step: "any",
      required: true,
    }),
    input(t("new_game.increment"), "increment", { type: "number", min: 0, max: 600, required: true }),
  );
  const change = (name) => (value) => {
    settings[name] = value;
    otherName.hidden = settings.opponent !== null;
    levelSlider.hidden = typeof settings.opponent !== "number";
    times.hidden = times.disabled = !settings.timed;
  };
  let level = typeof settings.opponent === "number" ? settings.opponent : DEFAULTS.opponent;
  const levelSlider = createLevelSlider(level, (chosen) => change("opponent")((level = chosen)));
  const opponents = [[ENGINE, "Crownhead"], [null, t("new_game.person")], ...listNamedPlayers()];
  const opponentField = select(
    t("new_game.opponent"),
    opponents,
    settings.opponent === level ? ENGINE : settings.opponent,
    (chosen) => change("opponent")(chosen === ENGINE ? level : chosen),
  );
  // The colour follows the variant, until the user chooses one.
  let isColorChosen = false;
  const colorField = el("div", { onclick: ({ target }) => (isColorChosen ||= target.type === "radio") });
  const drawColor = () =>
    fill(colorField, choice(t("new_game.color"), COLORS, settings.color, change("color")));
  const followVariant = (variant) => {
    if (!isColorChosen) settings.color = storedSettings(variant).color;
    drawColor();
  };
  const opening = !from && openingFields(settings, followVariant);
  const [variantInput, ...ballotInputs] = opening.fields ?? [];
  const fields = [
    variantInput,
    opponentField,
    levelSlider,
    drawColor(),
    row(input(t("new_game.name"), "name", { placeholder: t("player.you"), maxlength: 60 }), otherName),
    toggle(t("new_game.clocks"), settings.timed, change("timed")),
    times,
    ballotInputs,
  ];
  change("timed")(settings.timed);
  const title = from ? t("new_game.from_position") : t("common.new_game");
  dialog(title, fields, t("common.start"), async (signal) => {
    const line = from?.line ?? (await opening.line());
    signal.throwIfAborted();
    // The colour for one position is no preference for later games.
    const { color, variant, ...otherSettings } = settings;
    remember("settings.play", from ? otherSettings : settings);
    onstart(sheetFrom(line, settings));
  });
}
