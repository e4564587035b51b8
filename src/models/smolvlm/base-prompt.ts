import type { Request } from "../../decode/request.js";
import type { Tokenizer } from "../../text/tokenizer.js";

function instruction({ words, paragraph, mention, skeleton }: Request): string {
  const long = words !== undefined && words.min >= 20;
  const form = paragraph ? "in a paragraph" : `in one ${long ? "long, detailed" : "short"} sentence`;
  const wanted = [...mention, ...(skeleton ?? [])];
  return `Write a caption for this image ${form}${wanted.length > 0 ? `, using the words: ${wanted.join(", ")}` : ""}.`;
}

/** The rest of SmolVLM's chat turn after the image. Banned words are left out, since naming them invites them. */
export function basePrompt(request: Request, tokenizer: Tokenizer): number[] {
  return [...tokenizer.encode(instruction(request)), tokenizer.end, ...tokenizer.encode("\nAssistant:")];
}
