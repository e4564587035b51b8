import type { Random } from "../../core/random.js";
import type { Moment } from "../../models/signals.js";
import type { Node } from "../../models/smolvlm/decoder.js";
import type { SmolVlmEncoding } from "../../models/smolvlm/encoding.js";
import type { Steering } from "../../models/smolvlm/steering.js";
import { stackRows } from "../../tensor/rows.js";
import type { Feeds } from "../../tensor/runtime.js";
import type { Tokenizer } from "../../text/tokenizer.js";
import type { Lesson } from "../lessons.js";
import { forbiddenAt, KINDS } from "../margin.js";
import { answerFeeds, type Place, placesOf } from "../repeats.js";

/** A row of the pass's log-probabilities. */
export interface Answer extends Pick<Place, "target" | "repeat"> {
  /** An index into the lessons. */
  readonly lesson: number;
  readonly node: Node;
  readonly forbidden: readonly number[];
}

/** An image's lessons as one pass of the decoder, each a branch from the image. With `random`, they get decoys. */
export function pack(
  lessons: readonly Lesson[],
  encoding: SmolVlmEncoding,
  { steering, tokenizer }: { steering: Steering; tokenizer: Tokenizer },
  random?: Random,
): { feeds: Feeds; answers: Answer[] } {
  const nodes: Node[] = [];
  const moments: Moment[] = [];
  const answers: Answer[] = [];
  for (const [lesson, { request, text, planned }] of lessons.entries()) {
    const prompt = steering.prompt(request);
    const places = placesOf(tokenizer, text, random);
    const planning = planned ? steering.planning : undefined;
    const planStart = planning?.prompt(request).length ?? Infinity;
    const planEnd = planning ? prompt.indexOf(planning.end, planStart) : -1;

    const opening = { request, text: "" };
    for (const [at, node] of encoding.branch(prompt).entries()) {
      nodes.push(node);
      moments.push(opening);
      if (at + 1 === prompt.length)
        answers.push({ lesson, node, target: places[0].token, forbidden: forbiddenAt(opening) });
      else if (at + 1 >= planStart && at + 1 <= planEnd)
        answers.push({ lesson, node, target: prompt[at + 1], forbidden: [] });
    }
    const first = nodes.length;
    for (const { parent, token, text: written, target, repeat } of places) {
      const [node] = encoding.branch([token], nodes[first + parent]);
      const moment = { request, text: written };
      nodes.push(node);
      moments.push(moment);
      if ((target ?? repeat) !== undefined)
        answers.push({ lesson, node, target, repeat, forbidden: forbiddenAt(moment) });
    }
  }
  const asked = answers.map(({ node }) => node);
  const forbidden = answers.map((answer) => answer.forbidden);
  const feeds = {
    ...encoding.feeds(nodes, moments, asked),
    ...answerFeeds(answers),
    forbidden: stackRows(forbidden, KINDS),
  };
  return { feeds, answers };
}
