/** Digits as spreadsheets keep them: plain, after an apostrophe, or as ="42". */
const WHOLE = /^(?:'|=")?(\d+)(?:[.,]0{1,2})?"?$/;

/** An id in the form in which 42, "42", "42.0" and "000042" agree, or `undefined` where the value is none. */
export function normalId(value: unknown): string | undefined {
  if (typeof value === "number" || typeof value === "bigint") return String(value);
  if (typeof value !== "string") return undefined;
  const text = value.trim();
  return WHOLE.exec(text)?.[1].replace(/^0+(?=\d)/, "") ?? (text || undefined);
}

/** How a spreadsheet damaged this id, if it did. Such an id would match nothing, or the wrong image. */
export function idDamage(id: string): string | undefined {
  if (/^\d([.,]\d+)?e\+\d+$/i.test(id)) return "was rounded by a spreadsheet";
  return /^[1-9]\d{0,2}([,.'\s]\d{3})+([.,]00?)?$/.test(id) ? "seems to have thousands separators" : undefined;
}
