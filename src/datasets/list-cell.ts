const QUOTED = /'([^'\\]*(?:\\.[^'\\]*)*)'|"([^"\\]*(?:\\.[^"\\]*)*)"/gs;
const ESCAPE = /\\(x[\da-f]{2}|u[\da-f]{4}|.)/gis;
const ESCAPED: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

/** The items of a list that is written in one cell, as JSON or as Python and NumPy print it. */
export function listCell(text: string): unknown[] | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return Array.isArray(value) ? value : undefined;
  } catch {
    if (!/^\[[\s,]*\]$/.test(text.replace(QUOTED, ""))) return undefined;
    return [...text.matchAll(QUOTED)].map((match) => (match[1] ?? match[2]).replace(ESCAPE, unescaped));
  }
}

function unescaped(_: string, code: string): string {
  return code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPED[code] ?? code);
}
