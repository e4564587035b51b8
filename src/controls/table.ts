// Every control, as plain data. Validation, flags, help, manifest columns, server parameters and OpenAPI follow it.
import { LANGS, type Lang } from "../languages/language.js";
import { MAX_LEVEL } from "../text/words.js";

export const STYLES = ["descriptive", "brief", "tags"] as const;
export type Style = (typeof STYLES)[number];

/** What a caption must be like. All but `skeleton` and `context` are guarantees, alone and together. */
export interface Controls {
  /** Exactly this many words, or a range such as `"10-19"`. A word is a piece between spaces with a letter or digit. */
  words?: number | string;
  /** A length level: 1 is 1–9 words, 2 is 10–19, up to 13. */
  level?: number;
  /** At most this many Unicode code points, ending on a complete phrase. */
  maxChars?: number;
  /** At most this many of CLIP's tokens, its start and end tokens included. */
  maxTokens?: number;
  /** Two or more sentences instead of one. */
  paragraph?: boolean;
  /** `"descriptive"` is specific, `"brief"` is plain, and `"tags"` is keywords. Each model has its own default. */
  style?: Style;
  /** The proper name of the main thing shown. It appears exactly once, as written. */
  subject?: string;
  /** Text from around the picture, such as a heading. It guides a model that was trained to read it. */
  context?: string;
  /** Words or phrases that must appear as whole words. One with a capital letter keeps its spelling. */
  mention?: string | readonly string[];
  /** Words or phrases that must not appear, in any letter case or inflection. */
  avoid?: string | readonly string[];
  /** English content lemmas, in order. They guide the caption, and one that the image contradicts may be dropped. */
  skeleton?: readonly string[];
  /** Where no `skeleton` is given, predicts one first and captions from it. */
  predictSkeleton?: boolean;
  /** No gendered words for people. */
  neutral?: boolean;
  /** The caption starts with exactly this text, which counts toward the limits. */
  prefix?: string;
  /**
   * The language of the caption, and so of `mention`, `avoid` and `prefix`.
   * With no model named, any but `"en"` picks the `translator` model. With an endpoint it is any language tag.
   */
  lang?: Lang | (string & {});
  /** With an endpoint only: your own guidance, which is added to the prompt. */
  instructions?: string;
  /** How many captions to sample. */
  count?: number;
  /** Samples come from the likeliest tokens that together have this probability. The default is 0.9, or 0.95 for LaBERT. */
  topP?: number;
  /** The same seed gives the same samples. The default is 0. */
  seed?: number;
  /** LaBERT only: makes an early end less likely, the more so the lower it is. The default, 1, changes nothing. */
  endDecay?: number;
  /** `false` lifts every constraint and ban, and leaves the model only conditioned. For measuring a model. */
  enforce?: boolean;
  /** Adds `review` to the result, which is true where the confidence is below this. It never changes the caption. */
  minConfidence?: number;
}

export type ControlName = keyof Controls;

export const LIMITS = {
  words: 200,
  maxChars: 10_000,
  maxTokens: 10_000,
  mention: 10,
  avoid: 200,
  skeleton: 50,
  phraseChars: 80,
  prefixChars: 500,
  contextChars: 2000,
  count: 20,
} as const;

/** The values that a control takes. `max` counts a list's items, or a text's characters. */
export type Values =
  | { kind: "switch"; on?: boolean }
  | { kind: "whole"; min: number; max?: number }
  | { kind: "fraction"; zero?: boolean }
  | { kind: "choice"; choices: readonly string[]; orLanguageTag?: boolean }
  | { kind: "phrase" }
  | { kind: "range" | "phrases" | "lemmas" | "line" | "text"; max: number };

export type Control = Values & {
  /** What the studio and the review page call it. They have a field for each control with a label. */
  label?: string;
  /** What `--help` calls its value. */
  value?: string;
  /** What it does. For a switch that is `on` by default, what turning it off does. */
  help: string;
  /** A manifest's column of this name is the user's own data, and supplies the control only through `--column`. */
  columnOnRequest?: boolean;
};

export const CONTROLS: Readonly<Record<ControlName, Control>> = {
  words: {
    label: "Length",
    kind: "range",
    max: LIMITS.words,
    value: "n|a-b",
    help: "exactly this many words, or a range such as 10-19",
  },
  level: {
    kind: "whole",
    min: 1,
    max: MAX_LEVEL,
    value: "n",
    help: `a length level: 1 is 1-9 words, 2 is 10-19, up to ${MAX_LEVEL}`,
  },
  maxChars: {
    label: "Character limit",
    kind: "whole",
    min: 1,
    max: LIMITS.maxChars,
    value: "n",
    help: "at most this many characters, never by cutting",
  },
  maxTokens: {
    label: "Token limit",
    kind: "whole",
    min: 3,
    max: LIMITS.maxTokens,
    value: "n",
    help: "at most this many CLIP tokens, start and end included, such as 77",
    columnOnRequest: true,
  },
  paragraph: { label: "Paragraph", kind: "switch", help: "several sentences" },
  style: {
    label: "Style",
    kind: "choice",
    choices: STYLES,
    value: "name",
    help: "descriptive, brief or tags; each model has its own default",
    columnOnRequest: true,
  },
  subject: {
    label: "Subject",
    kind: "phrase",
    value: "name",
    help: "the name of the main thing shown, which appears once, as written",
    columnOnRequest: true,
  },
  context: {
    label: "Context",
    kind: "text",
    max: LIMITS.contextChars,
    value: "text",
    help: "text from around the picture, to guide the caption",
    columnOnRequest: true,
  },
  mention: {
    label: "Mention",
    kind: "phrases",
    max: LIMITS.mention,
    value: "phrase",
    help: "a word or phrase that must appear",
  },
  avoid: {
    label: "Avoid",
    kind: "phrases",
    max: LIMITS.avoid,
    value: "phrase",
    help: "a word or phrase that must not appear, in any inflection",
  },
  skeleton: {
    label: "Skeleton",
    kind: "lemmas",
    max: LIMITS.skeleton,
    value: "lemmas",
    help: 'English content words to guide the caption, in order: "dog catch frisbee"',
  },
  predictSkeleton: { kind: "switch", help: "predict a skeleton first, and caption from it" },
  neutral: { label: "Neutral", kind: "switch", help: "no gendered words for people" },
  prefix: {
    label: "Prefix",
    kind: "line",
    max: LIMITS.prefixChars,
    value: "text",
    help: "start with exactly this text",
  },
  lang: {
    label: "Language",
    kind: "choice",
    choices: LANGS,
    value: "code",
    orLanguageTag: true,
    help: `the caption's language: ${LANGS.join(", ")}, or with an endpoint any language tag`,
  },
  instructions: {
    kind: "text",
    max: LIMITS.contextChars,
    value: "text",
    help: "with an endpoint only: your own guidance for its model",
    columnOnRequest: true,
  },
  count: { kind: "whole", min: 1, max: LIMITS.count, value: "n", help: "sample this many captions" },
  topP: { kind: "fraction", value: "p", help: "sample from this share of the probability" },
  seed: { kind: "whole", min: 0, value: "n", help: "make sampling repeatable" },
  endDecay: { kind: "fraction", value: "factor", help: "LaBERT only: below 1, makes an early end less likely" },
  enforce: { kind: "switch", on: true, help: "lift every guarantee, to measure the model alone" },
  minConfidence: { kind: "fraction", zero: true, value: "p", help: "mark less confident captions for review" },
};

export const CONTROL_NAMES = Object.keys(CONTROLS) as readonly ControlName[];

/** The command line's flag for a control, such as `--max-chars` or `--no-enforce`. */
export function flagOf(name: ControlName): string {
  const control = CONTROLS[name];
  return `--${control.kind === "switch" && control.on ? "no-" : ""}${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
}

/**
 * The value that a flag's or a parameter's text stands for. For a list, it is the items to add.
 * Text that is not of the right kind stays text, for `parseControls` to refuse in its own words.
 */
export function fromText({ kind }: Values, text: string): unknown {
  if (kind === "phrases") return [text];
  if (kind === "lemmas") return text.match(/[^\s,]+/g) ?? [];
  if (kind === "switch" && /^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  const numeric = (kind === "whole" || kind === "fraction") && /^[\d.e+-]+$/i.test(text);
  return numeric && Number.isFinite(Number(text)) ? Number(text) : text;
}
