import { InvalidArgumentError } from "commander";

// How commander turns a flag's text into its value.

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Words between spaces or commas, from one flag or several. */
export function wordList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(/[\s,]+/).filter(Boolean)];
}

/** Text that is no number stays text, for the library's schema to refuse in its own words. */
export function numeric(value: string): number | string {
  return /^-?(\d+\.?\d*|\.\d+)(e-?\d+)?$/i.test(value) ? Number(value) : value;
}

export function positive(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError("Expected a whole number above 0.");
  return Number(value);
}

/** An unset shell variable gives an empty value, which must not pass for "use the default". */
export function filled(value: string): string {
  if (!value) throw new InvalidArgumentError("Expected a value.");
  return value;
}
