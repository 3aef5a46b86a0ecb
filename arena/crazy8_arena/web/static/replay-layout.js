// Where things go on the table, in units of a board that is then scaled to fit the page.
"use strict";

const Layout = (() => {
  const CARD = { width: 100, height: 140 };
  const PILES = "piles";
  // Rows of seats, counted clockwise from the one at the bottom.
  const WIDE = {
    2: [[1], [PILES], [0]],
    3: [[1, 2], [PILES], [0]],
    4: [[2], [1, PILES, 3], [0]],
    5: [[2, 3], [1, PILES, 4], [0]],
    6: [[2, 3, 4], [1, PILES, 5], [0]],
    7: [[3, 4], [2, PILES, 5], [1, 0, 6]],
    8: [[3, 4, 5], [2, PILES, 6], [1, 0, 7]],
  };
  const TALL = {
    2: [[1], [PILES], [0]],
    3: [[1, 2], [PILES], [0]],
    4: [[2], [1, 3], [PILES], [0]],
    5: [[2, 3], [1, 4], [PILES], [0]],
    6: [[3], [2, 4], [PILES], [1, 5], [0]],
    7: [[3, 4], [2, 5], [PILES], [1, 6], [0]],
    8: [[4], [3, 5], [2, 6], [PILES], [1, 7], [0]],
  };
  // How much of a covered card must show for its corner to be read.
  const LEAST_STEP = 0.28;
  const ROW_STEP = 0.37;

  // `largest` is the most cards that each seat will hold. On a phone, rows grow so that those stay readable.
  function board(largest, bottom, narrow) {
    const players = largest.length;
    const rows = (narrow ? TALL : WIDE)[players];
    const [width, margin, gap, plate, air, pilesWidth] = narrow ? [400, 12, 8, 28, 7, 376] : [1000, 30, 14, 38, 12, 380];
    const heightOf = (row) => {
      if (!narrow) return row.includes(PILES) ? 184 : 176;
      if (row.includes(PILES)) return 124;
      const usual = rows.length === 3 || row.includes(0) ? (rows.length > 4 ? 108 : 132) : rows.length > 5 ? 82 : 96;
      const crowd = row.length * Math.max(...row.map((cell) => largest[(cell + bottom) % players]));
      return Math.max(usual, Math.min(56 + 1.1 * crowd, 140));
    };
    const plan = { width, narrow, seats: [] };
    let y = narrow ? 14 : 24;
    for (const row of rows) {
      const height = heightOf(row);
      const room = width - 2 * margin - gap * (row.length - 1);
      const share = row.includes(PILES) && row.length > 1 ? (room - pilesWidth) / 2 : room / row.length;
      let x = margin;
      for (const cell of row) {
        const zoneWidth = cell === PILES && row.length > 1 ? pilesWidth : share;
        const centre = x + zoneWidth / 2;
        if (cell === PILES) {
          plan.piles = piles(centre, y + height / 2, narrow);
        } else {
          const below = row === rows.at(-1);
          const fullSize = narrow ? 0.68 : row.length === 1 ? 0.9 : 0.76;
          const hand = { x: centre, y: below ? y + 2 : y + plate + air, width: zoneWidth - 12, height: height - plate - air, fullSize, below };
          const name = { x: centre, y: below ? y + height - plate : y, width: zoneWidth, height: plate };
          plan.seats[(cell + bottom) % players] = { hand, name };
        }
        x += zoneWidth + gap;
      }
      y += height + (narrow ? 6 : 10);
    }
    plan.height = y + (narrow ? 8 : 14);
    return plan;
  }

  function piles(x, y, narrow) {
    const [scale, apart] = narrow ? [0.62, 112] : [0.86, 128];
    return { scale, stock: { x: x - apart, y }, discards: { x, y }, follow: { x: x + apart, y } };
  }

  // The number of rows that lets the cards be largest.
  function fit(count, zone, leastStep) {
    let best = { scale: 0 };
    for (let rows = 1; rows <= 6; rows++) {
      const perRow = Math.ceil(count / rows);
      const scale = Math.min(
        zone.fullSize,
        zone.width / (CARD.width * (1 + leastStep * (perRow - 1))),
        zone.height / (CARD.height * (1 + ROW_STEP * (rows - 1))),
      );
      if (scale > best.scale * 1.08) best = { scale, perRow, rows: Math.ceil(count / perRow) };
    }
    return best;
  }

  // The centre, turn and size of each card in a hand.
  function hand(count, zone, faceUp) {
    const { scale, perRow, rows } = fit(count, zone, faceUp ? LEAST_STEP : 0.07);
    const [width, height] = [CARD.width * scale, CARD.height * scale];
    const step = Math.min(width * (faceUp ? 0.62 : 0.36), (zone.width - width) / Math.max(1, perRow - 1));
    const spare = zone.height - height * (1 + ROW_STEP * (rows - 1));
    const top = zone.y + (zone.below ? spare : 0) + height / 2;
    return Array.from({ length: count }, (_, at) => {
      const row = Math.floor(at / perRow);
      const inRow = Math.min(perRow, count - row * perRow);
      const offset = (at % perRow) - (inRow - 1) / 2;
      const lean = rows === 1 && inRow > 1 ? (offset / ((inRow - 1) / 2)) * Math.min(1, inRow / 7) : 0;
      const y = top + row * height * ROW_STEP + (lean * lean - 0.5) * 6 * scale * (rows === 1);
      return { x: zone.x + offset * step, y, turn: lean * 4, scale };
    });
  }

  // Discards lie a little askew, each always the same way.
  function discard(piles, number) {
    const wobble = (salt) => Math.sin(number * 12.9898 + salt);
    const { x, y } = piles.discards;
    return { x: x + 4 * wobble(1), y: y + 3 * wobble(2), turn: 11 * Math.sin(number * 2.4), scale: piles.scale };
  }

  return { board, hand, discard };
})();
