import { createParser } from "eventsource-parser";
import type { Alternative, Caption } from "../../src/models/caption.js";
import { RequestError, request, unreachable } from "../request.js";

export type { Alternative, Caption };

export interface Model {
  name: string;
  languages: string[];
  refuses: string[];
  mostWords: number;
  notice?: string;
}

/** What the server offers. */
export interface Catalog {
  default: string;
  models: Model[];
  limits: Record<"bodyBytes" | "maxChars" | "mention" | "avoid" | "skeleton" | "phraseChars", number>;
}

/** A request's fields. A list repeats its name. */
export type Fields = [name: string, value: string][];

export async function fetchCatalog(): Promise<Catalog> {
  return (await request("/v1/models")).json();
}

/** `onDraft` gets the whole likeliest text so far, which a later draft may revise. */
export async function fetchCaption(
  { image, name }: { image: Blob; name: string },
  fields: Fields,
  signal: AbortSignal,
  onDraft?: (text: string) => void,
): Promise<Caption> {
  const body = new FormData();
  for (const field of fields) body.append(...field);
  body.append("image", image, name);
  const response = await request("/v1/captions?stream=true", { method: "POST", body, signal });
  let caption: Caption | undefined;
  const parser = createParser({
    onEvent({ event, data }): void {
      if (event === "draft") onDraft?.(JSON.parse(data).text);
      if (event === "caption") caption = JSON.parse(data);
      if (event === "error") {
        const { code, message } = JSON.parse(data).error;
        throw new RequestError(code, message);
      }
    },
  });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (;;) {
    const chunk = await reader?.read().catch(() => undefined);
    signal.throwIfAborted();
    if (!chunk || chunk.done) break;
    parser.feed(chunk.value);
  }
  if (!caption) throw unreachable();
  return caption;
}
