import { termsOf } from "../text/bans.js";
import { GENDERED_WORDS } from "../text/gender.js";
import type { Tokenizer } from "../text/tokenizer.js";
import { fold } from "../text/words.js";
import { LIMITS } from "./controls.js";
import { ENGLISH } from "./english.js";
import type { Request } from "./request.js";
import { bansOf } from "./rules.js";
import type { Scorer } from "./scorer.js";
import { search } from "./search.js";

/** Scores a skeleton, written as lemmas between spaces up to the token `end`. */
export interface Planner {
  readonly scorer: Scorer;
  readonly end: number;
}

/**
 * The likeliest skeleton, in a form that a user can edit and give back. It plans nothing that the request bans:
 * under `neutral` a man becomes a person, and an avoided lemma is dropped. Nothing if no lemma is left.
 */
export async function predictSkeleton(
  { scorer, end }: Planner,
  tokenizer: Tokenizer,
  request: Request,
  signal?: AbortSignal,
): Promise<string[] | undefined> {
  const { text } = await search(scorer, { ...tokenizer, end }, { ...request, prefix: "", enforce: false }, { signal });
  const bans = bansOf(request, ENGLISH);
  const lemmas = (fold(text).match(/\p{L}[\p{L}\p{N}'-]{0,40}/gu) ?? [])
    .map((lemma) => (request.neutral && GENDERED_WORDS.has(lemma) ? "person" : lemma))
    .filter((lemma) => !bans.find(termsOf(lemma)));
  return lemmas.length > 0 ? [...new Set(lemmas)].slice(0, LIMITS.skeleton) : undefined;
}
