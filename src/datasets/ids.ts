/** An id in the form in which 42, "42", "42.0" and "000042" agree, or `undefined` where the value is none. */
export function normalId(value: unknown): string | undefined {
  if (typeof value === "number" || typeof value === "bigint") return String(value);
  if (typeof value !== "string") return undefined;
  const text = value.trim();
  return /^(?:'|=")?0*(\d+?)(?:[.,]0{1,2})?"?$/.exec(text)?.[1] ?? (text || undefined);
}
