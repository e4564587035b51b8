import { z } from "zod";
import type { DatasetColumns, DatasetRole } from "./entry.js";

/** Which columns of a table hold what, where its header leaves that open. An empty list says that none does. */
export type ColumnChoice = Partial<Record<DatasetRole, string | readonly string[]>>;

export const COLUMN_CHOICE: z.ZodType = z
  .partialRecord(z.enum(["file", "id", "caption", "split"]), z.union([z.string(), z.array(z.string())]))
  .describe("column names by file, id, caption or split");

export function chosenColumns(choice: ColumnChoice = {}): DatasetColumns {
  return new Map(Object.entries(choice).map(([role, names]) => [role as DatasetRole, [names].flat()]));
}
