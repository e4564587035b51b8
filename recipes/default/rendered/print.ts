import {
  arrow,
  circle,
  colours,
  type Design,
  DISPLAY,
  filler,
  headline,
  inventedName,
  LEFT,
  line,
  PASTELS,
  path,
  rect,
  SANS,
  SERIF,
  star,
  text,
  times,
} from "./svg.js";

const NOTICES = ["NO PARKING", "KEEP OUT", "FIRE EXIT", "ROAD CLOSED", "MAIN ENTRANCE", "STAFF ONLY", "PICNIC AREA"];
const EVENTS = ["JAZZ NIGHT", "SUMMER FAIR", "FILM FESTIVAL", "GRAND CIRCUS", "BOOK SALE", "HARVEST DANCE"];
const BOOKS = [
  "Silent Harbor",
  "Modern Algebra",
  "Winter Tales",
  "Distant Hills",
  "Practical Gardening",
  "Collected Poems",
];
const HEADINGS = [
  "Annual Report",
  "The Daily Courier",
  "Introduction",
  "Evening Herald",
  "Public Notice",
  "Chapter Seven",
];

const sign: Design = (random, turn) => {
  const words = NOTICES[turn % NOTICES.length];
  const [hue, colour] = colours(random)[0];
  const [ground, ink, plate, letters] = turn % 3 ? [colour, "#fff", hue, "white"] : ["#fff", colour, "white", hue];
  const font = random.pick(SANS);
  const pointing = /EXIT|ENTRANCE|AREA/.test(words);
  return {
    size: [400, pointing ? 310 : 250],
    body: [
      rect(4, 4, 392, pointing ? 302 : 242, ground, "#888", 1, 20),
      rect(16, 16, 368, pointing ? 278 : 218, "none", ink, 6, 14),
      ...words.split(" ").map((word, i) => headline(word, [200, 82 + 86 * i], 330, font, ink, 70)),
      pointing ? arrow([120, 248], [280, 248], ink, 12) : "",
    ],
    captions: [
      `A sign that {says|reads} "${words}".`,
      `A ${plate} sign with the words "${words}" on it.`,
      `A rectangular ${plate} sign that reads "${words}" in ${letters} capital letters${pointing ? " above an arrow" : " inside a border"}.`,
    ],
  };
};

const poster: Design = (random, turn) => {
  const words = EVENTS[turn % EVENTS.length];
  const [[hue, colour], [, other]] = colours(random);
  const font = random.pick(DISPLAY);
  const [art, motif] =
    turn % 2
      ? [star([150, 235], 95, other, 12, 0.55) + circle([150, 235], 36, "#fff"), "a starburst"]
      : [times(5, (i) => circle([150, 235], 92 - 18 * i, i % 2 ? "#fff" : other)).join(""), "a pattern of circles"];
  return {
    size: [300, 430],
    ground: random.pick(PASTELS),
    body: [
      art,
      ...words.split(" ").map((word, i) => headline(word, [150, 48 + 54 * i], 265, font, colour, 52)),
      rect(0, 350, 300, 80, colour),
      text(`${inventedName(random)} Hall, ${random.integer(2, 28)} June`, [150, 378], 15, font, "#fff"),
      text(filler(random, 44), [150, 404], 10, font, "#fff"),
    ],
    captions: [
      `A poster for a ${words.toLowerCase()}.`,
      `A poster with the words "${words}" in ${hue} letters.`,
      `A poster that reads "${words}" in large ${hue} letters above ${motif} and some small print.`,
    ],
  };
};

const cover: Design = (random, turn) => {
  const title = BOOKS[turn % BOOKS.length];
  const [hue, colour] = colours(random)[0];
  const font = random.pick(SERIF);
  return {
    size: [290, 430],
    ground: colour,
    body: [
      rect(0, 0, 14, 430, "#0005"),
      turn % 2
        ? rect(30, 20, 240, 390, "none", "#ecd48a", 3) + star([150, 260], 30, "#ecd48a", 8)
        : circle([205, 245], 28, "#ecd48a") + path("M0,320L90,235L160,305L215,275L290,330V430H0Z", "#0007"),
      ...title.split(" ").map((word, i) => headline(word, [150, 85 + 52 * i], 215, font, "#f6e9bf", 44)),
      text(`${inventedName(random)} ${inventedName(random)}`, [150, 375], 16, font, "#f6e9bf"),
    ],
    captions: [
      `A book cover titled "${title}".`,
      `The ${hue} cover of a book called "${title}".`,
      `A ${hue} book cover with the title "${title}" in pale letters and the author's name at the bottom.`,
    ],
  };
};

const page: Design = (random, turn) => {
  const heading = HEADINGS[turn % HEADINGS.length];
  const columns = /Courier|Herald/.test(heading) ? 3 : 1;
  const aged = turn % 3 > 0;
  const kind = columns > 1 ? "newspaper page" : "document page";
  const font = random.pick(SERIF.slice(0, 2));
  const prose = times(columns, (c) =>
    times(34, (row) =>
      random.chance(0.09)
        ? ""
        : text(filler(random, 78 / columns), [24 + 94 * c, 88 + 10 * row], 8.4, font, "#222", LEFT),
    ).join(""),
  );
  return {
    size: [320, 450],
    aged,
    body: [
      headline(heading, [160, 42], 290, font, "#111", 30),
      line([
        [22, 68],
        [298, 68],
      ]),
      ...prose,
    ],
    captions: [
      `A ${aged ? "yellowed" : "printed"} ${kind} full of text.`,
      `A ${kind} with the heading "${heading}" at the top.`,
      `A ${aged ? "yellowed" : "white"} ${kind} headed "${heading}", with ${columns > 1 ? "three columns" : "paragraphs"} of small printed text below.`,
    ],
  };
};

export const PRINT: [Design, number][] = [
  [sign, 7],
  [poster, 6],
  [cover, 6],
  [page, 6],
];
