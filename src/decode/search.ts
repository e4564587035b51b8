import type { Request } from "../controls/request.js";
import { limitsLength } from "../controls/rules.js";
import { Random } from "../core/random.js";
import type { Tokenizer } from "../text/tokenizer.js";
import { Beam, type BeamSettings, type Decoded, type Draft } from "./beam.js";
import { EnforcedGuide } from "./enforced.js";
import type { Guide } from "./guide.js";
import { UnenforcedGuide } from "./guide.js";
import { Ranking } from "./ranking.js";
import type { Scorer, Step } from "./scorer.js";
import { checkAbort, prefixTokens, stepsOf } from "./scorer.js";

export type { Decoded, Draft };

/** How a caller follows a search, and stops it. */
export interface Watch {
  readonly signal?: AbortSignal;
  /** Called after each token of `search`. */
  readonly onDraft?: (draft: Draft) => void;
}

export interface SearchOptions extends Watch {
  /** The default is 4 for `search`, or 6 with no limit to meet. For `sample` it is the beams per sample: 2 if a control needs planning, else 1. */
  readonly beams?: number;
  /** Captions compete on log-probability over tokens to this power, so more favours longer ones. `search` only. */
  readonly lengthPenalty?: number;
}

export const LIMITED: BeamSettings = { width: 4, lengthPenalty: 0.6 };
/** For one sentence of any length. Chosen by CIDEr on COCO dev photos. */
const FREE: BeamSettings = { width: 6, lengthPenalty: 0.9 };
/** For a description that may end where it likes. More turns false captions into vague ones: see recipes/large. */
const CAUTION = 4;
const TOP_P = 0.9;
/** How many times to draw in all while samples repeat each other. */
const ROUNDS = 4;

/** `chanceOfTruth` is fitted to English descriptions, and says nothing of other texts. */
function cautionFor({ style, lang }: Request, caution: number): number | undefined {
  return style === "descriptive" && lang === "en" ? caution : undefined;
}

/** The likeliest caption that meets a request from `parseControls`. */
export async function search(
  scorer: Scorer,
  tokenizer: Tokenizer,
  request: Request,
  { beams, lengthPenalty, ...watch }: SearchOptions = {},
): Promise<Decoded> {
  // A description's last clause is the likeliest to be false, so length earns it less than it does a brief caption.
  const usual = limitsLength(request) || request.paragraph || request.style === "descriptive" ? LIMITED : FREE;
  const settings = {
    width: beams ?? usual.width,
    lengthPenalty: lengthPenalty ?? usual.lengthPenalty,
    caution: cautionFor(request, request.words || request.paragraph ? 0 : CAUTION),
  };
  const [best] = await decode(scorer, tokenizer, request, [settings], watch);
  return best;
}

/** `request.count` nucleus samples that each meet the request. They differ unless the model has too little to say. */
export async function sample(
  scorer: Scorer,
  tokenizer: Tokenizer,
  request: Request,
  { beams, signal }: SearchOptions = {},
): Promise<Decoded[]> {
  const { count = 1, topP = TOP_P, seed = 0 } = request;
  const plans = limitsLength(request) || request.mention.length > 0;
  const width = beams ?? (request.enforce && plans ? 2 : 1);
  const samples: Decoded[] = [];
  const repeats: Decoded[] = [];
  for (let round = 0; round < ROUNDS && samples.length < count; round++) {
    const settings = Array.from({ length: count - samples.length }, (_, i): BeamSettings => {
      const random = new Random(seed, round, i);
      return {
        width,
        lengthPenalty: 0,
        caution: cautionFor(request, 0),
        draw: (ranking) => ranking.draw(topP, random),
      };
    });
    for (const drawn of await decode(scorer, tokenizer, request, settings, { signal })) {
      (samples.some(({ text }) => text === drawn.text) ? repeats : samples).push(drawn);
    }
  }
  return [...samples, ...repeats].slice(0, count);
}

/** Runs beams side by side. A step that several of them take is scored once. */
export async function decode(
  scorer: Scorer,
  tokenizer: Tokenizer,
  request: Request,
  settings: readonly BeamSettings[],
  { signal, onDraft }: Watch = {},
): Promise<Decoded[]> {
  signal?.throwIfAborted();
  const { enforce, prefix } = request;
  const guide: Guide<unknown> = enforce
    ? new EnforcedGuide(tokenizer, request)
    : new UnenforcedGuide(tokenizer, prefix);
  const searches = settings.map((own) => ({ beam: new Beam(guide, own), rows: [0] }));
  let rankings = [new Ranking(await scorer.start(stepsOf(tokenizer, "", prefixTokens(tokenizer, prefix))))];
  for (;;) {
    const batch: Step[] = [];
    for (const each of searches.filter(({ rows }) => rows.length > 0)) {
      each.rows = each.beam.advance(each.rows.map((row) => rankings[row])).map((step) => {
        const parent = each.rows[step.parent];
        const same = batch.findIndex((other) => other.parent === parent && other.token === step.token);
        return same >= 0 ? same : batch.push({ ...step, parent }) - 1;
      });
    }
    if (batch.length === 0) return searches.map(({ beam }) => beam.result());
    onDraft?.(searches[0].beam.draft(batch));
    await checkAbort(signal);
    rankings = (await scorer.advance(batch)).map((row) => new Ranking(row));
  }
}
