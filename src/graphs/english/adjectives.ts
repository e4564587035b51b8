import { wordSet } from "../../text/scene/function-words.js";
import { weightAs } from "./forms.js";

/** In the order that they take before a noun. An action follows it. */
const CLASSES = ["size", "quality", "age", "shape", "pattern", "colour", "material", "action"] as const;

export interface Adjective {
  readonly text: string;
  /** Two of one class would clash or repeat each other: "large small", "big huge". */
  readonly class: (typeof CLASSES)[number];
}

export const COLOURS = wordSet(`red orange yellow green blue purple pink brown black white gray grey silver gold golden
  tan beige maroon teal navy blond blonde cream khaki turquoise burgundy colorful multicolored multi-colored`);
export const ACTIONS = wordSet(`standing sitting walking running jumping grazing flying sleeping resting smiling
  laughing skiing surfing skateboarding snowboarding swimming eating playing posing crouching kneeling waiting talking`);

const MEMBERS: Partial<Record<Adjective["class"], ReadonlySet<string>>> = {
  size: wordSet("large big huge giant massive small little tiny miniature tall short long wide narrow thick thin"),
  age: wordSet("young old new elderly adult baby teenage antique vintage modern old-fashioned"),
  shape: wordSet("round square rectangular circular oval triangular curved arched flat pointed pointy"),
  pattern: wordSet("striped plaid checkered spotted floral patterned"),
  colour: COLOURS,
  material: wordSet(`wooden metal plastic glass brick stone concrete cement leather steel iron ceramic porcelain paper
    cardboard wicker marble granite denim dirt gravel straw chrome tile stainless_steel chain_link`),
  action: ACTIONS,
};

/** These say nothing of a thing's looks, need a complement, or guess at a person's origin. */
const EMPTY = wordSet(`other another many several various numerous multiple few more most less least same different
  similar identical visible seen shown taken made covered colored coloured shaped haired sleeved sized fashioned filled
  eaten dressed ready next close far left right first second third last main single double half mid multi own able due
  good nice great pretty turned attached placed located used set going full opposite upper lower front back top bottom
  outside inside up down on off out alone asleep awake lone whole entire overhead nearby present partial slight separate
  displayed gathered seated lined surrounded held worn written topped prepared pictured positioned mounted stacked
  asian caucasian african indian american european chinese japanese french italian english british roman early such
  larger smaller bigger taller shorter older younger darker lighter higher longer closer stainless medium very light
  raised printed pulled`);
const SHADE = /^(light|dark|bright|pale|deep|navy) /;
const SECOND_HALVES = wordSet("covered colored coloured haired sleeved sleeve shaped fashioned sized eaten filled");

/** Rejoins the modifiers that a parser gives word by word: "light blue", "snow-covered". */
export function joinModifiers(words: readonly string[]): string[] {
  const joined: string[] = [];
  for (const word of words) {
    const pair = `${joined.at(-1)} ${word}`;
    const whole = (SHADE.test(pair) && COLOURS.has(word)) || MEMBERS.material?.has(pair);
    if (whole && !joined.at(-1)?.includes(" ")) joined[joined.length - 1] = pair;
    else if (SECOND_HALVES.has(word) && joined.length > 0) {
      const first = joined.pop() as string;
      const plain = word.startsWith("colo") && (COLOURS.has(first.replace(SHADE, "")) || first === "dark");
      joined.push(plain ? first : `${first}-${word === "sleeve" ? "sleeved" : word}`);
    } else joined.push(word);
  }
  return joined;
}

/** An attribute as it can be written, or `undefined` where it cannot stand before a noun. */
export function adjectiveOf(attribute: string): Adjective | undefined {
  const text = attribute === "wood" ? "wooden" : joinModifiers(attribute.split(" ")).join(" ");
  const isColour = (part: string): boolean => COLOURS.has(part.replace(SHADE, ""));
  if (text.split(" and ").every((part) => isColour(part) || part.split("-").every(isColour)))
    return { text, class: "colour" };
  const listed = CLASSES.find((name) => MEMBERS[name]?.has(text));
  if (listed) return { text, class: listed };
  if (EMPTY.has(text) || !/^\p{L}[\p{L}-]+$/u.test(text)) return undefined;
  return weightAs(text, "adjective", "verb-ed") >= 0.3 ? { text, class: "quality" } : undefined;
}

export function inOrder(adjectives: readonly Adjective[]): Adjective[] {
  return adjectives.toSorted((a, b) => CLASSES.indexOf(a.class) - CLASSES.indexOf(b.class));
}
