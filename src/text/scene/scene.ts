import type { Relation, SceneGraph, SceneObject } from "./graph.js";
import type { NounPhrase } from "./phrases.js";

interface Draft extends Omit<SceneObject, "attributes" | "actions"> {
  readonly attributes: Set<string>;
  readonly actions: Set<string>;
}

/** A scene graph as it is being read. Objects are known by their indices. */
export class Scene {
  readonly #objects: Draft[] = [];
  readonly #relations = new Map<string, Relation>();
  readonly #earlier = new Map<string, number>();
  #sentenceStart = 0;

  at(object: number): Draft {
    return this.#objects[object];
  }

  /** "The dog" is the last dog of an earlier sentence, if there was one. Any other phrase is a new object. */
  mention({ tag: _, determiner, attributes, ...rest }: NounPhrase): number {
    const known = determiner === "the" ? this.#earlier.get(`${rest.name} ${rest.plural}`) : undefined;
    const same = known !== undefined && rest.compound.every((noun, at) => noun === this.at(known).compound[at]);
    const object = same ? known : this.#objects.push({ ...rest, attributes: new Set(), actions: new Set() }) - 1;
    for (const attribute of attributes) this.at(object).attributes.add(attribute);
    return object;
  }

  endSentence(): void {
    for (; this.#sentenceStart < this.#objects.length; this.#sentenceStart++) {
      const { name, plural } = this.at(this.#sentenceStart);
      this.#earlier.set(`${name} ${plural}`, this.#sentenceStart);
    }
  }

  relate(subjects: readonly number[], link: Pick<Relation, "verb" | "preposition">, objects: readonly number[]): void {
    for (const subject of subjects) {
      for (const object of objects.filter((other) => other !== subject)) {
        this.#relations.set([subject, link.verb, link.preposition, object].join(), { subject, ...link, object });
      }
    }
  }

  graph(): SceneGraph {
    return {
      objects: this.#objects.map((draft) => ({
        ...draft,
        attributes: [...draft.attributes],
        actions: [...draft.actions],
      })),
      relations: [...this.#relations.values()],
    };
  }
}
