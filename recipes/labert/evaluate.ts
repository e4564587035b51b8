// Prints LaBERT's figures in docs/research.md. Usage: tsx recipes/labert/evaluate.ts DATA OUT [MODEL]
// The captions are kept in the folder OUT, so delete it to caption again.
import { join } from "node:path";
import { Captioner, score } from "../../src/index.js";
import { captionsByLevel, isInLevel } from "../clid-paper/measure.js";
import { PHOTOS_A_LEVEL } from "../clid-paper/sets.js";
import { candidatesOf, keptCaptions, mean, referencesOf, starterDev } from "../measuring.js";

const [data, out, model = "labert"] = process.argv.slice(2);
const photos = await starterDev(data);

const captioner = await Captioner.load({ model, cacheFeatures: true });
const rows = await keptCaptions(join(out, "level-2.jsonl"), captioner, photos, () => ({
  level: 2,
  enforce: false,
})).finally(() => captioner.close());
const { scores, intervals } = await score(candidatesOf(rows), referencesOf(rows), { metrics: ["cider"] });

const levels = await captionsByLevel(model, photos.slice(0, PHOTOS_A_LEVEL), join(out, "levels.jsonl"));
const precision = levels.map((captions) => mean(captions.map(isInLevel)));
console.log({ cider: scores.cider, interval: intervals?.cider, precision, meanPrecision: mean(precision) });
