import { stepsOf } from "../../decode/steps.js";
import type { Moment } from "../../models/signals.js";
import type { Node } from "../../models/smolvlm/decoder.js";
import type { SmolVlmEncoding } from "../../models/smolvlm/encoding.js";
import type { Steering } from "../../models/smolvlm/steering.js";
import { stackRows } from "../../tensor/rows.js";
import type { Feeds } from "../../tensor/runtime.js";
import type { Tokenizer } from "../../text/tokenizer.js";
import type { Lesson } from "../lessons.js";
import { forbiddenAt, KINDS } from "../margin.js";

/** An image's lessons as one pass of the decoder, each a branch from the image. `targets` follow the asked tokens. */
export function pack(
  lessons: readonly Lesson[],
  encoding: SmolVlmEncoding,
  steering: Steering,
  tokenizer: Tokenizer,
): { feeds: Feeds; targets: Int32Array } {
  const [nodes, asked]: Node[][] = [[], []];
  const moments: Moment[] = [];
  const targets: number[] = [];
  const forbidden: Float32Array[] = [];
  for (const { request, text, planned } of lessons) {
    const prompt = steering.prompt(request);
    const steps = [
      ...prompt.map((token) => ({ token, text: "" })),
      ...stepsOf(tokenizer, "", tokenizer.encode(` ${text}`)),
    ];
    const tokens = [...steps.map((step) => step.token), tokenizer.end];
    const planning = planned ? steering.planning : undefined;
    const planStart = planning?.prompt(request).length ?? Infinity;
    const planEnd = planning ? prompt.indexOf(planning.end, planStart) : -1;

    for (const [index, node] of encoding.branch(tokens.slice(0, -1)).entries()) {
      nodes.push(node);
      moments.push({ request, text: steps[index].text });
      const next = index + 1;
      if (next < prompt.length && (next < planStart || next > planEnd)) continue;
      asked.push(node);
      targets.push(tokens[next]);
      forbidden.push(Float32Array.from(next < prompt.length ? [] : forbiddenAt(moments[moments.length - 1])));
    }
  }
  const feeds = { ...encoding.feeds(nodes, moments, asked), forbidden: stackRows(forbidden, KINDS) };
  return { feeds, targets: Int32Array.from(targets) };
}
