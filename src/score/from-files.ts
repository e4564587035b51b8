import { CutlineError } from "../core/errors.js";
import { type DatasetOptions, type Entry, readDataset } from "../datasets/dataset.js";
import { warningOf } from "../datasets/records.js";
import { type Asked, askedIn, NOTHING_ASKED } from "./asked.js";
import type { Candidate, References, Side } from "./sides.js";

export async function referenceFile(path: string, options: DatasetOptions): Promise<References> {
  const { entries, emptyCaptions, failedRows, warnings } = await readDataset(path, options);
  return { name: path, rows: entries, empty: emptyCaptions + failedRows, warnings };
}

/** Row by row: a run that asks an image for several lengths needs each line's own request. */
export async function candidateFile(path: string, options: DatasetOptions): Promise<Side<Candidate>> {
  const { entries, warnings } = await readDataset(path, { ...options, perRow: true }).catch(aboutCandidates);
  const unreadable: string[] = [];
  const rows = entries.flatMap((entry) => {
    const { id, file, path, place, captions, failed = false } = entry;
    const rest = { id, file, path, place, failed, skeleton: planOf(entry), asked: askedOf(entry, unreadable) };
    return (captions.length > 0 ? captions : [""]).map((text) => ({ ...rest, text }));
  });
  const ignored = warningOf(path, "requests that cannot be read, left out of the control scores", unreadable);
  return { name: path, rows, warnings: [...warnings.map(withCandidateFlag), ...ignored] };
}

/** The readers' advice is to give --column, which in `cutline score` is for the references. */
function withCandidateFlag(message: string): string {
  return message.replace(/ --column\b/g, " --candidate-column");
}

function aboutCandidates(error: unknown): never {
  if (!(error instanceof CutlineError)) throw error;
  throw new CutlineError(error.code, withCandidateFlag(error.message), { cause: error.cause });
}

function askedOf({ fields, place }: Entry, unreadable: string[]): Asked {
  try {
    return askedIn(fields ?? []);
  } catch (error) {
    if (!(error instanceof CutlineError)) throw error;
    unreadable.push(`${place}: ${error.message}`);
    return NOTHING_ASKED;
  }
}

function planOf({ fields }: Entry): string[] | undefined {
  const plan = fields?.get("skeleton");
  return Array.isArray(plan) && plan.every((lemma) => typeof lemma === "string") ? plan : undefined;
}
