import type { Request } from "../controls/request.js";
import { bansOf } from "../controls/rules.js";
import { LIMITS } from "../controls/table.js";
import { ENGLISH, GENDERED_WORDS } from "../languages/english.js";
import { termsOf } from "../text/bans.js";
import type { Tokenizer } from "../text/tokenizer.js";
import { fold } from "../text/words.js";
import type { Scorer } from "./scorer.js";
import { type SearchOptions, search } from "./search.js";

/** The likeliest skeleton, from a model that writes one as lemmas between spaces. */
export async function writePlan(
  scorer: Scorer,
  tokenizer: Tokenizer,
  request: Request,
  options: SearchOptions,
): Promise<string> {
  return (await search(scorer, tokenizer, { ...request, prefix: "", enforce: false }, options)).text;
}

/** Under `neutral`, a man becomes a person. */
export function neutralised(skeleton: readonly string[], { neutral }: Request): string[] {
  if (!neutral) return [...skeleton];
  const lemmas = skeleton.map((lemma) => (GENDERED_WORDS.has(lemma) ? "person" : lemma));
  return lemmas.filter((lemma, at) => lemma !== "person" || lemmas.indexOf(lemma) === at);
}

/** A model's plan in a form that a user can edit and give back, without what the request bans. Nothing if it is empty. */
export function skeletonFrom(plan: string, request: Request): string[] | undefined {
  // Words to avoid in another language say nothing about English lemmas.
  const bans = bansOf(request.lang === "en" ? request : { ...request, avoid: [] }, ENGLISH);
  const lemmas = neutralised(fold(plan).match(/\p{L}[\p{L}\p{N}'-]{0,40}/gu) ?? [], request).filter(
    (lemma) => !bans.find(termsOf(lemma)),
  );
  return lemmas.length > 0 ? [...new Set(lemmas)].slice(0, LIMITS.skeleton) : undefined;
}
