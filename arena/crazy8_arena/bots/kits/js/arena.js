// Talks to the arena for bot.js, in lines of JSON. You need not change this file.
// @ts-check
"use strict";

/**
 * @typedef {object} Turn A choice to make.
 * @property {string[]} hand Your cards, like "8H".
 * @property {Action[]} legal What you may do: two or more actions, plays first.
 * @property {string} top The top card of the discard pile.
 * @property {string | null} suit The suit to follow; null while the dealer has yet to name one.
 * @property {boolean} top_is_wild The top card was played as a wild, so its rank cannot be followed.
 * @property {number[]} counts Hand sizes by seat.
 * @property {number} stock Cards in the stock.
 * @property {number[]} scores Totals by seat.
 * @property {1 | -1} direction 1 while play moves to higher seats.
 * @property {number} pick_up Cards you must take unless you pass the pick-up on or cancel it.
 * @property {number} drawn Cards you have drawn in this turn.
 * @property {number} played Cards you have played in this turn, each with `more`. Above 0, you must play another.
 * @property {number} dealer
 * @property {number} round From 0.
 * @property {number} move Moves made so far in this game, by everyone.
 * @property {Event[]} events What has happened since your last turn in this game.
 * @property {number} game Which game this is: many are played side by side.
 * @property {number} seed What `game.random` is seeded with.
 */

/**
 * @typedef {object} Action
 * @property {"play" | "draw" | "pass" | "take" | "name_suit"} kind
 * @property {string} [card] The card played.
 * @property {string} [suit] The suit named, as with a wild card.
 * @property {true} [call] Whether "last card" is called.
 * @property {true} [more] The turn goes on with another card of this rank. Only some variants allow it.
 */

/**
 * @typedef {{type: "deal", dealer: number, counts: number[], starter: string, redrawn: string[], hand: string[]}
 *   | {type: "play", seat: number, card: string, suit?: string, call?: true, more?: true}
 *   | {type: "draw", seat: number, card?: string}
 *   | {type: "pass", seat: number}
 *   | {type: "penalty", seat: number, count: number, cards?: string[]}
 *   | {type: "name_suit", seat: number, suit: string}
 *   | {type: "reshuffle"}
 *   | {type: "round_end", end: "out" | "blocked" | "move_limit", points: number[]}
 * } Event You see the cards of a draw or a penalty only if they are yours.
 */

/** @typedef {{name: string, rank: string, suit: string | null, points: number, wild_points: number}} Card */

/**
 * @typedef {object} Setup What is the same in all your games.
 * @property {number} players
 * @property {number} seat Yours, from 0.
 * @property {string[]} suits
 * @property {Card[]} cards
 * @property {Record<string, any>} rules The variant's settings.
 * @property {Record<string, number>} params The [params] of bot.toml, as in `game.setup.params.keep`.
 * @property {number} move_ms The time that you may take for a choice, on average.
 * @property {number} reserve_ms The most that you may take for one.
 */

/**
 * @typedef {object} Game One game, from your first turn in it to its end.
 * @property {Setup} setup
 * @property {Record<string, Card>} cards By name: `game.cards["8H"].suit` is "H".
 * @property {() => number} random Like `Math.random`, but seeded, so that tournaments repeat exactly.
 * @property {Record<string, any>} memory Yours, for whatever you want to know at your next turn.
 * @property {string} [note] Set it to see the text beside this move in the replay.
 */

// Answers are written together, which is much faster. But the clock regains time only when they arrive.
const HOLD_MS = 5;

/** @param {(turn: Turn, game: Game) => Action} choose */
function serve(choose) {
  console.log = console.info = console.debug = console.error; // stdout is for answers

  /** @type {Map<number, Game>} */
  const games = new Map();
  /** @type {Pick<Game, "setup" | "cards">} */
  let table;

  /** @param {any} message */
  function replyTo(message) {
    if (message.type === "turn") {
      let game = games.get(message.game);
      if (!game) games.set(message.game, (game = { ...table, random: seeded(message.seed), memory: {} }));
      return JSON.stringify(answer(choose, message, game)) + "\n";
    }
    if (message.type === "game_over") games.delete(message.game);
    if (message.type !== "setup") return "";
    table = { setup: message, cards: Object.fromEntries(message.cards.map((/** @type {Card} */ c) => [c.name, c])) };
    return '{"ready": true}\n';
  }

  let unfinished = "";
  process.stdin.setEncoding("utf8").on("data", (text) => {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop() ?? "";
    let replies = "";
    let due = Date.now() + HOLD_MS;
    for (const line of lines) {
      replies += replyTo(JSON.parse(line));
      if (Date.now() >= due) {
        process.stdout.write(replies);
        replies = "";
        due = Date.now() + HOLD_MS;
      }
    }
    process.stdout.write(replies);
  });
}

/**
 * A mistake in `choose` costs one game, and `arena logs` shows it.
 *
 * @param {(turn: Turn, game: Game) => Action} choose
 * @param {Turn} turn
 * @param {Game} game
 */
function answer(choose, turn, game) {
  const legal = [...turn.legal]; // `choose` may sort its own
  game.note = undefined;
  try {
    const action = choose(turn, game);
    const choice = legal.findIndex(
      (it) =>
        it.kind === action?.kind &&
        it.card === action.card &&
        it.suit === action.suit &&
        !it.call === !action.call &&
        !it.more === !action.more,
    );
    if (choice >= 0) return { choice, note: game.note };
    const returned = action instanceof Promise ? "a promise" : JSON.stringify(action);
    return { choice: 0, problem: `choose returned ${returned}, which is not one of turn.legal` };
  } catch (error) {
    // The last line is shown as the summary.
    return { choice: 0, problem: `${error instanceof Error ? error.stack : ""}\n${error}` };
  }
}

/**
 * A counter, mixed by multiplying and shifting.
 *
 * @param {number} seed
 */
function seeded(seed) {
  let counter = seed ^ (seed / 2 ** 32);
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    let bits = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

module.exports = { serve };
