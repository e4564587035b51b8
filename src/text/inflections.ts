// Tables and spelling rules, because compromise's inflector guesses: it makes "be" of "bed" and "re" of "ring".

/** Each entry is a base form, then the forms that the spelling rules cannot make. */
function table(entries: string): Map<string, string[]> {
  const rows = entries.split(",").map((entry) => entry.trim().split(/\s+/));
  return new Map(rows.map(([base, ...forms]) => [base, forms]));
}

const IRREGULAR_VERBS = table(`
  arise arose arisen, awake awoke awoken, be am is are was were been being, beat beaten, become became,
  begin began begun, bend bent, bite bit bitten, bleed bled, blow blew blown, break broke broken, breed bred,
  bring brought, build built, burn burnt burned, buy bought, catch caught, choose chose chosen, cling clung, come came,
  creep crept, deal dealt, dig dug, dive dove dived, do does did done doing, draw drew drawn, dream dreamt dreamed,
  drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found,
  flee fled, fling flung, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
  go goes went gone going, grow grew grown, hang hung hanged, have has had, hear heard, hide hid hidden, hold held,
  keep kept, kneel knelt kneeled, know knew known, lay laid, lead led, lean leant leaned, leap leapt leaped,
  learn learnt learned, leave left, lend lent, lie lay lain lied, light lit lighted, lose lost, make made, mean meant,
  meet met, mow mown mowed, overtake overtook overtaken, pay paid, ride rode ridden, ring rang rung ringed,
  rise rose risen, run ran, say said, see saw seen, seek sought, sell sold, send sent, sew sewn sewed,
  shake shook shaken, shave shaven shaved, shear shorn sheared, shine shone shined, shoot shot, show shown showed,
  shrink shrank shrunk, sing sang sung, sink sank sunk, sit sat, sleep slept, slide slid, sling slung,
  smell smelt smelled, speak spoke spoken, speed sped, spell spelt spelled, spend spent, spill spilt spilled, spin spun,
  spit spat, spring sprang sprung, stand stood, steal stole stolen, stick stuck, sting stung, strew strewn,
  stride strode, strike struck, string strung, swear swore sworn, sweep swept, swell swollen swelled, swim swam swum,
  swing swung, take took taken, teach taught, tear tore torn, tell told, think thought, throw threw thrown,
  understand understood, wake woke woken, wear wore worn, weave wove woven weaved, weep wept, win won,
  write wrote written`);

const IRREGULAR_NOUNS = table(`
  alga algae, antenna antennae, axis axes, bacterium bacteria, cactus cacti, child children, crisis crises,
  criterion criteria, die dice, foot feet, fungus fungi, goose geese, grandchild grandchildren, hippopotamus hippopotami,
  index indices, larva larvae, louse lice, medium media, mouse mice, nucleus nuclei, oasis oases, octopus octopi,
  ox oxen, person people, phenomenon phenomena, quiz quizzes, radius radii, schoolchild schoolchildren, tooth teeth`);

/** Words that only look like a form of a shorter word. */
const OWN_BASES = new Set(
  "news shorts evening morning ceiling herring earring during pudding wicked naked rugged his its as us".split(" "),
);

const IRREGULAR_BASES = new Map<string, string[]>();
for (const [base, forms] of [...IRREGULAR_VERBS, ...IRREGULAR_NOUNS]) {
  for (const form of forms) IRREGULAR_BASES.set(form, [...(IRREGULAR_BASES.get(form) ?? []), base]);
}

function plurals(base: string): string[] {
  if (/(s|x|z|sh)$/.test(base)) return [`${base}es`, ...(/^[^aeiou]+[aeiou]s$/.test(base) ? [`${base}ses`] : [])];
  if (/[^aeiou]y$/.test(base)) return [`${base.slice(0, -1)}ies`];
  if (/(..o|ch)$/.test(base)) return [`${base}s`, `${base}es`];
  if (/(lf|[eo]af|arf|ief|hoof|ife)$/.test(base)) return [`${base}s`, base.replace(/fe?$/, "ves")];
  return [`${base}s`, ...(base.endsWith("man") ? [base.replace(/man$/, "men")] : [])];
}

/** The regular forms in -ed and in -ing. */
function participles(base: string): [past: string[], present: string[]] {
  if (base.length < 3 || !/[aeiouy]/.test(base.replace(/e$/, ""))) return [[], []];
  if (base.endsWith("ie")) return [[`${base}d`], [`${base.slice(0, -2)}ying`]];
  if (/[eoy]e$/.test(base)) return [[`${base}d`], [`${base}ing`]];
  if (base.endsWith("e")) return [[`${base}d`], [`${base.slice(0, -1)}ing`]];
  if (/[^aeiou]y$/.test(base)) return [[`${base.slice(0, -1)}ied`], [`${base}ing`]];
  const doubled = base + (base.endsWith("c") ? "k" : base.slice(-1));
  // One syllable always doubles ("stopped"); in longer words it depends on the stress ("visited", "admitted").
  let stems = [base];
  if (/^(s?qu|[^aeiou]+)[aeiou][^aeiouwxy]$/.test(base)) stems = [doubled];
  else if (/(qu|[^aeiou])[aeiou][^aeiouwxy]$/.test(base)) stems = [base, doubled];
  return [stems.map((stem) => `${stem}ed`), stems.map((stem) => `${stem}ing`)];
}

function formsOf(base: string): string[] {
  const [past, present] = participles(base);
  const regular = [...plurals(base), ...present, ...(IRREGULAR_VERBS.has(base) ? [] : past)];
  const irregular = [...(IRREGULAR_VERBS.get(base) ?? []), ...(IRREGULAR_NOUNS.get(base) ?? [])];
  return [base, ...regular.filter((form) => !OWN_BASES.has(form)), ...irregular];
}

/** Every word that `word` could be a form of. With no dictionary, some are not real words, which bans nothing. */
export function basesOf(word: string): string[] {
  const stems = [1, 2, 3, 4].map((cut) => word.slice(0, -cut));
  const guesses = stems.flatMap((stem) => ["", "e", "y", "ie", "f", "fe", "an"].map((ending) => stem + ending));
  const regular = guesses.filter((guess) => guess.length > 1 && formsOf(guess).includes(word));
  return [word, ...regular, ...(IRREGULAR_BASES.get(word) ?? [])];
}

/** A lower-case English word with all its noun and verb forms: "ran" gives "run", "runs" and "running" too. */
export function inflectionsOf(word: string): string[] {
  if (!/^\p{Script=Latin}{2,}$/u.test(word)) return [word];
  return [...new Set(basesOf(word).flatMap(formsOf))];
}
