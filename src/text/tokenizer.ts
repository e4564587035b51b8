import { readFile } from "node:fs/promises";
import { Tokenizer as HubTokenizer } from "@huggingface/tokenizers";
import { CutlineError, fileError, messageOf } from "../core/errors.js";

export interface Tokenizer {
  /** The UTF-8 bytes of each token; empty for special tokens. */
  readonly pieces: readonly Uint8Array[];
  /** The token that ends a caption. */
  readonly end: number;
  /** Never gives a special token: "<image>" is seven characters of plain text. */
  encode(text: string): number[];
}

/** The parts of a tokenizer.json that are read here. */
interface TokenizerFile {
  readonly model: { readonly vocab: Record<string, number> };
  readonly added_tokens: readonly { readonly id: number; readonly content: string }[];
}

/** Loads a byte-level BPE tokenizer from a Hugging Face tokenizer.json. */
export async function loadTokenizer(path: string, endToken: string): Promise<Tokenizer> {
  const json = await readFile(path, "utf8").catch((error: unknown) => {
    throw fileError("read", path, error);
  });
  try {
    const file = JSON.parse(json) as TokenizerFile;
    const end = file.added_tokens.find((token) => token.content === endToken)?.id;
    if (end === undefined) throw new Error(`it has no token ${endToken}`);
    const plain = new HubTokenizer({ ...file, added_tokens: [] }, {});
    return { pieces: piecesOf(file), end, encode: (text) => plain.encode(text, { add_special_tokens: false }).ids };
  } catch (error) {
    throw new CutlineError("invalid_model", `Cannot use the tokenizer ${path}: ${messageOf(error)}`, { cause: error });
  }
}

/** Byte-level BPE spells a printable byte as itself, and the others as the characters from U+0100 on. */
function byteTable(): Uint8Array {
  const table = new Uint8Array(512);
  let spare = 256;
  for (let byte = 0; byte < 256; byte++) {
    const printable = (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
    table[printable ? byte : spare++] = byte;
  }
  return table;
}

function piecesOf({ model, added_tokens: added }: TokenizerFile): Uint8Array[] {
  const table = byteTable();
  const spellings = Object.keys(model.vocab);
  const bytes = new Uint8Array(spellings.reduce((sum, spelling) => sum + spelling.length, 0));
  const pieces: Uint8Array[] = [];
  let used = 0;
  for (const spelling of spellings) {
    for (let i = 0; i < spelling.length; i++) bytes[used++] = table[spelling.charCodeAt(i)];
    pieces[model.vocab[spelling]] = bytes.subarray(used - spelling.length, used);
  }
  const empty = new Uint8Array(0);
  for (const { id } of added) pieces[id] = empty;
  return Array.from(pieces, (piece) => piece ?? empty);
}
