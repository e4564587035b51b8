export type Tag =
  | "noun"
  | "plural"
  | "adjective"
  | "adverb"
  | "verb"
  | "verb-s"
  | "verb-ing"
  | "verb-ed"
  | "a"
  | "the"
  | "number"
  | "'s"
  | "pronoun"
  | "preposition"
  | "to"
  | "be"
  | "modal"
  | "not"
  | "there"
  | "that"
  | "while"
  | "and"
  | "comma"
  | "stop";

/** Words that stand between spaces, with "_" for a space within one. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.match(/\S+/g)?.map((word) => word.replaceAll("_", " ")));
}

/** Each at the index of its value. */
export const NUMBERS: readonly string[] = [
  ...wordSet(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty`),
];

export const POSSESSIVES = wordSet("his her its their my your our");

const CLASSES: readonly (readonly [Tag, Iterable<string>])[] = [
  ["a", wordSet("a an another each every this that")],
  ["the", [...wordSet("the some these those both all any no either a_few"), ...POSSESSIVES]],
  ["number", NUMBERS],
  ["'s", ["'s"]],
  [
    "pronoun",
    wordSet(`it he she they him her them i we you me us this these itself himself herself themselves each_other
      one_another what`),
  ],
  [
    "preposition",
    wordSet(`aboard about above across after against along alongside amid amidst among amongst around as at atop before
      behind below beneath beside besides between beyond by down during for from in inside into like near of off on
      onto out outside over past through throughout thru toward towards under underneath up upon via with within
      without in_front_of on_top_of next_to close_to out_of inside_of outside_of off_of in_between in_back_of ahead_of
      away_from across_from along_with along_side adjacent_to near_to such_as`),
  ],
  ["to", ["to"]],
  ["be", wordSet("be is are was were am been being 's 're 'm")],
  ["modal", wordSet("can could may might must should will would do does did 'll 've 'd")],
  ["not", wordSet("not never")],
  ["there", wordSet("there here")],
  ["that", wordSet("that which who whom whose")],
  ["while", wordSet("while whilst as when where because if so although though until how")],
  ["and", wordSet("and or but & as_well_as")],
  ["adverb", wordSet("very too also just only together almost quite then away side_by_side")],
  ["adjective", ["several", "many", "other"]],
  ["noun", wordSet("someone something somebody anything everyone everything close_up")],
  ["comma", [","]],
  ["stop", ["."]],
];

/** The tags of the words that a dictionary of content words lacks or mistakes. */
export const FUNCTION_WORDS = new Map<string, Tag[]>();
for (const [tag, words] of CLASSES) {
  for (const word of words) FUNCTION_WORDS.set(word, [...(FUNCTION_WORDS.get(word) ?? []), tag]);
}
