// A Crazy Eights bot. Try it with `arena check .` and `arena run . random greedy`.
// @ts-check
"use strict";

const { serve } = require("./arena.js");

/**
 * Return one of `turn.legal`. `console.log(turn)` shows what you know; `arena logs` shows what you print.
 *
 * @param {import("./arena.js").Turn} turn
 * @param {import("./arena.js").Game} game
 * @returns {import("./arena.js").Action}
 */
function choose(turn, game) {
  const plays = turn.legal.filter((action) => action.kind === "play");
  // Where "last card" is due, the forms that call it come first.
  if (plays.length === 0 || plays[0].call) return turn.legal[0];
  // Some variants let a turn go on with more cards of one rank.
  const several = plays.find((action) => action.more);
  if (several) return several;
  // A first idea: keep wild cards, which name a suit, until nothing else fits.
  // A second, for you: when you do play one, name the suit that you hold most of.
  const plain = plays.filter((action) => !action.suit);
  const options = plain.length > 0 ? plain : plays;
  return options[Math.floor(game.random() * options.length)];
}

serve(choose);
