import { Random } from "../../src/core/random.js";
import type { Scorer, Step } from "../../src/decode/scorer.js";
import type { Tokenizer } from "../../src/text/tokenizer.js";

export const SENTENCES = [
  "A man rides a horse in a field.",
  "A man rides a horse on the beach.",
  "A dog runs in a field with a frisbee.",
  "Two dogs ran past a red car.",
  "A woman sits at a table with her cat.",
  "A person eats a hot dog near a white bus.",
  "The image shows many people standing on the grass. They are happy.",
];

export const FOREIGN_SENTENCES = {
  fr: [
    "Un homme monte un cheval dans un champ.",
    "Deux chiens courent près de l'eau.",
    "Une femme regarde l'éléphant d'un zoo.",
    "L'image montre des oiseaux et une fille. L'homme est assis à une table.",
  ],
  it: [
    "Un uomo cavalca un cavallo in un campo.",
    "Due cani corrono vicino all'acqua.",
    "Una donna dà un po' di cibo all'elefante.",
    "L'immagine mostra gli uomini e una ragazza. L'uomo è seduto a un tavolo.",
  ],
  de: [
    "Ein Mann reitet ein Pferd auf der Straße.",
    "Zwei Hunde laufen mit den Bällen.",
    "Eine Spielerin schaut einen Hund an.",
    "Das Bild zeigt Männer und ein Mädchen. Ein Junge sitzt an einem Tisch.",
  ],
  es: [
    "Un hombre monta un caballo en un campo.",
    "Dos perros corren junto a los camiones.",
    "Una mujer come en una mesa con su gato.",
    "La imagen muestra una niña y un chico. El hombre está sentado.",
  ],
  hi: [
    "एक आदमी मैदान में घोड़े की सवारी करता है।",
    "दो कुत्ते पेड़ों के पास दौड़ रहे हैं।",
    "एक महिला सफेद गेंद के साथ खेलती है।",
    "इस तस्वीर में लड़कियां और एक लड़का हैं। कुत्ता घास पर बैठा है।",
  ],
};

const ODD_PIECES = [
  "\n",
  "\n\n",
  " **",
  " -",
  "go",
  "egory",
  "ing",
  "'s",
  ' "',
  '."',
  "...",
  " 1.",
  " Mr",
  " In",
  " this",
];

/** Token 0 ends a caption and 1 is special. Then come the 256 bytes, and longer pieces. Encoding takes the longest. */
export function tokenizerOf(longer: readonly string[]): Tokenizer {
  const bytes = Array.from({ length: 256 }, (_, byte) => Buffer.of(byte));
  const pieces = [Buffer.of(), Buffer.of(), ...bytes, ...[...new Set(longer)].map((piece) => Buffer.from(piece))];
  const tokens = new Map(pieces.map((piece, token) => [piece.toString("latin1"), token]));
  const encode = (text: string): number[] => {
    const result: number[] = [];
    for (let rest = Buffer.from(text).toString("latin1"); rest !== ""; ) {
      let length = Math.min(rest.length, 30);
      while (!tokens.has(rest.slice(0, length))) length--;
      result.push(tokens.get(rest.slice(0, length)) as number);
      rest = rest.slice(length);
    }
    return result;
  };
  return { pieces, end: 0, encode };
}

export const tokenizer = tokenizerOf([...(` ${SENTENCES.join(" ")}`.match(/ \w+/g) ?? []), ...ODD_PIECES]);

/** Like the multilingual model's: whole words with their space, and every character by itself. */
export function tokenizerFor(sentences: readonly string[]): Tokenizer {
  const text = ` ${sentences.join(" ")}`;
  return tokenizerOf([...(text.match(/ ?[\p{L}\p{M}]+/gu) ?? []), ...(text.match(/[^ -~]/gu) ?? []), ...ODD_PIECES]);
}

/** Gives a weight to every token after the tokens so far. */
export type Model = (history: readonly number[]) => Float32Array;

/** A model as a scorer, which also holds the search to the scorer's contract. */
export class FakeScorer implements Scorer {
  readonly #model: Model;
  readonly #tokenizer: Tokenizer;
  #histories: number[][] = [];
  /** The size of each `advance`. */
  readonly batches: number[] = [];

  constructor(model: Model, vocabulary = tokenizer) {
    this.#tokenizer = vocabulary;
    this.#model = model;
  }

  async start(given: readonly Omit<Step, "parent">[]): Promise<Float32Array> {
    this.#histories = [given.map(({ token }) => token)];
    return this.#row(this.#histories[0]);
  }

  async advance(steps: readonly Step[]): Promise<Float32Array[]> {
    this.batches.push(steps.length);
    this.#histories = steps.map(({ parent, token }) => [...this.#histories[parent], token]);
    return this.#histories.map((history, i) => {
      const bytes = Buffer.concat(history.map((token) => this.#tokenizer.pieces[token]));
      const text = new TextDecoder().decode(bytes, { stream: true }).replace(/^ /, "");
      if (text !== steps[i].text) throw new Error(`The tokens spell "${text}", but the step says "${steps[i].text}"`);
      return this.#row(history);
    });
  }

  #row(history: readonly number[]): Float32Array {
    const weights = this.#model(history);
    const total = weights.reduce((sum, weight) => sum + weight, 0);
    return weights.map((weight) => Math.log(weight / total));
  }
}

/** Predicts from the last two tokens, and backs off to the last one. A sentence listed twice is twice as likely. */
export function ngramModel(sentences: readonly string[] = SENTENCES, vocabulary = tokenizer): Model {
  const texts = sentences.map((sentence) => [...vocabulary.encode(` ${sentence}`), vocabulary.end]);
  return (history) => {
    const weights = new Float32Array(vocabulary.pieces.length).fill(1e-7);
    for (const text of texts) {
      for (const [i, token] of text.entries()) {
        const last = text[i - 1] === history.at(-1);
        weights[token] += last && text[i - 2] === history.at(-2) ? 1 : last ? 0.01 : 1e-4;
      }
    }
    return weights;
  };
}

export function randomModel(seed: number, vocabulary = tokenizer): Model {
  return (history) => {
    const random = new Random(seed, history.length, history.at(-1) ?? 0);
    return Float32Array.from(vocabulary.pieces, (piece) => random.next() ** 30 * (piece.length > 1 ? 10 : 1));
  };
}

/** Wants one text over and over, or to end at once if that is empty, and thinks everything else impossible. */
export function stubbornModel(text: string, vocabulary = tokenizer): Model {
  const tokens = text === "" ? [vocabulary.end] : vocabulary.encode(text);
  return (history) => {
    const weights = new Float32Array(vocabulary.pieces.length);
    weights[tokens[history.length % tokens.length]] = 1;
    return weights;
  };
}
