import { termsOf } from "./bans.js";

const PRONOUNS = "he him his himself she her hers herself";

/** These also take a plural in -s or -es. */
const NOUNS = `
  boy girl guy gal dude lad lass bloke gent male female schoolboy schoolgirl cowboy cowgirl batboy ballboy ballgirl
  boyfriend girlfriend husband bride groom bridegroom bridesmaid fiancee fiancée fiancé widow widower
  mother father mom mum mama momma dad papa son daughter brother sister aunt uncle niece nephew
  grandmother grandfather grandma grandpa grandson granddaughter stepmother stepfather
  king queen prince princess emperor empress duke duchess sir madam mister mistress maid maiden nun monk
  actress waitress hostess stewardess seamstress policewoman heroine ballerina tomboy`;

/** Each stands before -man, -men, -woman and -women. "Human", "ottoman" and "snowman" are not people of a gender. */
const COMPOUNDS = `
  business police fire sales sports chair congress crafts country camera door fisher gentle horse mail milk news
  post repair service spokes states trades watch weather work bats base line delivery handy herds fore front grooms
  air sea noble patrol rifle guards marks lumber stunt`;

const OTHERS = `
  man men mans mens woman women womans womens lady ladies wife wives housewife housewives mommy mommies daddy daddies
  granny grannies mr mrs ms masculine feminine manly womanly boyish girlish girly`;

function list(words: string): string[] {
  return words.trim().split(/\s+/);
}

/** The English words that give a person a gender, in every form. */
export const GENDERED_WORDS: ReadonlySet<string> = new Set([
  ...list(PRONOUNS),
  ...list(OTHERS),
  ...list(NOUNS).flatMap((noun) => [noun, noun.endsWith("s") ? `${noun}es` : `${noun}s`]),
  ...list(COMPOUNDS).flatMap((stem) => ["man", "men", "woman", "women"].map((ending) => stem + ending)),
]);

/** The gendered words in a text, in order and in lower case. */
export function genderedWords(text: string): string[] {
  return termsOf(text).filter((term) => GENDERED_WORDS.has(term));
}
