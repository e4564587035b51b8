import type { Random } from "../../../src/core/random.js";

export type Point = readonly [number, number];

/** A picture in SVG units. Its captions run from short to long, and `{this|that}` in one is a choice of wording. */
export interface Scene {
  readonly size: Point;
  readonly ground?: string;
  readonly body: readonly string[];
  readonly captions: readonly [string, string, string];
  /** Printed on sepia paper, so its captions name no colour. */
  readonly aged?: boolean;
}

/** `turn` counts the pictures made by this one design, so that subjects go round without repeats. */
export type Design = (random: Random, turn: number) => Scene;

// On Debian: apt-get install fonts-dejavu fonts-liberation fonts-ebgaramond fonts-league-spartan fonts-lobster
export const SANS = ["Liberation Sans", "DejaVu Sans", "Liberation Sans Narrow", "League Spartan"];
export const SERIF = ["Liberation Serif", "EB Garamond", "DejaVu Serif"];
export const DISPLAY = [...SANS, ...SERIF, "Lobster Two"];

export const COLOURS: Record<string, string> = {
  red: "#c8202b",
  blue: "#1a4f9c",
  green: "#1d7a3e",
  orange: "#e8741a",
  purple: "#642d8e",
  black: "#161616",
};
export const PASTELS = ["#f6d9a8", "#cfe3b4", "#f3c1bd", "#c5d9ee", "#f7f0b2", "#d9c8e6"];
export const NUMBERS = "zero one two three four five six seven eight".split(" ");

/** Different colours, each as its name and its value. */
export const colours = (random: Random): [string, string][] => random.shuffled(Object.entries(COLOURS));

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

export const polar = ([x, y]: Point, radius: number, turns: number): Point => [
  x + radius * Math.sin(turns * 2 * Math.PI),
  y - radius * Math.cos(turns * 2 * Math.PI),
];

export const path = (d: string, fill: string, stroke = "none", width = 1, extra = ""): string =>
  `<path d="${d}" fill="${fill}" stroke="${stroke}" stroke-width="${width}" stroke-linejoin="round" ${extra}/>`;

export const line = (points: readonly Point[], stroke = "#111", width = 1.5, extra = ""): string =>
  path(`M${points.join("L")}`, "none", stroke, width, extra);

export const rect = (
  x: number,
  y: number,
  w: number,
  h: number,
  fill: string,
  stroke = "none",
  width = 1,
  corner = 0,
): string =>
  `<rect x="${x}" y="${y}" width="${w}" height="${h}" rx="${corner}" fill="${fill}" stroke="${stroke}" stroke-width="${width}"/>`;

export const circle = ([x, y]: Point, radius: number, fill: string, stroke = "none", width = 1): string =>
  `<circle cx="${x}" cy="${y}" r="${radius}" fill="${fill}" stroke="${stroke}" stroke-width="${width}"/>`;

export const text = (words: string, [x, y]: Point, size: number, font: string, fill = "#111", extra = ""): string =>
  `<text x="${x}" y="${y + size * 0.34}" font-size="${size}" font-family="${font}" fill="${fill}" ${extra.includes("text-anchor") ? "" : 'text-anchor="middle"'} ${extra}>${words}</text>`;

export const BOLD = 'font-weight="bold"';
export const LEFT = 'text-anchor="start"';

/** Bold text that stays within `width` in the widest of the fonts. */
export function headline(words: string, at: Point, width: number, font: string, fill: string, most = 80): string {
  const em = (words === words.toUpperCase() ? 0.76 : 0.62) * (font.startsWith("DejaVu") ? 1.13 : 1);
  return text(words, at, Math.min(most, width / (words.length * em)), font, fill, BOLD);
}

export function arrow(from: Point, to: Point, stroke = "#111", width = 1.5): string {
  const back = Math.atan2(from[0] - to[0], to[1] - from[1]) / (2 * Math.PI);
  const barbs = [-0.06, 0.06].map((side) => polar(to, 6 + 2 * width, back + side));
  return line([from, to], stroke, width) + path(`M${to}L${barbs.join("L")}Z`, stroke, stroke);
}

export const star = (at: Point, radius: number, fill: string, tips = 5, depth = 0.4): string =>
  path(`M${times(2 * tips, (i) => polar(at, i % 2 ? radius * depth : radius, i / (2 * tips))).join("L")}Z`, fill);

export function inventedName(random: Random): string {
  const start = "Al Bel Cor Dun Esk Fen Gal Har Kel Lor Mar Nor Or Pen Ros Sel Tor Val Wes Ash Bri Cal".split(" ");
  return random.pick(start) + random.pick("ton ford wick mont dale by field ham vik bury ano ena holm port".split(" "));
}

/** Words that look like prose from a distance; no caption quotes them. */
export function filler(random: Random, letters: number): string {
  const words =
    "the of and in to was a by that which town river year first were from with their work between under great number part house later north general time".split(
      " ",
    );
  const run = times(letters, () => random.pick(words)).join(" ");
  return run.slice(0, run.lastIndexOf(" ", letters));
}
