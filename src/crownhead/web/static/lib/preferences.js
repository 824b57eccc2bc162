// The settings that hold for every view.

import { iconButton } from "./dom.js";
import { choice, dialog, select, toggle } from "./forms.js";
import { chooseLanguage, getChosenLanguage, t } from "./i18n.js";
import { remember, settingsOf } from "./store.js";
import { LANGUAGES } from "./translator.js";

export const preferences = settingsOf("preferences", {
  theme: "system",
  numbers: true,
  allNumbers: false,
  sound: true,
});

export function applyPreferences() {
  const numbers = preferences.numbers ? (preferences.allNumbers ? "squares" : "edges") : "none";
  Object.assign(document.documentElement.dataset, { theme: preferences.theme, numbers });
}

addEventListener("storage", () => {
  Object.assign(preferences, settingsOf("preferences"));
  applyPreferences();
});

function setter(name) {
  return (value) => {
    preferences[name] = value;
    remember("preferences", { [name]: value });
    applyPreferences();
  };
}

export function preferencesButton() {
  const themes = [
    ["system", t("preferences.theme_system")],
    ["light", t("preferences.theme_light")],
    ["dark", t("preferences.theme_dark")],
  ];
  const languages = [[null, t("preferences.browser_language")], ...Object.entries(LANGUAGES)];
  const changeLanguage = (chosenLanguage) =>
    chooseLanguage(chosenLanguage).catch(() => {
      document.querySelector("dialog[open] .problem").textContent = t("preferences.language_failed");
    });
  const fields = () => [
    select(t("preferences.language"), languages, getChosenLanguage(), changeLanguage),
    choice(t("preferences.theme"), themes, preferences.theme, setter("theme")),
    toggle(t("preferences.square_numbers"), preferences.numbers, setter("numbers")),
    toggle(t("preferences.all_numbers"), preferences.allNumbers, setter("allNumbers")),
    toggle(t("preferences.sound"), preferences.sound, setter("sound")),
  ];
  return iconButton(t("preferences.title"), "settings", () =>
    dialog(t("preferences.title"), fields(), t("common.done")),
  );
}
