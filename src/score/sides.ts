import type { Asked } from "./asked.js";
import type { Keyed } from "./match.js";

export interface Candidate extends Keyed {
  /** Empty where the caption is blank or failed. */
  text: string;
  failed: boolean;
  skeleton?: readonly string[];
  asked: Asked;
}

export interface Reference extends Keyed {
  captions: string[];
}

export interface References extends Side<Reference> {
  /** How many blank captions were left out. */
  empty: number;
}

/** One system's candidates, or the references. */
export interface Side<Row> {
  /** The path, or what to call records in messages. */
  name: string;
  rows: Row[];
  warnings: string[];
}
