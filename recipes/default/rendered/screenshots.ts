import {
  circle,
  colours,
  type Design,
  filler,
  headline,
  inventedName,
  LEFT,
  PASTELS,
  rect,
  SANS,
  text,
  times,
} from "./svg.js";

const screenshot: Design = (random, turn) => {
  const [hue, colour] = colours(random)[0];
  const font = random.pick(SANS.slice(0, 2));
  const small = (words: string, x: number, y: number, fill = "#333"): string =>
    text(words, [x, y], 9, font, fill, LEFT);
  const chrome =
    rect(0, 0, 480, 36, "#dcdde0") +
    ["#f55", "#fb3", "#3c4"].map((fill, i) => circle([12 + 14 * i, 10], 4, fill)).join("") +
    small("File    Edit    View    Tools    Help", 8, 27);
  const round = Math.floor(turn / 4) % 3;
  const size = [480, 320] as const;
  if (turn % 4 === 0) {
    const title = ["Travel Guide", "Local News", "Online Library"][round];
    return {
      size,
      body: [
        chrome,
        rect(150, 5, 300, 16, "#fff", "#bbb", 1, 8),
        rect(0, 36, 480, 70, colour),
        headline(title, [240, 71], 380, font, "#fff", 32),
        ...times(
          3,
          (i) =>
            rect(20 + 152 * i, 122, 136, 76, random.pick(PASTELS)) +
            times(7, (row) => small(filler(random, 27), 20 + 152 * i, 214 + 13 * row, row ? "#333" : "#15c")).join(""),
        ),
      ],
      captions: [
        "A screenshot of a {website|web page}.",
        `A screenshot of a web page titled "${title}".`,
        `A screenshot of a website with "${title}" on a ${hue} banner above three columns of text.`,
      ],
    };
  }
  if (turn % 4 === 1) {
    const commands = ["$ ls -l", "$ make all", "$ cat notes.txt"];
    return {
      size,
      ground: random.pick(["#000", "#1e1e28"]),
      body: [
        chrome,
        ...times(19, (row) =>
          text(
            row % 5 ? filler(random, random.integer(20, 64)) : random.pick(commands),
            [8, 50 + 14 * row],
            11,
            "Liberation Mono",
            row % 5 ? "#ddd" : "#5e6",
            LEFT,
          ),
        ),
      ],
      captions: [
        "A screenshot of a terminal window.",
        "A screenshot of a command line with text on a dark background.",
        "A screenshot of a computer terminal showing green commands and lines of white output on a dark screen.",
      ],
    };
  }
  if (turn % 4 === 2) {
    const cells = times(16, (row) =>
      times(
        7,
        (c) =>
          rect(69 * c, 36 + 18 * row, 69, 18, row ? "#fff" : colour, "#bbb", 0.6) +
          small(
            row && c ? `${random.integer(10, 9999)}` : inventedName(random),
            69 * c + 5,
            45 + 18 * row,
            row ? "#222" : "#fff",
          ),
      ).join(""),
    );
    return {
      size,
      body: [chrome, ...cells],
      captions: [
        "A screenshot of a spreadsheet.",
        "A screenshot of a table filled with names and numbers.",
        `A screenshot of a spreadsheet program with rows and columns of numbers under a ${hue} header.`,
      ],
    };
  }
  const title = ["Settings", "Messages", "Contacts"][round];
  return {
    size: [230, 440],
    body: [
      rect(0, 0, 230, 72, colour),
      small("9:41", 8, 10, "#fff"),
      rect(202, 6, 18, 8, "#fff"),
      headline(title, [115, 46], 180, font, "#fff", 26),
      ...times(
        8,
        (i) =>
          circle([26, 96 + 46 * i], 14, random.pick(PASTELS)) +
          text(inventedName(random), [50, 89 + 46 * i], 12, font, "#111", LEFT) +
          small(filler(random, 30), 50, 104 + 46 * i, "#777") +
          rect(50, 118 + 46 * i, 180, 0.7, "#ccc"),
      ),
    ],
    captions: [
      "A screenshot of a phone app.",
      `A screenshot of the "${title}" screen of a mobile app.`,
      `A screenshot of a phone app with "${title}" on a ${hue} bar above a list of items.`,
    ],
  };
};

export const SCREENSHOTS: [Design, number][] = [[screenshot, 12]];
