import { wordSet } from "../text/scene/function-words.js";
import { predicateOf, type SceneGraph, type SceneObject } from "../text/scene/graph.js";
import { parseScene } from "../text/scene/parse.js";
import { ACTIONS, adjectiveOf, joinModifiers } from "./english/adjectives.js";
import { attestedForms, isCreature, isPhysical, weightAs } from "./english/forms.js";
import { CLOTHES, GENERAL, MEASURES, PEOPLE, PICTURES, REGIONS, SIDES } from "./english/kinds.js";
import { nounOf, pluralOf } from "./english/nouns.js";
import type { Edge } from "./graph.js";
import { keeping, type Mention, type MentionGraph } from "./graph.js";

/** Names whose first word the parser takes for an attribute. */
const FIXED = wordSet(`hot_dog teddy_bear polar_bear stuffed_animal french_fry double_decker remote_control wet_suit
  home_plate orange_juice light_pole light_fixture potted_plant hard_wood high_chair tank_top roman_numeral
  motor_cycle motor_bike video_game fire_hydrant cell_phone paper_towel toilet_paper`);
const RENAMED = new Map(Object.entries({ "wet suit": "wetsuit", "motor cycle": "motorcycle", "tank top": "tank-top" }));

/** Things that WordNet files under acts, messages or shapes, or does not know. */
const VISIBLE = wordSet(`sign wave logo graffiti writing letter lettering menu book flag stripe spot shadow reflection
  people cattle sheep traffic track trail railing light game tennis baseball soccer frisbee wii sunset parking crosswalk
  picture photo painting kite ski laptop smartphone remote hotdog veggie decker couple family crowd market store`);
/** The parser takes many nouns for verbs. With any other verb than these, only the preposition is kept. */
const VERBS =
  wordSet(`have wear dress hold carry ride sit stand lie lay walk run jump fly swim surf ski skate skateboard
  snowboard play hit swing throw catch kick serve eat drink feed cut slice cook prepare brush pet hug kiss touch read use
  talk look watch smile pose wait sleep rest lean hang park drive travel go come move cross pass pull push tow climb
  graze perch float sail dock land grow shine cover fill top line surround decorate attach mount stack place
  set tie wrap paint write display contain overlook face lead reach work gather crouch kneel chase blow pour load reflect
  stick curl make`);
/** After these, "on a beach" tells where the doer is, though the parser hangs it on the object. */
const SPORTS = wordSet("ride play hit swing throw catch kick fly walk do perform take wear");

function isThing({ name, plural }: SceneObject): boolean {
  if (/ing$/.test(name) && !VISIBLE.has(name) && weightAs(name, "verb-ing") > 0.5) return false;
  const listed = [VISIBLE, REGIONS, SIDES, MEASURES, PICTURES, PEOPLE].some((names) => names.has(name));
  return (
    listed ||
    (name.length > 2 && weightAs(plural ? pluralOf(name) : name, "noun", "plural") >= 0.1 && isPhysical(name)) ||
    name === "tv"
  );
}

function edgesOf({ objects, relations }: SceneGraph): Edge[] {
  return relations.flatMap((relation): Edge[] => {
    const { subject, verb, preposition = "", object } = relation;
    if (verb) {
      const predicate = VERBS.has(verb)
        ? predicateOf(relation)
        : /^(in|on|at|near|next to)$/.test(preposition) && preposition;
      return predicate ? [{ subject, predicate, object }] : [];
    }
    const worn = CLOTHES.has(objects[subject].name);
    const act = relations.find(
      (other) =>
        other.object === subject &&
        nounOf(objects[other.subject].name).person &&
        (worn || (!other.preposition && SPORTS.has(other.verb ?? ""))),
    );
    if (!act || preposition === "of" || (worn && preposition === "with"))
      return [{ subject, predicate: preposition, object }];
    return preposition === "with" ? [] : [{ subject: act.subject, predicate: preposition, object }];
  });
}

function mentionOf(object: SceneObject): Mention {
  const words = [...object.compound.slice(-2), object.name];
  const attributes = [...object.attributes];
  const bound = attributes.findIndex(
    (word) => FIXED.has(`${word} ${words[0]}`) || /^(din|liv|cutt|park|bath|fry)ing$/.test(word),
  );
  if (bound >= 0) words.unshift(...attributes.splice(bound, 1));
  if (words[0] === "sleeve" && words.length > 1) attributes.push(words.shift() as string);
  const singular = RENAMED.get(words.join(" ")) ?? words.join(" ");
  const plural = object.plural && !nounOf(singular).uncounted;
  const name = plural || (object.plural && object.name === "wood") ? pluralOf(singular) : singular;
  const actions = object.actions.flatMap((verb) => attestedForms(verb, "verb-ing").filter((form) => ACTIONS.has(form)));
  const described = [...joinModifiers(attributes), ...actions];
  if (object.quantity && MEASURES.has(object.quantity) && object.quantity !== "pair" && described.length === 0) {
    return { name: `${object.quantity} of ${name}`, attributes: [] };
  }
  const count = plural && (object.count ?? 0) > 1 ? object.count : undefined;
  return { name, attributes: described, plural, count };
}

/** What an English caption or paragraph says is in its image. */
export function parsedGraph(text: string): MentionGraph {
  const scene = parseScene(text);
  return keeping({ vertices: scene.objects.map(mentionOf), edges: edgesOf(scene) }, (_, at) =>
    isThing(scene.objects[at]),
  );
}

/** As tags, these say what a photo is about, and name no further thing in it. */
const TOPICS = wordSet(`wildlife livestock nature portrait interior architecture transport transportation furniture
  equipment appliance electronics dessert snack drink beverage fruit vegetable produce launch space`);
/** Descriptions say "a layer of cream" where there is only cream, and "the left of the frame" of the photo itself. */
const PADDING =
  /\ban? (\w+ )?(layer|mix|mixture|variety|assortment) of |\b(to|on|in|at) the \w+ (side )?of the frame/gi;

/** What a sign says is no thing in the photo. */
const QUOTATION = / ?["“][^"”]*["”]/g;

/** A model's paragraph about a photo, with those of its tags that name something more. */
export function describedGraph(paragraph: string, tags: readonly string[]): MentionGraph {
  const { vertices, edges } = parsedGraph(paragraph.replace(QUOTATION, "").replace(PADDING, ""));
  const all = [...vertices];
  const lives = ({ name }: Mention): boolean => nounOf(name).animate || isCreature(nounOf(name).lemma);
  const said = new Set(vertices.flatMap(({ name }) => name.split(" ")).map((word) => nounOf(word).concept));
  for (const tag of tags.flatMap((text) => parsedGraph(text).vertices)) {
    const { lemma, concept } = nounOf(tag.name);
    // Tags often name the main subject again, as "skier" does a man, or are only its colour or material.
    const isRepeat = said.has(concept) || (lives(tag) && all.some(lives));
    if (isRepeat || TOPICS.has(lemma) || GENERAL.has(lemma) || adjectiveOf(tag.name)) continue;
    said.add(concept);
    all.push(tag);
  }
  return { vertices: all, edges };
}
