// The `random` sample, for the JavaScript kit.
require("./arena.js").serve((turn, game) => {
  const plays = turn.legal.filter((action) => action.kind === "play");
  const options = plays.length > 0 ? plays : turn.legal;
  return options[Math.floor(game.random() * options.length)];
});
