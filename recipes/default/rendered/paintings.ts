import sharp, { type Sharp } from "sharp";
import type { Random } from "../../../src/core/random.js";
import { type Raster, rasterOf, type Subject, slopeAt } from "./subjects.js";
import { path, rect, times } from "./svg.js";

const SIDE = 480;

interface Manner {
  readonly names: string;
  /** Radii in pixels, from the underpainting to the details. */
  readonly brushes: readonly number[];
  /** How far a stroke's colour strays from the subject's. */
  readonly stray: number;
  readonly saturation: number;
  /** What black and white become. */
  readonly shadow: readonly number[];
  readonly light: readonly number[];
  readonly gamma: number;
}

const MANNERS: Manner[] = [
  {
    names: "{An old|An oil}",
    brushes: [15, 8, 3.5, 1.7],
    stray: 8,
    saturation: 1.15,
    shadow: [44, 30, 18],
    light: [246, 222, 164],
    gamma: 1,
  },
  {
    names: "{An impressionist|An oil}",
    brushes: [10, 5.5, 3, 1.8],
    stray: 14,
    saturation: 1.3,
    shadow: [34, 38, 76],
    light: [252, 243, 212],
    gamma: 0.85,
  },
  {
    names: "{An oil|An old}",
    brushes: [16, 8, 3.4, 1.8],
    stray: 10,
    saturation: 1.3,
    shadow: [36, 42, 40],
    light: [248, 238, 200],
    gamma: 0.85,
  },
];

/** After Hertzmann (1998): strokes follow the contours, and a finer brush goes only where the canvas is still wrong. */
function brushLayer(canvas: Raster, model: Raster, radius: number, manner: Manner, random: Random): void {
  const { width, height, pixels } = canvas;
  const first = radius === manner.brushes[0];
  // The finest brush only touches up, or the result would look like the photo again.
  const tolerance = (radius < 2 ? 85 : 50) + 2 * manner.stray;
  const slant = random.next() - 0.9;
  for (let left = (0.9 * width * height) / radius ** 2; left > 0; left--) {
    let [x, y] = [random.integer(0, width - 1), random.integer(0, height - 1)];
    const start = 3 * (y * width + x);
    const miss = (colour: ArrayLike<number>, from: number, at: number): number =>
      Math.abs(colour[from] - model.pixels[at]) +
      Math.abs(colour[from + 1] - model.pixels[at + 1]) +
      Math.abs(colour[from + 2] - model.pixels[at + 2]);
    if (!first && miss(pixels, start, start) < tolerance && !random.chance(radius / 150)) continue;
    const shift = random.normal() * 9;
    const paint = times(3, (c) => model.pixels[start + c] + shift + random.normal() * manner.stray);
    const bristles = times(Math.ceil(2 * radius) + 3, () => random.normal() * 9);
    const [gx, gy] = slopeAt(model, x, y, radius + 1);
    let angle = (Math.hypot(gx, gy) > 9 ? Math.atan2(gx, -gy) : slant) + random.normal() * 0.2;
    const curl = random.normal() * 0.012;
    const steps = (radius + 1) * random.integer(4, 8);
    for (let step = 0; step < steps && x >= 0 && y >= 0 && x < width && y < height; step++) {
      if (step > 3 * radius && miss(model.pixels, start, 3 * ((y | 0) * width + (x | 0))) > 90) break;
      const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
      const half = radius * (0.55 + 0.45 * Math.sin((Math.PI * step) / steps));
      for (let across = -half; across <= half; across += 0.7) {
        const px = (x - dy * across) | 0;
        const py = (y + dx * across) | 0;
        if (px < 0 || py < 0 || px >= width || py >= height) continue;
        // Light from one side catches the raised edge of the paint.
        const ridge = bristles[(across + radius) | 0] + 9 * (across / half) ** 3;
        for (let c = 0, at = 3 * (py * width + px); c < 3; c++, at++)
          pixels[at] += 0.7 * (paint[c] + ridge - pixels[at]);
      }
      x += 0.8 * dx;
      y += 0.8 * dy;
      angle += curl;
    }
  }
}

function varnish({ width, pixels }: Raster, { saturation, shadow, light, gamma }: Manner, random: Random): void {
  for (let i = 0; i < pixels.length / 3; i++) {
    const grey = (pixels[3 * i] + pixels[3 * i + 1] + pixels[3 * i + 2]) / 3;
    const weave =
      2.5 * (Math.sin((i % width) * 1.9) + Math.sin(Math.floor(i / width) * 1.9)) + 6 * (random.next() - 0.5);
    for (let c = 0; c < 3; c++) {
      const level = Math.max(0, grey + saturation * (pixels[3 * i + c] - grey)) / 255;
      pixels[3 * i + c] = shadow[c] + (light[c] - shadow[c]) * level ** gamma + weave;
    }
  }
}

function frame(width: number, height: number, mouldings: readonly string[]): Buffer {
  const bands = mouldings.map((colour, i) =>
    rect(2 + 4 * i, 2 + 4 * i, width - 4 - 8 * i, height - 4 - 8 * i, "none", colour, 4.5),
  );
  const beads = path(`M13,13H${width - 13}V${height - 13}H13Z`, "none", "#0004", 6, 'stroke-dasharray="3 5"');
  return Buffer.from(`<svg width="${width}" height="${height}">${bands.join("")}${beads}</svg>`);
}

export async function painting(
  { path: file, phrases }: Subject,
  random: Random,
  turn: number,
): Promise<{ image: Sharp; captions: string[] }> {
  const manner = MANNERS[turn % MANNERS.length];
  const canvas = await rasterOf(file, SIDE, 12);
  for (const radius of manner.brushes)
    brushLayer(canvas, await rasterOf(file, SIDE, radius * 0.5), radius, manner, random);
  varnish(canvas, manner, random);
  const { width, height, pixels } = canvas;
  const image = sharp(pixels, { raw: { width, height, channels: 3 } });
  const framed = turn % 4 === 1;
  if (framed)
    image.composite([
      { input: frame(width, height, ["#5d4315", "#c9a347", "#e8cd7c", "#b08a34", "#6e511a", "#d6b55c", "#33240c"]) },
    ]);
  return {
    image,
    captions: [
      `A painting of ${phrases[0]}.`,
      `A painting of ${phrases[1]}.`,
      `${framed ? "A framed" : manner.names} painting {of|of|showing} ${phrases[2]}.`,
    ],
  };
}
