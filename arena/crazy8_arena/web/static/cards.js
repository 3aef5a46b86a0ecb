// Draws the cards of all four decks as SVG, 100 wide and 140 high. Every suit has its own shape as well as a colour.
"use strict";

const Cards = (() => {
  // Each is about 20 across, around the origin.
  const SHAPES = {
    C: "M0-9a4.4 4.4 0 0 1 3.6 6.9A4.4 4.4 0 1 1 1 4q.3 3.5 2.8 5h-7.6Q-1.3 7.5-1 4A4.4 4.4 0 1 1-3.6-2.1 4.4 4.4 0 0 1 0-9z",
    D: "M0-10Q3-4.5 7.5 0 3 4.5 0 10-3 4.5-7.5 0-3-4.5 0-10z",
    H: "M0 9C-3 4.5-9 1-9-3.8c0-5.7 7.6-6.6 9-1 1.4-5.6 9-4.7 9 1C9 1 3 4.5 0 9z",
    S: "M0-9.5C3-5 8.5-2.5 8.5 2c0 4.4-5.5 5.4-7.6 2q.3 3.8 2.9 5.5h-7.6Q-1.2 7.8-.9 4C-3 7.4-8.5 6.4-8.5 2-8.5-2.5-3-5 0-9.5z",
    circle: "M0-8.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17z",
    triangle: "M0-8.5 9.5 8h-19z",
    cross: "M-3.2-9h6.4v5.8H9v6.4H3.2V9h-6.4V3.2H-9v-6.4h5.8z",
    square: "M-7.7-7.7H7.7V7.7H-7.7z",
    star: "M0-9.5 2.6-3 9.7-2.5 4.3 2.1 6 9 0 5.2-6 9-4.3 2.1-9.7-2.5-2.6-3z",
    red: "M0-9.5 9.5 0 0 9.5-9.5 0z",
    blue: "M0-10C3-5 7.3-1.8 7.3 2.4a7.3 7.3 0 0 1-14.6 0C-7.3-1.8-3-5 0-10z",
    green: "M8.5-8.5C9.5 3 4 9.5-8 8-9.5-4-3-9.5 8.5-8.5z",
    yellow: "M0-10 2.5-6 7-7 6-2.5 10 0 6 2.5 7 7 2.5 6 0 10-2.5 6-7 7-6 2.5-10 0-6-2.5-7-7-2.5-6z",
  };
  const COLOURS = ["red", "blue", "green", "yellow"];
  const SUIT_NAMES = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
  const RANK_NAMES = { A: "ace", J: "jack", Q: "queen", K: "king", draw2: "draw two", wild4: "wild draw four" };
  const SIGNS = {
    skip: "M0-8a8 8 0 1 0 0 16A8 8 0 0 0 0-8zM-5.6 5.6 5.6-5.6",
    reverse: "M-7-4H7M3-8.5 7.5-4 3-.5M7 4H-7M-3 8.5-7.5 4-3 .5",
  };
  const LABELS = { draw2: "+2", wild4: "+4", wild: "W" };

  // Pips, as rows of the two outer columns and rows of the middle one.
  const PIPS = {
    2: [[], [46, 94]],
    3: [[], [40, 70, 100]],
    4: [[48, 92], []],
    5: [[44, 96], [70]],
    6: [[44, 70, 96], []],
    7: [[42, 70, 98], [56]],
    8: [[42, 70, 98], [56, 84]],
    9: [[30, 56.5, 83.5, 110], [70]],
    10: [[30, 56.5, 83.5, 110], [43, 97]],
  };
  const HEADWEAR = {
    K: ["gilt", "M41 38 38.5 24l6.5 6 5-9 5 9 6.5-6L59 38z"],
    Q: ["gilt", "M41.5 38 40 29l5.5 3L50 25l4.5 7 5.5-3-1.5 9zM50 19.5a2.2 2.2 0 1 0 .01 0z"],
    J: ["", "M39 39q-2-10 11-10 9 0 11 5l4-11q4 9-4 16z"],
  };
  const HAIR = {
    K: "M40 38h20v9q-1 10-10 14-9-4-10-14z",
    Q: "M41 37h18q4 12 6 21H35q2-9 6-21z",
    J: "M40 38h20l1 12H39z",
  };

  function svg(tag, attributes = {}, ...children) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  const placed = (x, y, size) => `translate(${x} ${y}) scale(${size / 20})`;
  const shape = (suit, x, y, size, style = "") => svg("path", { d: SHAPES[suit], transform: placed(x, y, size), class: style });
  const box = (x, y, rx, style) => svg("rect", { x, y, width: 100 - 2 * x, height: 140 - 2 * y, rx, class: style });
  const bothWays = (make) => [svg("g", {}, ...make()), svg("g", { transform: "rotate(180 50 70)" }, ...make())];

  function label(rank, x, y, size) {
    if (rank in SIGNS) return svg("path", { d: SIGNS[rank], transform: placed(x, y, size * 0.82), class: "sign" });
    const text = LABELS[rank] ?? rank;
    const squeezed = text.length > 1 ? { textLength: size * 0.95, lengthAdjust: "spacingAndGlyphs" } : {};
    return svg("text", { x, y: y + size * 0.36, "font-size": size, ...squeezed }, text);
  }

  const corners = (rank, suit) => bothWays(() => [label(rank, 14.5, 16, 23), ...(suit ? [shape(suit, 14.5, 35.5, 15)] : [])]);

  function pips(rank, suit) {
    const [outer, middle] = PIPS[rank];
    const spots = [...outer.flatMap((y) => [[36.5, y], [63.5, y]]), ...middle.map((y) => [50, y])];
    const size = spots.length > 6 ? 17.5 : spots.length > 3 ? 22 : 26;
    return spots.map(([x, y]) => svg("g", y > 70 ? { transform: `rotate(180 ${x} ${y})` } : {}, shape(suit, x, y, size)));
  }

  function court(rank, suit) {
    const path = (style, d) => svg("path", { d, class: style });
    const half = () => [
      path("hair", HAIR[rank]),
      path("", "M29 70q1-13 13-15l8 6 8-6q12 2 13 15z"),
      path("gilt", "M42 55l8 6 8-6 3 1-11 10-11-10z"),
      path("skin", "M43 38h14v7a7 7.5 0 0 1-14 0z"),
      path("features", "M46.5 43v1M53.5 43v1M48 48.5q2 1.3 4 0"),
      path(...HEADWEAR[rank]),
      shape(suit, 36, 65.5, 6, "paper"),
      shape(suit, 64, 65.5, 6, "paper"),
    ];
    return [box(27, 15, 5, "niche"), ...bothWays(half), path("belt", "M27 70h46")];
  }

  function joker() {
    const path = (style, d) => svg("path", { d, class: style });
    const bell = ([cx, cy]) => svg("circle", { cx, cy, r: 3.2, class: "gilt" });
    const letter = (text, at) => svg("text", { x: 11.5, y: 19 + 13 * at, "font-size": 14 }, text);
    return [
      path("suit-H", "M39 86h22l10 16-13-5-8 13-8-13-13 5z"),
      path("skin", "M37 66h26v11a13 14 0 0 1-26 0z"),
      path("features", "M44.5 74v2M55.5 74v2M43.5 81.5q6.5 6.5 13 0"),
      path("suit-H", "M40 66q1-22 10-33 9 11 10 33z"),
      path("", "M37 68q-2-13-11-11 8-16 24 9 16-25 24-9-9-2-11 11z"),
      path("belt", "M36.5 68h27"),
      ...[[25, 59], [50, 32], [75, 59]].map(bell),
      ...bothWays(() => [..."JOKER"].map(letter)),
    ];
  }

  function french(rank, suit) {
    if (!suit) return joker();
    const middle = rank in HEADWEAR ? court(rank, suit) : rank === "A" ? [shape(suit, 50, 70, 50)] : pips(rank, suit);
    return [...middle, ...corners(rank, suit)];
  }

  function whot(rank, suit) {
    if (suit) return [shape(suit, 50, 71, 50), ...corners(rank, suit)];
    const word = svg("text", { x: 50, y: 78, "font-size": 22, textLength: 58, class: "paper word" }, "Whot");
    return [svg("ellipse", { cx: 50, cy: 70, rx: 39, ry: 24, transform: "rotate(-18 50 70)" }), word, ...corners(rank)];
  }

  function colours(rank, suit) {
    const quarter = (colour, turn) =>
      svg("path", { d: "M50 70V42a28 28 0 0 1 28 28z", transform: `rotate(${90 * turn} 50 70)`, class: `suit-${colour}` });
    const disc = svg("circle", { cx: 50, cy: 70, r: suit ? 28 : 30, class: "paper" });
    const middle = suit ? [label(rank, 50, 70, 40)] : COLOURS.map(quarter);
    if (rank === "wild4") middle.push(svg("circle", { cx: 50, cy: 70, r: 17 }), svg("g", { class: "on-colour" }, label(rank, 50, 70, 23)));
    return [box(3, 3, 6.5, ""), disc, svg("g", { class: "deep" }, ...middle), svg("g", { class: "on-colour" }, ...corners(rank, suit))];
  }

  const drawn = new Map();
  function picture(key, style, parts) {
    if (!drawn.has(key)) drawn.set(key, svg("svg", { viewBox: "0 0 100 140", class: style, "aria-hidden": true }, ...parts()));
    return drawn.get(key).cloneNode(true);
  }

  function face(deck, rank, suit) {
    const draw = { whot, colours }[deck] ?? french;
    return picture(`${deck} ${rank} ${suit}`, `face deck-${deck} suit-${suit || "none"}`, () => draw(rank, suit));
  }

  function back(deck) {
    const ring = (cy, r) => svg("circle", { cx: 50, cy, r, class: "ring" });
    return picture(deck, `back deck-${deck}`, () => [
      box(5, 5, 5, ""),
      box(11, 11, 3, "trim"),
      svg("path", { d: "M50 22 82 70 50 118 18 70z", class: "trim lozenge" }),
      ring(60.5, 8),
      ring(78.5, 10),
    ]);
  }

  const icon = (suit) => svg("svg", { viewBox: "-11 -11 22 22", class: `icon suit-${suit}`, "aria-hidden": true }, shape(suit, 0, 0, 20));
  const suitName = (suit) => SUIT_NAMES[suit] ?? (COLOURS.includes(suit) ? suit : `${suit}${suit === "cross" ? "es" : "s"}`);

  function name(rank, suit) {
    const word = RANK_NAMES[rank] ?? rank;
    if (!suit) return word;
    return COLOURS.includes(suit) ? `${suit} ${word}` : `${word} of ${suitName(suit)}`;
  }

  function drawSpecimens() {
    for (const holder of document.querySelectorAll(".specimen")) {
      holder.replaceChildren(face(holder.dataset.deck, holder.dataset.rank, holder.dataset.suit));
    }
  }

  drawSpecimens();
  addEventListener("redrawn", drawSpecimens);

  return { svg, face, back, icon, name, suitName, shortRank: (rank) => (rank === "wild" ? rank : (LABELS[rank] ?? rank)) };
})();
