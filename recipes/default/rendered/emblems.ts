import type { Random } from "../../../src/core/random.js";
import {
  BOLD,
  circle,
  colours,
  type Design,
  DISPLAY,
  headline,
  inventedName,
  type Point,
  path,
  polar,
  rect,
  SANS,
  SERIF,
  star,
  text,
  times,
} from "./svg.js";

const GOLD = "#f2c230";

/** Drawn within 50 units of the origin. */
const DEVICES: Record<string, (fill: string) => string> = {
  star: (fill) => star([0, 0], 50, fill),
  sun: (fill) => star([0, 0], 50, fill, 16, 0.6),
  crown: (fill) => path("M-38,22L-48,-26L-22,-2L0,-38L22,-2L48,-26L38,22ZM-38,27H38V38H-38Z", fill),
  tower: (fill) =>
    path("M-32,46L-24,-16L-34,-24V-46H-20V-34H-7V-46H7V-34H20V-46H34V-24L24,-16L32,46H10V22Q0,4 -10,22V46Z", fill),
  tree: (fill) => path("M0,-50L24,-16H12L34,10H18L42,34H6V50H-6V34H-42L-18,10H-34L-12,-16H-24Z", fill),
  anchor: (fill) =>
    path("M0,-30V44M-20,-16H20M-38,12Q-32,44 0,44Q32,44 38,12", "none", fill, 9) + circle([0, -39], 9, "none", fill, 6),
  leaf: (fill) => path("M-40,44Q-48,-40 44,-44Q48,40 -30,38Q-8,4 20,-20Q-20,0 -40,44Z", fill),
  "lightning bolt": (fill) => path("M16,-50L-30,8H-4L-16,50L32,-12H5Z", fill),
  globe: (fill) =>
    circle([0, 0], 44, "none", fill, 5) +
    path("M0,-44C-32,-20 -32,20 0,44C32,20 32,-20 0,-44V44M-41,-15H41M-41,15H41", "none", fill, 4),
};

function device(
  random: Random,
  among = Object.keys(DEVICES),
): [string, (at: Point, scale: number, fill: string) => string] {
  const name = random.pick(among);
  return [
    name,
    (at, scale, fill): string => `<g transform="translate(${at}) scale(${scale})">${DEVICES[name](fill)}</g>`,
  ];
}

const wordmark: Design = (random, turn) => {
  const [[hue, colour], [otherHue, other]] = colours(random);
  const name =
    random.pick("Vex Lum Zor Nov Kin Aur Tel Qua Sol Bry Ond Fab".split(" ")) +
    random.pick("ia ex on ara ix eo ify ico".split(" "));
  const word = random.chance(0.5) ? name.toUpperCase() : name;
  const font = random.pick(DISPLAY);
  const [thing, draw] = device(random);
  const layout = turn % 5;
  if (layout === 0)
    return {
      size: [420, 170],
      body: [headline(word, [210, 72], 370, font, colour, 100), path("M40,135Q220,105 390,128Q220,120 40,148Z", other)],
      captions: [
        `A logo that reads "${word}".`,
        `A logo with the word "${word}" in ${hue} letters.`,
        `A logo with "${word}" written in bold ${hue} letters above a curved ${otherHue} line on a white background.`,
      ],
    };
  if (layout === 1)
    return {
      size: [460, 170],
      body: [draw([75, 85], 1.1, other), headline(word, [295, 85], 290, font, colour)],
      captions: [
        `The "${word}" logo with a ${thing}.`,
        `A logo with a ${thing} next to the word "${word}".`,
        `A logo made up of a ${otherHue} ${thing} and the name "${word}" in ${hue} letters on a white background.`,
      ],
    };
  if (layout === 2)
    return {
      size: [340, 320],
      ground: colour,
      body: [draw([170, 115], 1.4, "#fff"), headline(word, [170, 245], 280, font, "#fff")],
      captions: [
        `A ${hue} and white "${word}" logo.`,
        `A logo with a white ${thing} above the word "${word}".`,
        `A logo with the name "${word}" in white letters under a ${thing}, set on a ${hue} background.`,
      ],
    };
  if (layout === 3)
    return {
      size: [420, 220],
      body: [
        rect(15, 30, 390, 160, colour, other, 7, random.pick([0, 24, 80])),
        headline(word, [210, 110], 320, font, "#fff"),
      ],
      captions: [
        `A logo with the word "${word}".`,
        `A logo with "${word}" in white letters on ${hue}.`,
        `A ${hue} logo with a ${otherHue} border and the word "${word}" written across it in white.`,
      ],
    };
  const initials = times(3, () => random.pick([..."ABCDFKMNRSTV"])).join("");
  return {
    size: [320, 320],
    body: [
      circle([160, 160], 140, colour),
      circle([160, 160], 126, "none", "#fff", 4),
      headline(initials, [160, 160], 210, font, "#fff", 110),
    ],
    captions: [
      `A round logo with the letters "${initials}".`,
      `A logo with the white letters "${initials}" in a ${hue} circle.`,
      `A circular ${hue} logo with the letters "${initials}" in white inside a thin ring, on a white background.`,
    ],
  };
};

const seal: Design = (random, turn) => {
  const [hue, colour] = colours(random)[0];
  const name = inventedName(random);
  const title = random.pick([`City of ${name}`, `${name} College`, `${name} United`, `${name} County`]).toUpperCase();
  const font = random.pick([...SERIF, SANS[0]]);
  const [thing, draw] = device(random);
  const centre: Point = [180, 180];
  const [ring, ink] = turn % 2 ? ["#fff", colour] : [colour, "#fff"];
  // librsvg has no textPath, so each letter is turned by itself.
  const letters = [...title].map((letter, i) =>
    text(
      letter,
      [180, 52],
      30,
      font,
      ink,
      `${BOLD} transform="rotate(${(i - (title.length - 1) / 2) * 12.5} 180 180)"`,
    ),
  );
  return {
    size: [360, 360],
    body: [
      star(centre, 174, turn % 3 ? GOLD : colour, 48, turn % 2 ? 0.93 : 1),
      circle(centre, 156, ring, colour, 3),
      circle(centre, 102, ink, GOLD, 5),
      ...letters,
      draw(centre, 1.4, ring),
      text(`${random.integer(1790, 1980)}`, [180, 308], 26, font, ink),
      ...[0.4, 0.6].map((at) => star(polar(centre, 129, at), 11, ink)),
    ],
    captions: [
      `A round {seal|emblem} with a ${thing}.`,
      `A circular {logo|seal} with the words "${title}".`,
      `A round ${hue} and white {emblem|seal} with a ${thing} in the center and "${title}" around the edge.`,
    ],
  };
};

const arms: Design = (random, turn) => {
  const [hue, colour] = random.pick(colours(random).filter(([name]) => !/orange|purple/.test(name)));
  const [metal, shine] = random.pick([
    ["gold", GOLD],
    ["white", "#fff"],
  ]);
  const [thing, draw] = device(random, [["tower", "star", "tree", "anchor", "sun"][turn % 5]]);
  const outline = random.pick([
    "M40,90H280V230Q280,330 160,380Q40,330 40,230Z",
    "M40,90H280V260A120,115 0 0 1 40,260Z",
  ]);
  const [field, bearing] = [
    [draw([160, 220], 1.8, shine), `a ${metal} ${thing}`],
    [
      path("M30,320L160,190L290,320V370L160,240L30,370Z", shine) +
        draw([95, 150], 0.8, shine) +
        draw([225, 150], 0.8, shine),
      `two ${thing}s above a ${metal} chevron`,
    ],
    [
      rect(160, 90, 130, 135, shine) +
        rect(30, 225, 130, 160, shine) +
        draw([100, 158], 0.9, shine) +
        draw([210, 280], 0.8, shine),
      `${thing}s in two of its quarters`,
    ],
    [
      draw([160, 180], 1.4, shine) +
        [285, 322].map((y) => path(`M30,${y}q22,-18 44,0t44,0t44,0t44,0t44,0t44,0`, "none", shine, 16)).join(""),
      `a ${metal} ${thing} above wavy lines`,
    ],
  ][turn % 4];
  const crowned = random.chance(0.5);
  return {
    size: [320, crowned ? 395 : 325],
    body: [
      `<g transform="translate(0 ${crowned ? 0 : -72})"><clipPath id="shield">${path(outline, "#000")}</clipPath>`,
      path(outline, colour),
      `<g clip-path="url(#shield)">${field}</g>`,
      path(outline, "none", "#111", 3),
      crowned ? `<g transform="translate(160 50) scale(1.7 1)">${DEVICES.crown(GOLD)}</g>` : "",
      "</g>",
    ],
    captions: [
      `A ${hue} and ${metal} coat of arms.`,
      `A coat of arms with ${bearing}.`,
      `A coat of arms showing a ${hue} and ${metal} shield with ${bearing}${crowned ? ", topped by a crown" : ""}.`,
    ],
  };
};

const flag: Design = (random, turn) => {
  const [[hue, colour], [otherHue, other]] = colours(random);
  const [body, pattern] = [
    [
      rect(0, 0, 420, 90, colour) + rect(0, 180, 420, 90, other) + star([210, 135], 36, colour),
      "three horizontal stripes and a star",
    ],
    [
      rect(0, 0, 420, 270, colour) +
        path("M150,0V270M0,135H420", "none", "#fff", 66) +
        path("M150,0V270M0,135H420", "none", other, 34),
      "a large cross",
    ],
    [rect(0, 0, 140, 270, colour) + rect(280, 0, 140, 270, other), "three vertical stripes"],
    [
      rect(0, 135, 420, 135, other) + path("M0,0L190,135L0,270Z", colour) + star([65, 135], 36, "#fff"),
      "a star in a triangle",
    ],
  ][turn % 4];
  return {
    size: [420, 270],
    body: [body],
    captions: [
      `A ${hue}, white and ${otherHue} flag.`,
      `The design of a flag with ${pattern}.`,
      `A flat rectangular flag in ${hue}, white and ${otherHue} with ${pattern} on it.`,
    ],
  };
};

export const EMBLEMS: [Design, number][] = [
  [wordmark, 17],
  [seal, 7],
  [arms, 7],
  [flag, 4],
];
