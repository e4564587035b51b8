import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import sharp, { type Sharp } from "sharp";
import { Random } from "../../../src/core/random.js";
import { CHARTS } from "./charts.js";
import { DIAGRAMS } from "./diagrams.js";
import { drawing } from "./drawings.js";
import { EMBLEMS } from "./emblems.js";
import { MAPS } from "./maps.js";
import { painting } from "./paintings.js";
import { PRINT } from "./print.js";
import { SCREENSHOTS } from "./screenshots.js";
import { STREETS } from "./streets.js";
import { type SourcePhoto, subjectsOf } from "./subjects.js";
import { rect, type Scene } from "./svg.js";

export interface RenderedImage {
  path: string;
  captions: string[];
}

const DESIGNS = {
  map: [...MAPS, ...STREETS],
  emblem: EMBLEMS,
  diagram: DIAGRAMS,
  chart: CHARTS,
  print: PRINT,
  screenshot: SCREENSHOTS,
};
const ARTWORKS = 65;

function rasterised({ size: [w, h], ground = "#fff", body, aged }: Scene, random: Random): Sharp {
  const scale = random.integer(360, 640) / Math.max(w, h);
  const sheet = (content: string): Buffer =>
    Buffer.from(
      `<svg width="${Math.round(w * scale)}" height="${Math.round(h * scale)}" viewBox="0 0 ${w} ${h}" preserveAspectRatio="none">${content}</svg>`,
    );
  const image = sharp(sheet(rect(0, 0, w, h, ground) + body.join("")));
  if (!aged) return image;
  const stains = `<filter id="stains"><feTurbulence type="fractalNoise" baseFrequency="0.015" numOctaves="3" seed="${random.integer(1, 999)}"/><feColorMatrix values="0 0 0 0 .4 0 0 0 0 .22 0 0 0 0 .06 .6 0 0 0 -.2"/></filter><rect width="${w}" height="${h}" filter="url(#stains)"/>`;
  return image.composite([
    { input: sheet(rect(0, 0, w, h, random.pick(["#efdfb8", "#e8d3a6", "#f3e8cc"])) + stains), blend: "multiply" },
  ]);
}

/** Settles each `{this|that}` and the article before a vowel. */
function worded(caption: string, random: Random): string {
  return caption
    .replace(/\{(.*?)\}/g, (_, choices: string) => random.pick(choices.split("|")))
    .replace(/(^A| a) (?=[aeio]|um)(?!one)/g, "$1n ");
}

/**
 * Renders images that are not photographs into `out`, each with three captions that name its kind, so that tuning on
 * COCO does not make the model forget them. The paintings and drawings are made from `photos`.
 */
export async function renderImages(out: string, photos: readonly SourcePhoto[]): Promise<RenderedImage[]> {
  await mkdir(out, { recursive: true });
  const rendered: RenderedImage[] = [];
  const save = async (name: string, image: Sharp, captions: readonly string[], random: Random): Promise<void> => {
    const soft = random.chance(0.3);
    const path = join(out, `${name}.jpg`);
    const sized = sharp(await image.png({ compressionLevel: 0 }).toBuffer());
    if (soft) sized.resize(random.integer(256, 360), 400, { fit: "inside" });
    await sized.jpeg({ quality: soft ? 62 : 92 }).toFile(path);
    rendered.push({ path, captions: captions.map((caption) => worded(caption, random)) });
  };

  for (const [k, [kind, designs]] of Object.entries(DESIGNS).entries()) {
    for (const [d, [design, count]] of designs.entries()) {
      for (let turn = 0; turn < count; turn++) {
        const random = new Random(k, d, turn);
        const scene = design(random, turn);
        await save(`${kind}-${d}-${turn}`, rasterised(scene, random), scene.captions, random);
      }
    }
  }
  for (const [turn, subject] of subjectsOf(photos, new Random(1)).slice(0, ARTWORKS).entries()) {
    const random = new Random(turn);
    // Eight paintings to five drawings, interleaved so that both get every theme.
    const [kind, render] = turn % 13 < 8 ? ["painting", painting] : ["drawing", drawing];
    const { image, captions } = await render(subject, random, turn);
    await save(`${kind}-${turn}`, image, captions, random);
  }
  return rendered;
}
