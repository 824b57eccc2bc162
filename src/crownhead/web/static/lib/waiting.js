// A status message for a pending operation, which appears only after a delay.

const DISPLAY_DELAY_MS = 600;
const element = /** @type {HTMLElement} */ (document.getElementById("waiting"));
/** @type {Set<{ text: string }>} */
const pendingMessages = new Set();

const renderMessage = () => (element.textContent = [...pendingMessages].at(-1)?.text ?? "");

/**
 * @template T
 * @param {string} text
 * @param {Promise<T>} promise
 */
export function whileSaying(text, promise) {
  const message = { text };
  const timer = setTimeout(() => pendingMessages.add(message) && renderMessage(), DISPLAY_DELAY_MS);
  return promise.finally(() => {
    clearTimeout(timer);
    if (pendingMessages.delete(message)) renderMessage();
  });
}
