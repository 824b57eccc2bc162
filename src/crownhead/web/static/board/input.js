// Turns mouse, touch and keyboard into presses and drops on squares.

import { cellOf, sizeOf, squareAt, translation } from "./geometry.js";

const DRAG_THRESHOLD = 0.12; // of a square's width
const CLICK_AFTER_RELEASE_MS = 1000; // at most
const KEY_STEPS = { ArrowLeft: [-2, 0], ArrowRight: [2, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * `handler` has grab(square), which says whether the piece there may be dragged; drop(target, origin, wasGrabbed),
 * whose target is undefined off the dark squares; and press(square, wasGrabbed), for a click or tap.
 */
export function listen(board, handler) {
  listenToPointer(board, handler);
  listenToKeys(board, handler);
}

function listenToPointer(board, handler) {
  const { element } = board;
  let down = null;

  function locate(event) {
    const [box, size] = [element.getBoundingClientRect(), sizeOf(board)];
    return [(size * (event.clientX - box.left)) / box.width, (size * (event.clientY - box.top)) / box.height];
  }
  const squareUnder = (event) => squareAt(...locate(event).map(Math.floor), board);

  // Only the release acts. A touch that becomes a scroll is cancelled instead, and so plays nothing.
  function release(event) {
    if (!down || !event.isPrimary) return;
    const { square, piece, moved } = down;
    down = null;
    piece?.classList.remove("dragged");
    board.settle(square);
    if (event.type !== "pointerup") return;
    const target = squareUnder(event);
    if (target !== square) handler.drop(target, square, Boolean(piece));
    else if (!piece || !moved) handler.press(square, Boolean(piece));
  }

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    // The board takes no focus from a pointer, so the arrow keys still step through the game.
    event.preventDefault();
    document.activeElement?.blur();
    const square = squareUnder(event);
    if (!square) return;
    down = { square, piece: handler.grab(square) ? board.pieces.get(square) : null, start: locate(event) };
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (!down?.piece || !event.isPrimary) return;
    const [x, y] = locate(event);
    down.moved ||= Math.hypot(x - down.start[0], y - down.start[1]) > DRAG_THRESHOLD;
    if (!down.moved) return;
    down.piece.classList.add("dragged");
    const last = sizeOf(board) - 1;
    down.piece.style.translate = translation([x, y].map((cell) => Math.min(last, Math.max(0, cell - 0.5))));
  });
  element.addEventListener("pointerup", release);
  element.addEventListener("pointercancel", release);
}

function listenToKeys(board, handler) {
  // A click that no pointer began comes from the keyboard or a screen reader.
  // It goes by time, since the click of one quick tap may arrive after the next has begun.
  let pointedAt = -Infinity;
  board.element.addEventListener("pointerup", ({ timeStamp }) => (pointedAt = timeStamp));
  board.element.addEventListener("click", (event) => {
    const square = Number(event.target.closest(".square")?.dataset.square);
    const isPointed = event.detail && event.timeStamp - pointedAt < CLICK_AFTER_RELEASE_MS;
    if (square && !isPointed) handler.press(square, false);
  });
  board.element.addEventListener("focusin", ({ target }) => {
    for (const element of board.squares.values()) element.tabIndex = element === target ? 0 : -1;
  });
  board.element.addEventListener("keydown", (event) => {
    const step = KEY_STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const [column, row] = cellOf(Number(event.target.dataset.square), board);
    // Dark squares zigzag down a pair of columns.
    const next = squareAt(step[1] ? column ^ 1 : column + step[0], row + step[1], board);
    board.squares.get(next)?.focus();
  });
}
