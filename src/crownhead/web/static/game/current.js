// The page's current variant, which is that of the last board shown. It applies to new games and to input that
// names no variant. A new tab inherits it from the tab that last set it.

import { setup } from "../lib/api.js";
import { keepForTab, remember, settingsOf, tabState } from "../lib/store.js";

/** @returns {string} */
export function currentVariant() {
  const candidates = [
    tabState("variant"),
    settingsOf("current").variant,
    settingsOf("settings.play").variant,
  ];
  return candidates.find((variant) => setup.variants.includes(variant)) ?? setup.variants[0];
}

/** @param {string} variant */
export function makeCurrent(variant) {
  keepForTab("variant", variant);
  remember("current", { variant });
}
