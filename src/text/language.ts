/** Common words that each language has, and the others mostly lack. */
const MARKERS: Record<string, ReadonlySet<string>> = Object.fromEntries(
  Object.entries({
    en: "the of with and is are on at to",
    fr: "une les des dans sur avec et est du deux au",
    it: "di il gli della su che è sul sulla due uno",
    de: "ein eine einem einer der die und mit auf im",
    es: "el los las y en está sobre unos dos para",
    hi: "एक में पर है हैं का की के और से",
  }).map(([lang, words]) => [lang, new Set(words.split(" "))]),
);

/** The language that most of the texts seem to be in. English, unless another is well ahead. */
export function guessLanguage(texts: readonly string[]): string {
  const words = texts.flatMap(
    (text) =>
      text
        .normalize("NFC")
        .toLowerCase()
        .match(/[\p{L}\p{M}]+/gu) ?? [],
  );
  const votes = Object.entries(MARKERS).map(([lang, markers]) => {
    const count = words.filter((word) => markers.has(word)).length;
    return { lang, weight: lang === "en" ? 2 * count + Math.max(1, words.length / 50) : count };
  });
  return votes.reduce((best, vote) => (vote.weight > best.weight ? vote : best)).lang;
}
