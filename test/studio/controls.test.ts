import { expect, test } from "vitest";
import {
  type Catalog,
  type Controls,
  fieldsOf,
  firstControls,
  inPageWords,
  levelsOf,
  modelOf,
  stylesOf,
} from "../../studio/controls.js";
import { upgradedKey } from "../../studio/state/photo.js";

const plain = { languages: ["en"], styles: ["brief"], reads: [], refuses: [], mostWords: 200, routed: true };
const CATALOG: Catalog = {
  default: "small",
  models: [
    { ...plain, name: "small" },
    { ...plain, name: "big", styles: ["descriptive", "brief", "tags"], reads: ["subject", "context"] },
    { ...plain, name: "german", languages: ["de"] },
    { ...plain, name: "other", routed: false },
  ],
  limits: { bodyBytes: 1 },
};
const controls = (change: Partial<Controls>): Controls => ({ ...firstControls(CATALOG), ...change });

test.each<[Partial<Controls>, string, string[]]>([
  [{}, "small", ["brief", "descriptive", "tags"]],
  [{ style: "tags" }, "big", ["brief", "descriptive", "tags"]],
  [{ subject: "Rex" }, "big", ["brief", "descriptive", "tags"]],
  [{ subject: "Rex", modelIsChosen: true }, "small", ["brief"]],
  [{ style: "tags", lang: "de" }, "german", ["brief"]],
  [{ style: "tags", model: "other" }, "other", ["brief"]],
])("%j goes to the model %s, and no style is offered or sent that cannot be written", (change, model, styles) => {
  expect(modelOf(controls(change), CATALOG).name).toBe(model);
  expect(stylesOf(controls(change), CATALOG)).toEqual(styles);
  expect(new URLSearchParams(fieldsOf(controls(change), CATALOG)).has("style")).toBe(
    model === "big" && "style" in change,
  );
});

test("a stored caption of large still answers controls that now go to default, and those that name large", () => {
  const key = (model: string) => `[["model","${model}"],["subject","large"]]`;
  expect(upgradedKey(key("large"), controls({ model: "default" }))).toBe(key("default"));
  expect(upgradedKey(key("large"), controls({ model: "large" }))).toBe(key("large"));
});

test("the ladder has only the levels that a limit leaves room for, and always the first", () => {
  const limits = [{ maxChars: 5 }, { maxChars: 60 }, { maxTokens: 30 }];
  expect(limits.map((limit) => levelsOf(controls(limit), CATALOG).at(-1))).toEqual(["1-9", "10-19", "20-29"]);
});

test.each([
  [
    "words and maxChars cannot both hold: it needs 9 words",
    "Length and Character limit cannot both hold: it needs 9 words",
  ],
  ['mention and avoid cannot both hold: "words"', 'Mention and Avoid cannot both hold: "words"'],
  ['Expected a few words for subject but received "prefix"', 'Expected a few words for Subject but received "prefix"'],
  ["maxTokens is not supported by the model labert", "Token limit is not supported by the model labert"],
])("a message has the page's labels for controls, and its other words as they were: %s", (message, shown) => {
  expect(inPageWords(message)).toBe(shown);
});
