// Imports a PDN file that is dropped on a view, and opens its first game.

import { readOrAsk } from "../collection/importing.js";
import { bringFile } from "./bringing.js";
import { currentVariant } from "./current.js";

/** @param {AbortSignal} signal the view's */
export function acceptDroppedFiles(signal) {
  /** @param {DragEvent} event */
  async function handleDrop(event) {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    await readOrAsk(
      { variant: currentVariant() },
      (options) => bringFile(file.name, file, options, signal),
      file,
    );
  }
  document.addEventListener("dragover", (event) => event.preventDefault(), { signal });
  document.addEventListener("drop", handleDrop, { signal });
}
