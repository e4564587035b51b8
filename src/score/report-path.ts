import { CutlineError } from "../core/errors.js";
import { replacedSize } from "../datasets/replaceable.js";

/** Refuses a report that would replace one of the paths among `inputs`, or anything else that is no web page. */
export async function checkReportPath(path: string, inputs: readonly unknown[]): Promise<void> {
  if (!/\.html?$/i.test(path)) {
    throw new CutlineError("invalid_argument", `Expected a name ending in .html for the report but received "${path}"`);
  }
  const paths = inputs.filter((input) => typeof input === "string");
  await replacedSize(path, paths, { name: "a web page", start: /^</ });
}
