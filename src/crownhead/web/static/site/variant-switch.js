// The choice of another variant, for a view whose own variant could not be loaded.

import { currentVariant, makeCurrent } from "../game/current.js";
import { variantName } from "../game/words.js";
import { setup } from "../lib/api.js";
import { dialog, select } from "../lib/forms.js";
import { t } from "../lib/i18n.js";

/** Returns a list that changes the page's current variant. @param {() => unknown} [onchange] */
export function createVariantSwitch(onchange) {
  const options = setup.variants.map((/** @type {string} */ name) => [name, variantName(name)]);
  return select(t("common.variant"), options, currentVariant(), (/** @type {string} */ variant) => {
    makeCurrent(variant);
    onchange?.();
  });
}

/** @param {(variant: string) => unknown} onconfirm */
export const promptForAvailableVariant = (onconfirm) =>
  dialog(t("site.choose_variant"), createVariantSwitch(), t("common.done"), () =>
    onconfirm(currentVariant()),
  );
