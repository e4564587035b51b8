import { inflectionsOf } from "./inflections.js";
import { fold } from "./words.js";

/** Runs of letters and digits, and single signs. Hyphens only separate, so "hot-dog" is "hot dog". */
export function termsOf(text: string): string[] {
  return fold(text).match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*|[^\s-]/gu) ?? [];
}

export interface Ban {
  /** The word or phrase as it was given. */
  readonly phrase: string;
  /** For each of its terms, the forms that count. */
  readonly forms: readonly ReadonlySet<string>[];
}

/** Bans a word or phrase in every inflection. A possessive is its noun and two more terms, so it is covered. */
export function inflectedBan(phrase: string): Ban {
  const terms = termsOf(fold(phrase).replace(/(?<=\p{L})'s$|(?<=s)'$/u, ""));
  return { phrase, forms: terms.map((term) => new Set(inflectionsOf(term))) };
}

export function exactBan(phrase: string): Ban {
  return { phrase, forms: termsOf(phrase).map((term) => new Set([term])) };
}

/** Banned phrases, indexed by their last term so that a growing text is checked in constant time. */
export class Bans {
  readonly #byLastTerm = new Map<string, Ban[]>();
  /** The most terms in one ban: how much of the text a check needs to see. */
  readonly reach: number;

  constructor(bans: readonly Ban[]) {
    this.reach = Math.max(0, ...bans.map((ban) => ban.forms.length));
    for (const ban of bans) {
      for (const form of ban.forms.at(-1) ?? [])
        this.#byLastTerm.set(form, [...(this.#byLastTerm.get(form) ?? []), ban]);
    }
  }

  /** The first ban that ends at or after the term `from`. */
  find(terms: readonly string[], from = 0): Ban | undefined {
    for (let end = from; end < terms.length; end++) {
      const found = this.#byLastTerm
        .get(terms[end])
        ?.find(({ forms }) => forms.every((form, i) => form.has(terms[end - forms.length + 1 + i])));
      if (found) return found;
    }
    return undefined;
  }
}
