import type { Catalog, Fields, Model } from "./api.js";

export interface Controls {
  /** The person's choice. Another model stands in for a language that this one lacks. */
  readonly model: string;
  readonly lang: string;
  /** A count such as "12", or a level's range such as "20-29". Without it, any length. */
  readonly words?: string;
  readonly maxChars?: number;
  readonly paragraph: boolean;
  readonly neutral: boolean;
  readonly mention: readonly string[];
  readonly avoid: readonly string[];
  /** Set once the chips have been edited. Until then the model predicts them. */
  readonly skeleton?: readonly string[];
}

export function firstControls(catalog: Catalog): Controls {
  const lang = catalog.models.find(({ name }) => name === catalog.default)?.languages[0] ?? "en";
  return { model: catalog.default, lang, paragraph: false, neutral: false, mention: [], avoid: [] };
}

/** The controls that suit any image: all but what is to be said of this one. */
export function houseStyle(controls: Controls): Omit<Controls, "mention" | "skeleton"> {
  const { model, lang, words, maxChars, paragraph, neutral, avoid } = controls;
  return { model, lang, words, maxChars, paragraph, neutral, avoid };
}

/** The chosen model if the server has it and it writes the language. Otherwise the best one that does. */
export function modelOf({ model, lang }: Controls, catalog: Catalog): Model {
  const able = catalog.models.filter(({ languages }) => languages.includes(lang));
  const named = (wanted: string): Model | undefined => able.find(({ name }) => name === wanted);
  return named(model) ?? named(catalog.default) ?? able[0] ?? catalog.models[0];
}

/** Why a control cannot be used with this model, if it cannot. */
export function refusal(model: Model, control: keyof Controls | "predictSkeleton"): string | undefined {
  return model.refuses.includes(control) ? `The model ${model.name} does not support this.` : undefined;
}

/** What to send. Controls that the model refuses are left out, since the page shows them as disabled. */
export function fieldsOf(controls: Controls, catalog: Catalog): Fields {
  const model = modelOf(controls, catalog);
  const { mention, skeleton } = controls;
  const values = { ...houseStyle(controls), model: model.name, mention, skeleton, predictSkeleton: !skeleton };
  return Object.entries(values)
    .filter(([name]) => !model.refuses.includes(name))
    .flatMap(([name, value]) => [value || []].flat().map((item): Fields[number] => [name, String(item)]));
}

/** Names a request. An answer is kept with its key, and counts only while the controls still give that key. */
export function keyOf(controls: Controls, catalog: Catalog): string {
  return JSON.stringify(fieldsOf(controls, catalog));
}
