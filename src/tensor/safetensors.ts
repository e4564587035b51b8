import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { CutlineError, fileError } from "../core/errors.js";
import { bytesOf, elementCount, type Values } from "./tensor.js";

const ELEMENT_BYTES = { F64: 8, F32: 4, F16: 2, BF16: 2, I64: 8, I32: 4, I16: 2, I8: 1, U8: 1, BOOL: 1 } as const;
const MAX_HEADER_BYTES = 16 * 2 ** 20;

export type ElementType = keyof typeof ELEMENT_BYTES;

export interface Entry {
  readonly dtype: ElementType;
  readonly shape: readonly number[];
  /** Counted from the start of the file. */
  readonly offset: number;
  readonly length: number;
}

interface HeaderEntry {
  dtype: ElementType;
  shape: readonly number[];
  data_offsets: [number, number];
}

/** A tensor to write. Its bytes are asked for when its turn comes, so a large file never sits in memory whole. */
export interface Pending {
  readonly name: string;
  readonly dtype: ElementType;
  readonly shape: readonly number[];
  readonly make: () => ArrayBufferView;
}

function fromBfloat16(halves: Uint16Array): Float32Array {
  const bits = new Uint32Array(halves.length);
  for (let i = 0; i < bits.length; i++) bits[i] = halves[i] << 16;
  return new Float32Array(bits.buffer);
}

/** Rounds to the nearest bfloat16, ties to even. */
function toBfloat16(data: Float32Array): Uint16Array {
  const bits = new Uint32Array(data.buffer, data.byteOffset, data.length);
  const halves = new Uint16Array(bits.length);
  for (let i = 0; i < bits.length; i++) halves[i] = (bits[i] + 0x7fff + ((bits[i] >>> 16) & 1)) >>> 16;
  return halves;
}

/** An open safetensors file. Tensors are read on demand. */
export class Safetensors {
  readonly entries: Map<string, Entry> = new Map();
  readonly metadata: Readonly<Record<string, string>>;
  readonly #path: string;
  readonly #descriptor: number;

  /** `omitted` is how many bytes the file lacks straight after its header. The tensors in them have no entry. */
  constructor(path: string, omitted: number = 0) {
    this.#path = path;
    try {
      this.#descriptor = openSync(path, "r");
    } catch (error) {
      throw fileError("read", path, error);
    }
    try {
      this.metadata = this.#readHeader(omitted);
    } catch (error) {
      this.close();
      throw error instanceof SyntaxError ? this.#broken("its header is not JSON") : fileError("read", path, error);
    }
  }

  #broken(cause: string): CutlineError {
    return new CutlineError("invalid_model", `Cannot use the weights in ${this.#path}: ${cause}`);
  }

  #bytes(offset: number, length: number): ArrayBuffer {
    const bytes = new Uint8Array(length);
    if (readSync(this.#descriptor, bytes, 0, length, offset) < length) throw this.#broken("the file is cut short");
    return bytes.buffer;
  }

  #readHeader(omitted: number): Record<string, string> {
    const headerBytes = Number(new DataView(this.#bytes(0, 8)).getBigUint64(0, true));
    if (headerBytes > MAX_HEADER_BYTES) throw this.#broken("it is not a safetensors file");
    const { __metadata__ = {}, ...tensors } = JSON.parse(new TextDecoder().decode(this.#bytes(8, headerBytes))) ?? {};
    const fileBytes = fstatSync(this.#descriptor).size;
    for (const [name, entry] of Object.entries<HeaderEntry>(tensors)) {
      const [start, end] = Array.isArray(entry?.data_offsets) ? entry.data_offsets : [];
      const length = Array.isArray(entry?.shape) ? elementCount(entry.shape) * ELEMENT_BYTES[entry.dtype] : Number.NaN;
      if (start === undefined || start < 0 || end !== start + length)
        throw this.#broken(`${name} is described wrongly`);
      if (start < omitted) continue;
      const offset = 8 + headerBytes + start - omitted;
      if (offset + length > fileBytes) throw this.#broken("the file is cut short");
      this.entries.set(name, { dtype: entry.dtype, shape: entry.shape, offset, length });
    }
    return __metadata__;
  }

  entry(name: string): Entry {
    const entry = this.entries.get(name);
    if (!entry) throw this.#broken(`it has no tensor ${name}`);
    return entry;
  }

  #floats(name: string, first: number, count: number): Float32Array {
    const { dtype, offset } = this.entry(name);
    if (!["F32", "BF16", "I8"].includes(dtype)) throw this.#broken(`${name} is ${dtype}, not F32 or BF16`);
    const bytes = this.#bytes(offset + first * ELEMENT_BYTES[dtype], count * ELEMENT_BYTES[dtype]);
    if (dtype === "I8") return Float32Array.from(new Int8Array(bytes));
    return dtype === "F32" ? new Float32Array(bytes) : fromBfloat16(new Uint16Array(bytes));
  }

  read(name: string): Values {
    const { shape } = this.entry(name);
    return { data: this.#floats(name, 0, elementCount(shape)), shape };
  }

  /** One row of a matrix, without reading the rest. */
  readRow(name: string, row: number): Float32Array {
    const width = this.entry(name).shape[1];
    return this.#floats(name, row * width, width);
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

/** Reads every tensor of a file as float32. */
export function readSafetensors(path: string): { tensors: Record<string, Values>; metadata: Record<string, string> } {
  const file = new Safetensors(path);
  try {
    const tensors = Object.fromEntries([...file.entries.keys()].map((name) => [name, file.read(name)]));
    return { tensors, metadata: file.metadata };
  } finally {
    file.close();
  }
}

/** The bytes of a safetensors file, in pieces. */
export function* serialise(tensors: readonly Pending[], metadata: Record<string, string> = {}): Generator<Uint8Array> {
  const header: Record<string, unknown> = { __metadata__: metadata };
  let offset = 0;
  for (const { name, dtype, shape } of tensors) {
    const start = offset;
    offset += elementCount(shape) * ELEMENT_BYTES[dtype];
    header[name] = { dtype, shape, data_offsets: [start, offset] } satisfies HeaderEntry;
  }
  const json = Buffer.from(JSON.stringify(header));
  const start = Buffer.alloc(Math.ceil((8 + json.length) / 64) * 64, " "); // Aligned, for memory-mapped kernels.
  start.writeBigUInt64LE(BigInt(start.length - 8));
  json.copy(start, 8);
  yield start;
  for (const tensor of tensors) yield bytesOf(tensor.make());
}

/** Float tensors, ready for `serialise`. */
export function pendingFloats(tensors: Readonly<Record<string, Values>>, dtype: "F32" | "BF16" = "F32"): Pending[] {
  return Object.entries(tensors).map(([name, { data, shape }]) => ({
    name,
    dtype,
    shape,
    make: (): ArrayBufferView => (dtype === "F32" ? data : toBfloat16(data)),
  }));
}
