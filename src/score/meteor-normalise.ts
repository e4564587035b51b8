import type { Tokens } from "./metric.js";

const PLAIN = /^[\p{L}\p{N}\p{M}]+$/u;

/** METEOR's own split of English tokens: "well-known" is two words, "u.s." is "us", and "n't" is "n" and "'t". */
export function normaliseEnglish(tokens: Tokens): Tokens {
  if (tokens.every((token) => PLAIN.test(token))) return tokens;
  const words = ` ${tokens.join(" ")} `
    .replace(/[`‘’]/g, "'")
    .replace(/[^\p{L}\p{N}\p{M}\s.',-]/gu, " $& ")
    .replace(/(?<!\d),|,(?!\d)/g, " , ")
    .replace(/([\p{L}\p{N}.])-([\p{L}\p{N}])/gu, "$1 $2")
    .replace(/'(?!\p{L})|(?<![\p{L}\p{N}])'/gu, " ' ")
    .replace(/(?<=[\p{L}\p{N}])'/gu, " '")
    .trim()
    .split(/\s+/);
  return words.flatMap((word, at) => {
    if (word.length < 2 || !word.endsWith(".")) return word;
    const bare = word.slice(0, -1);
    if (bare.includes(".") && /\p{L}/u.test(bare)) return bare.replaceAll(".", "");
    return /^\p{Ll}/u.test(words[at + 1] ?? "") ? word : [bare, "."];
  });
}
