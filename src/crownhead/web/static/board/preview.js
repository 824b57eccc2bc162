// A preview board beside a list, which shows the position of the hovered or focused row.

import { rulesOf } from "../game/rules.js";
import { GameTree } from "../game/tree.js";
import { latest } from "../lib/tasks.js";
import { Stage } from "./stage.js";

/**
 * @typedef {object} PreviewPosition
 * @property {string} variant
 * @property {string | null} [fen]
 * @property {string[]} [moves]
 * @property {string} [bottom] the color at the bottom of the board
 * @property {Record<string, string>} [arrows] arrow kinds, by move notation
 */

/** @param {AbortSignal} signal */
export function createPreview(signal) {
  const stage = new Stage();
  const renewSignal = latest(signal);

  /** @param {PreviewPosition} previewPosition */
  async function showPosition({ variant, fen = null, moves = [], bottom, arrows = {} }) {
    const game = GameTree.fromLine({ variant, fen, moves }, {});
    const position = await game.position(game.end(), renewSignal());
    stage.showVariant(variant);
    stage.orient(bottom ?? rulesOf(variant).first_mover);
    stage.show(position);
    /** @type {{ notation: string, route: number[] }[]} */
    const legalMoves = position.legal_moves;
    const arrowMoves = legalMoves.filter(({ notation }) => notation in arrows);
    stage.board.drawArrows(arrowMoves.map(({ notation, route }) => ({ route, kind: arrows[notation] })));
  }

  /** Returns the event handlers that make a row preview a position. @param {PreviewPosition} previewPosition */
  const getHoverHandlers = (previewPosition) => ({
    onfocus: () => showPosition(previewPosition),
    onmouseenter: () => showPosition(previewPosition),
  });
  return { element: stage.element, showPosition, getHoverHandlers };
}
