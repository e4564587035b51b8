import { ENGLISH } from "../src/decode/english.js";
import { sentencesOf } from "../src/train/variations.js";
import type { Photo } from "./coco.js";

/** Talk about the picture, which the decoder would have to ban. */
function isAboutThePicture(sentence: string): boolean {
  return (
    ENGLISH.emptyOpening.test(sentence.toLowerCase()) ||
    /^(an? |this )?(image|picture|photo|photograph) (of|is|was|taken)\b/i.test(sentence)
  );
}

/** Sentences with a capital and a full stop, as the model should write them. */
function sentences(text: string): string[] {
  const spaced = text
    .replace(/(?<=[a-z]{2}[.,])(?=[A-Za-z]{2}|A )/g, " ")
    .replace(/\s+/g, " ")
    .replace(/ ([.,])/g, "$1")
    .trim();
  const cased = spaced === spaced.toUpperCase() ? spaced.toLowerCase() : spaced;
  return sentencesOf(cased)
    .filter((sentence) => /\p{L}/u.test(sentence))
    .map((sentence) => sentence[0].toUpperCase() + sentence.slice(1).replace(/[.,;!]*$/, "."));
}

/** A photo's captions of one sentence, and its paragraph. */
export function textsOf({ captions, paragraph = "" }: Photo): string[] {
  const single = captions.map(sentences).filter((parts) => parts.length === 1 && !isAboutThePicture(parts[0]));
  const long = sentences(paragraph)
    .filter((sentence) => !isAboutThePicture(sentence))
    .slice(0, 10);
  return [...single.flat(), ...(long.length > 1 ? [long.join(" ")] : [])].filter(
    (text) => text.split(" ").length <= 130,
  );
}
