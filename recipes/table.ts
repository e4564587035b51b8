/** The rows of tab-separated text with a header. Lines that begin with "#" are comments, and missing cells are empty. */
export function readTable<Column extends string>(text: string): Record<Column, string>[] {
  const [header, ...rows] = text
    .split("\n")
    .filter((line) => line !== "" && !line.startsWith("#"))
    .map((line) => line.split("\t"));
  return rows.map(
    (cells) => Object.fromEntries(header.map((column, at) => [column, cells[at] ?? ""])) as Record<Column, string>,
  );
}
