// The controls as a page holds them, the model that they lead to, and the request that they make.
import { CONTROL_NAMES, CONTROLS, type ControlName, type Controls as LibraryControls } from "../src/controls/table.js";
import { route } from "../src/models/route.js";
import { levelRange, MAX_LEVEL } from "../src/text/words.js";
import { request } from "./request.js";

export interface Model {
  name: string;
  languages: string[];
  /** The first is the one that it writes when none is asked for. */
  styles: string[];
  /** Which of `subject` and `context` it was trained to read. */
  reads: string[];
  refuses: string[];
  mostWords: number;
  /** Whether the server picks among it and its like for a request that names no model. */
  routed: boolean;
  notice?: string;
  /** The model that this is another name for. */
  aliasOf?: string;
}

/** What the server offers. */
export interface Catalog {
  default: string;
  models: Model[];
  limits: { bodyBytes: number };
}

export interface Controls extends Readonly<Omit<LibraryControls, "lang" | "words" | "mention" | "avoid">> {
  /** Another model stands in for a language that this one lacks. */
  readonly model: string;
  /** Whether the person picked `model`, which a style, subject or context then leaves alone. */
  readonly modelIsChosen?: boolean;
  readonly lang: string;
  /** A count such as "12", or a level's range such as "20-29". Without it, any length. */
  readonly words?: string;
  readonly mention: readonly string[];
  readonly avoid: readonly string[];
  /** Words that were taken out of the skeleton. A skeleton only guides, so they are avoided too. */
  readonly removed?: readonly string[];
}

/** A request's fields. A list repeats its name. */
export type Fields = [name: string, value: string][];

/** The models were trained on single sentences up to this level. */
const SENTENCE_LEVELS = 7;
/** What a word of a natural caption takes, its space included. Under a tighter limit the model has to babble. */
const CHARS_A_WORD = { english: 5.5, other: 6.5 };
const TOKENS_A_WORD = { english: 1.25, other: 2 };

export async function fetchCatalog(): Promise<Catalog> {
  return (await request("/v1/models")).json();
}

export function firstControls(catalog: Catalog): Controls {
  const lang = catalog.models.find(({ name }) => name === catalog.default)?.languages[0] ?? "en";
  return { model: catalog.default, lang, mention: [], avoid: [] };
}

/** `style`, with what `own` says of its one image. */
export function restyled(own: Partial<Controls>, style: Controls): Controls {
  const { mention = [], skeleton, removed, subject, context } = own;
  return { ...style, mention, skeleton, removed, subject, context };
}

/** The model that the person picked or, until they do, those that the server would route among. */
function candidatesOf({ model, modelIsChosen, lang }: Controls, catalog: Catalog): Model[] {
  const fluent = catalog.models.filter(({ languages }) => languages.includes(lang));
  const chosen = fluent.find(({ name }) => name === model);
  if (chosen && (modelIsChosen || model !== catalog.default)) return [chosen];
  const routed = fluent.filter((each) => each.routed);
  return routed.length > 0 ? routed : [fluent[0] ?? catalog.models[0]];
}

export function stylesOf(controls: Controls, catalog: Catalog): string[] {
  return [...new Set(candidatesOf(controls, catalog).flatMap(({ styles }) => styles))];
}

/** The model that writes under these controls. */
export function modelOf(controls: Controls, catalog: Catalog): Model {
  const { style, subject, context } = controls;
  return route(candidatesOf(controls, catalog), { style, subject: subject?.trim(), context: context?.trim() });
}

/** Why a control cannot be used with this model, if it cannot. */
export function refusal(model: Model, control: ControlName): string | undefined {
  return model.refuses.includes(control) ? `The model ${model.name} does not support this.` : undefined;
}

/** What to send. What the model refuses is left out, since the page shows it as disabled or does not offer it. */
export function fieldsOf(controls: Controls, catalog: Catalog): Fields {
  const model = modelOf(controls, catalog);
  const removed = controls.lang === "en" && !refusal(model, "skeleton") ? (controls.removed ?? []) : [];
  const values = {
    ...controls,
    style: model.styles.find((style) => style === controls.style),
    avoid: [...controls.avoid, ...removed],
  };
  const fields = CONTROL_NAMES.filter((name) => !refusal(model, name)).flatMap((name) =>
    [values[name] || []].flat().map((item): Fields[number] => [name, String(item).trim()]),
  );
  return [["model", model.name], ...fields.filter(([, value]) => value !== "")];
}

/** The most words that the slider and the ladder offer. */
export function mostWords(controls: Controls, catalog: Catalog): number {
  const { max } = levelRange(controls.paragraph ? MAX_LEVEL : SENTENCE_LEVELS);
  return Math.min(max, modelOf(controls, catalog).mostWords);
}

/** The least and most of `words`. Both are 0 for any length. */
export function wordRange({ words = "0" }: Controls): [min: number, max: number] {
  const [min, max = min] = words.split("-").map(Number);
  return [min, max];
}

/** Brings the length down to what is offered, as when a long paragraph becomes a sentence. */
export function fitted(controls: Controls, catalog: Catalog): Controls {
  const most = mostWords(controls, catalog);
  return wordRange(controls)[0] > most ? { ...controls, words: `${most}` } : controls;
}

/** Each level that has room under the limits, as a value of `words`, from the shortest. */
export function levelsOf(controls: Controls, catalog: Catalog): string[] {
  const model = modelOf(controls, catalog);
  const limit = (name: "maxChars" | "maxTokens"): number => (!refusal(model, name) && controls[name]) || Infinity;
  const language = controls.lang === "en" ? "english" : "other";
  const room = Math.min(
    mostWords(controls, catalog),
    limit("maxChars") / CHARS_A_WORD[language],
    (limit("maxTokens") - 2) / TOKENS_A_WORD[language],
  );
  return Array.from({ length: MAX_LEVEL }, (_, at) => levelRange(at + 1))
    .filter(({ min }) => min <= Math.max(1, room))
    .map(({ min, max }) => `${min}-${max}`);
}

/** A message about controls, with the page's label in place of each of the library's names. */
export function inPageWords(message: string): string {
  const labelled = (names: string): string =>
    names.replace(/\w+/g, (word) => (Object.hasOwn(CONTROLS, word) && CONTROLS[word as ControlName].label) || word);
  // Elsewhere in a message, "words" and "mention" are plain English, or the user's own text.
  return message.replace(
    /^[^"]*? (?=cannot (both |all )?hold|is not supported)|(?<= for )\w+(?= but received)/,
    labelled,
  );
}
