import { Random } from "../../src/core/random.js";
import { countWords } from "../../src/text/words.js";
import { byTurns, cocoPhotos, type Paragraph, type Photo, photoIndex, readJson } from "../coco.js";
import { paragraphOf } from "../coco-texts.js";

/** Narrower copies lose the detail that people's own photos have. */
const MIN_WIDTH = 330;

/** Sharp photos, spread evenly over subjects. Within a subject, those with a paragraph come first. */
export function photosByTurns(data: string): Photo[] {
  const sharp = new Random(1).shuffled(cocoPhotos(data).filter((photo) => photo.width >= MIN_WIDTH));
  return byTurns(
    sharp.sort((a, b) => Number(!a.paragraph) - Number(!b.paragraph)),
    0,
  );
}

/** Sharp photos that `photosByTurns` lacks, with their paragraphs, the longest first. */
export function longestParagraphs(data: string): { file: string; text: string }[] {
  const known = new Set(photosByTurns(data).map(({ file }) => file));
  const index = photoIndex(data);
  return readJson<Paragraph[]>(data, "paragraphs/paragraphs_train.json.gz")
    .filter(({ file_name }) => !known.has(file_name) && Number(index.get(file_name)?.width) >= MIN_WIDTH)
    .flatMap(({ file_name, paragraph }) => paragraphOf(paragraph).map((text) => ({ file: file_name, text })))
    .filter(({ file }) => index.get(file)?.split === "train")
    .sort((a, b) => countWords(b.text) - countWords(a.text));
}
