import type { Question } from "../../decode/refine.js";
import { EDGE, FIRST_WORD, MASK, slotsOf } from "../../decode/refine-words.js";
import { MOST_SLOTS, type SlotInputs, WINDOW } from "../../networks/labert.js";
import { REGION } from "../../networks/transformer.js";
import type { Feeds } from "../../tensor/runtime.js";
import { input, stackRows, type Values } from "../../tensor/tensor.js";
import { indices } from "../compact/feeds.js";
import { HIDDEN } from "../token-tree.js";
import { type LabertDesign, streamRegions } from "./design.js";
import type { SavedLabert } from "./folder.js";

/** A pass holds at most this many regions and slots, which bounds its memory. */
const MOST_PLACES = 1500;

/** How many slots on either side of one count as near it. */
const NEAR = 8;

export const REGIONS = input("regions", ["batch", "regions", REGION]);
export const WHOLE = input("whole", ["batch", REGION]);

export function slotInputs(tokens: number): SlotInputs {
  return {
    windows: input("windows", ["batch*slots*window"], "int32"),
    positions: input("positions", ["batch*slots"], "int32"),
    level: input("level", [1], "int32"),
    mask: input("mask", ["batch", 1, "stream", "stream"]),
    asked: input("asked", ["rows"], "int32"),
    places: input("places", ["rows"], "int32"),
    near: input("near", ["rows", tokens]),
  };
}

/** Splits `items` into passes of one level each, so that nothing is padded. */
export function passesByLevel<T extends { readonly level: number }>(items: readonly T[], design: LabertDesign): T[][] {
  return [...new Set(items.map(({ level }) => level))].flatMap((level) => {
    const same = items.filter((item) => item.level === level);
    const passes = Math.ceil((same.length * (design.regions + slotsOf(level))) / MOST_PLACES);
    return Array.from({ length: passes }, (_, pass) => same.filter((_, at) => at % passes === pass));
  });
}

/** From the tower's features of each image of a batch. */
export function imageFeeds(images: readonly Values[], design: LabertDesign): Feeds {
  const regions = images.map((features) => streamRegions(features, design));
  const wholes = images.map(({ data }) => data.subarray(0, REGION));
  return {
    regions: { ...stackRows(regions, design.regions * REGION), shape: [images.length, design.regions, REGION] },
    whole: stackRows(wholes, REGION),
  };
}

function nearby(questions: readonly Question[], count: number): Values {
  const rows = questions.flatMap((question) => question.asked.map((slot) => ({ ...question, slot })));
  const data = new Float32Array(rows.length * count);
  for (const [row, { tokens, slot, leftToRight }] of rows.entries()) {
    const [first, last] = leftToRight ? [0, slot] : [Math.max(0, slot - NEAR), slot + NEAR];
    for (let at = first; at <= last && at < tokens.length; at++) {
      if (at !== slot) data[row * count + tokens[at]] = 1;
    }
  }
  return { data, shape: [rows.length, count] };
}

/** What a slot sees at `offset` from itself. */
function seen({ tokens, leftToRight }: Question, slot: number, offset: number): number {
  if (leftToRight && offset >= 0) return offset === 0 ? MASK : EDGE;
  return tokens[slot + offset] ?? EDGE;
}

function attentionMask(questions: readonly Question[], regions: number, stream: number): Values {
  const data = new Float32Array(questions.length * stream * stream);
  for (const [row, { leftToRight }] of questions.entries()) {
    for (let place = 0; leftToRight && place < stream; place++) {
      const start = (row * stream + place) * stream;
      data.fill(HIDDEN, start + Math.max(regions, place + 1), start + stream);
    }
  }
  return { data, shape: [questions.length, 1, stream, stream] };
}

/** The questions all have the same number of slots. */
export function slotFeeds(
  level: number,
  questions: readonly Question[],
  { design: { regions }, vocabulary }: SavedLabert,
): Feeds {
  const [batch, slots] = [questions.length, questions[0].tokens.length];
  const stream = regions + slots;
  const windows = new Int32Array(batch * slots * WINDOW);
  const positions = new Int32Array(batch * slots);
  for (let at = 0; at < positions.length; at++) {
    const [question, slot] = [questions[Math.floor(at / slots)], at % slots];
    positions[at] = slot;
    for (let i = 0; i < WINDOW; i++) windows[at * WINDOW + i] = seen(question, slot, i - (WINDOW >> 1));
  }
  return {
    windows: { data: windows, shape: [windows.length] },
    positions: { data: positions, shape: [positions.length] },
    level: indices([level - 1]),
    mask: attentionMask(questions, regions, stream),
    asked: indices(questions.flatMap(({ asked }, row) => asked.map((slot) => row * stream + regions + slot))),
    places: indices(questions.flatMap(({ asked }) => asked.map((slot) => (level - 1) * MOST_SLOTS + slot))),
    near: nearby(questions, FIRST_WORD + vocabulary.length),
  };
}
