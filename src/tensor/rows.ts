import type { Values } from "./tensor.js";

/** Rows that are shorter than `columns` end in zeros. */
export function stackRows(rows: readonly ArrayLike<number>[], columns: number): Values {
  const data = new Float32Array(rows.length * columns);
  for (const [index, row] of rows.entries()) data.set(row, index * columns);
  return { data, shape: [rows.length, columns] };
}

export function splitRows({ data, shape: [rows, columns] }: Values): Float32Array[] {
  return Array.from({ length: rows }, (_, row) => data.subarray(row * columns, (row + 1) * columns));
}
