import type { Random } from "../../core/random.js";
import type { DecodingState } from "../../models/signals.js";
import type { Node } from "../../models/smolvlm/decoder.js";
import type { SmolVlmEncoding } from "../../models/smolvlm/encoding.js";
import type { Steering } from "../../models/smolvlm/steering.js";
import type { Feeds } from "../../tensor/runtime.js";
import { stackRows } from "../../tensor/tensor.js";
import type { Tokenizer } from "../../text/tokenizer.js";
import { answerFeeds, forbiddenAt, KINDS, type Place, placesOf } from "../penalties.js";
import type { Sequence } from "../sequences.js";

/** A row of the pass's log-probabilities. */
export interface Answer extends Pick<Place, "target" | "repeat"> {
  /** An index into the sequences. */
  readonly sequence: number;
  /** Whether its target is a token of the draft, which is only compared and never learned. */
  readonly rejected?: boolean;
  readonly node: Node;
  readonly forbidden: readonly number[];
}

/**
 * An image's sequences as one pass of the decoder, each a branch from the image. Texts for the same request share
 * their tokens for as long as they agree. With `random`, they get decoys.
 */
export function pack(
  sequences: readonly Sequence[],
  encoding: SmolVlmEncoding,
  { steering, tokenizer }: { steering: Steering; tokenizer: Tokenizer },
  random?: Random,
): { feeds: Feeds; answers: Answer[] } {
  const nodes: Node[] = [];
  const states: DecodingState[] = [];
  const answers: Answer[] = [];
  const children = new Map<Node | undefined, Map<string, Node>>();
  const nodeAfter = (parent: Node | undefined, token: number, state: DecodingState): Node => {
    const siblings = children.get(parent) ?? new Map<string, Node>();
    children.set(parent, siblings);
    const key = JSON.stringify([token, state]);
    const known = siblings.get(key);
    if (known) return known;
    const [node] = encoding.branch([token], parent);
    siblings.set(key, node);
    nodes.push(node);
    states.push(state);
    return node;
  };

  for (const [sequence, { request, text, planned, draft }] of sequences.entries()) {
    const prompt = steering.prompt(request);
    const planning = planned ? steering.planning : undefined;
    const planStart = planning?.prompt(request).length ?? Infinity;
    const planEnd = planning ? prompt.indexOf(planning.end, planStart) : -1;

    const opening = { request, text: "" };
    const prompted: Node[] = [];
    for (const [at, token] of prompt.entries()) {
      prompted.push(nodeAfter(prompted[at - 1], token, opening));
      if (at + 1 >= planStart && at + 1 <= planEnd)
        answers.push({ sequence, node: prompted[at], target: prompt[at + 1], forbidden: [] });
    }
    const cue = prompted[prompt.length - 1];
    const answer = (places: readonly Place[], rejected: boolean): void => {
      const forbidden = (state: DecodingState): number[] => (rejected ? [] : forbiddenAt(state));
      answers.push({ sequence, node: cue, target: places[0].token, rejected, forbidden: forbidden(opening) });
      const placed: Node[] = [];
      for (const { parent, token, text: written, target, repeat } of places) {
        const state = { request, text: written };
        const node = nodeAfter(placed[parent] ?? cue, token, state);
        placed.push(node);
        if ((target ?? repeat) === undefined) continue;
        answers.push({ sequence, node, target, ...(!rejected && { repeat }), rejected, forbidden: forbidden(state) });
      }
    };
    answer(placesOf(tokenizer, text, random), false);
    if (draft !== undefined) answer(placesOf(tokenizer, draft), true);
  }
  const asked = answers.map(({ node }) => node);
  const forbidden = answers.map((answer) => answer.forbidden);
  const feeds = {
    ...encoding.feeds(nodes, states, asked),
    ...answerFeeds(answers),
    forbidden: stackRows(forbidden, KINDS),
  };
  return { feeds, answers };
}
