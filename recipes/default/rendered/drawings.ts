import sharp, { type Sharp } from "sharp";
import type { Random } from "../../../src/core/random.js";
import { type Raster, rasterOf, type Subject, slopeAt, toneAt } from "./subjects.js";
import { line, type Point, rect } from "./svg.js";

const SIDE = 520;

const MEDIA = [
  {
    names: ["A drawing", "A pencil {drawing|sketch}"],
    ink: "#38383c",
    paper: "#f4f2ec",
    opacity: 0.5,
    gap: 3,
    reach: 22,
    wobble: 0.09,
  },
  {
    names: ["{An engraving|An illustration}", "An old {engraving|engraved illustration}"],
    ink: "#1f170e",
    paper: "#eadcbb",
    opacity: 0.85,
    gap: 3.4,
    reach: 70,
    wobble: 0,
  },
  {
    names: ["A drawing", "{A pen and ink|A black and white} drawing"],
    ink: "#0c0c0c",
    paper: "#ffffff",
    opacity: 0.9,
    gap: 4.4,
    reach: 16,
    wobble: 0.05,
  },
  {
    names: ["{A sketch|A drawing}", "A brown ink drawing"],
    ink: "#5e341a",
    paper: "#efe2c6",
    opacity: 0.7,
    gap: 3.8,
    reach: 26,
    wobble: 0.07,
  },
];
type Medium = (typeof MEDIA)[number];

/** The picture fades before the edge of the sheet, as a hand's work does. */
const inside = ({ width, height }: Raster, x: number, y: number, margin: number): boolean =>
  ((2 * x) / width - 1) ** 6 + ((2 * y) / height - 1) ** 6 < margin;

/** Each darker tone adds a layer of parallel strokes at a new angle. */
function hatching(model: Raster, { gap, reach, wobble, ink }: Medium, random: Random): string {
  const tones = Array.from({ length: 999 }, () =>
    toneAt(model, random.next() * model.width, random.next() * model.height),
  ).sort((a, b) => a - b);
  const slant = wobble ? -0.9 : 0.1;
  const strokes: string[] = [];
  for (const [layer, share] of [wobble ? 0.45 : 0.65, 0.3, 0.17, 0.08].entries()) {
    const darker = tones[Math.floor(share * tones.length)];
    const angle = slant + [0, 1.1, 0.45, 1.9][layer];
    const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
    for (let across = -SIDE * 0.7; across < SIDE * 0.7; across += gap) {
      const margin = 0.5 + 0.3 * random.next();
      let run = 0;
      for (let along = -SIDE * 0.7; along < SIDE * 0.7; along++) {
        const x = model.width / 2 + along * dx - across * dy;
        const y = model.height / 2 + along * dy + across * dx;
        if (toneAt(model, x, y) <= darker && inside(model, x, y, margin) && !random.chance(1 / reach)) run++;
        else {
          const way = angle + random.normal() * wobble * Math.min(1, 12 / (run + 1));
          if (run > 2)
            strokes.push(
              `M${x.toFixed(1)},${y.toFixed(1)}l${(-run * Math.cos(way)).toFixed(1)},${(-run * Math.sin(way)).toFixed(1)}`,
            );
          run = 0;
        }
      }
    }
  }
  return `<path d="${strokes.join("")}" fill="none" stroke="${ink}" stroke-width="0.8"/>`;
}

/** Lines that start on the crest of a strong edge and follow it. */
function contours(model: Raster, { ink }: Medium, random: Random): string {
  const strength = (x: number, y: number): number => Math.hypot(...slopeAt(model, x, y, 1));
  const strong = Array.from({ length: 999 }, () =>
    strength(random.next() * model.width, random.next() * model.height),
  ).sort((a, b) => a - b)[800];
  const strokes: string[] = [];
  for (let tries = 0; tries < 26000; tries++) {
    let [x, y] = [random.next() * model.width, random.next() * model.height];
    const [gx, gy] = slopeAt(model, x, y, 1);
    const peak = Math.hypot(gx, gy);
    if (
      peak <= strong ||
      !inside(model, x, y, 0.8) ||
      [-1.5, 1.5].some((side) => strength(x + (side * gx) / peak, y + (side * gy) / peak) > peak)
    )
      continue;
    const points: Point[] = [];
    while (points.length < 10 && strength(x, y) > strong * 0.6) {
      points.push([x, y]);
      const [sx, sy] = slopeAt(model, x, y, 2);
      const way = Math.atan2(sx, -sy);
      x += 2 * Math.cos(way);
      y += 2 * Math.sin(way);
    }
    if (points.length > 4) strokes.push(line(points, ink, Math.min(1.5, (0.55 * peak) / strong)));
  }
  return strokes.join("");
}

export async function drawing(
  { path, phrases }: Subject,
  random: Random,
  turn: number,
): Promise<{ image: Sharp; captions: string[] }> {
  const medium = MEDIA[turn % MEDIA.length];
  const model = await rasterOf(path, SIDE, 1.5);
  const { width, height } = model;
  const marks = `<g stroke-opacity="${medium.opacity}">${hatching(model, medium, random)}${contours(model, medium, random)}</g>`;
  return {
    image: sharp(
      Buffer.from(`<svg width="${width}" height="${height}">${rect(0, 0, width, height, medium.paper)}${marks}</svg>`),
    ),
    captions: [
      `A drawing of ${phrases[0]}.`,
      `${medium.names[0]} of ${phrases[1]}.`,
      `${medium.names[1]} of ${phrases[2]}.`,
    ],
  };
}
