import type { Question } from "../../src/graphs/generation/network.js";
import { familiesBetween } from "../../src/graphs/generation/relations.js";
import type { Thing } from "../../src/graphs/generation/things.js";
import type { View } from "../../src/graphs/generation/view.js";
import { CLOSER_NAMES, NOTHING } from "../../src/graphs/generation/vocabulary.js";
import { type Counts, LABELS, type Task } from "../../src/graphs/generation/weights.js";
import type { Facts } from "./facts.js";
import { ground } from "./grounding.js";

export interface Lesson {
  readonly task: Task;
  readonly question: Question;
  /** For settings, 1 or 0 each. For the other tasks, each label's share of what was said. */
  readonly target: Float32Array;
}

function lessonOf(task: Task, question: Question, said: readonly string[]): Lesson {
  const target = new Float32Array(LABELS[task].length);
  for (const label of said.length > 0 ? said : [NOTHING]) target[LABELS[task].indexOf(label)] += 1 / (said.length || 1);
  return { task, question, target };
}

/** What one photo teaches the five networks. */
export function lessonsOf(view: View, found: readonly Thing[], facts: readonly Facts[], counts: Counts): Lesson[] {
  const { things, mentions, relations } = ground(facts, found);
  const settings = new Set(facts.flatMap((some) => some.mentions.map(({ setting }) => setting)));
  const target = Float32Array.from(LABELS.setting, (name) => Number(settings.has(name)));
  const lessons: Lesson[] = [{ task: "setting", question: view.setting(found), target }];

  for (const thing of things) {
    for (const object of things) {
      if (familiesBetween(counts, thing, object).length === 0) continue;
      const said = relations.flatMap((one) => (one.subject === thing && one.object === object ? [one.predicate] : []));
      lessons.push(lessonOf("relation", view.relation(thing, object), said));
    }
    const own = mentions.filter((mention) => mention.thing === thing);
    if (own.length === 0 || thing.role === "minor") continue;
    const closer = CLOSER_NAMES.get(thing.kind)?.flat();
    const names = own.map(({ name }) => (closer?.includes(name) ? name : NOTHING));
    const [colours, traits] = [own.flatMap(({ colour }) => colour ?? []), own.flatMap((mention) => mention.traits)];
    if (closer) lessons.push(lessonOf("name", view.name(thing), names));
    if (colours.length > 0) lessons.push(lessonOf("colour", view.attribute("colour", thing), colours));
    lessons.push(lessonOf("trait", view.attribute("trait", thing), traits));
  }
  return lessons;
}
