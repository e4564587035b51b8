import { describe, expect, it } from "vitest";
import { translate } from "../../recipes/multilingual/phrasebook/index.js";

// The expected translations are model-written.
const SENTENCES = [
  [
    "A giraffe standing in a field.",
    "Eine Giraffe steht auf einem Feld.",
    "Une girafe se tient dans un champ.",
    "एक जिराफ मैदान में खड़ा है।",
  ],
  [
    "a man riding an elephant",
    "Ein Mann reitet auf einem Elefanten.",
    "Un homme monte un éléphant.",
    "एक आदमी हाथी की सवारी कर रहा है।",
  ],
  [
    "Two black cats are sitting on the bed.",
    "Zwei schwarze Katzen sitzen auf dem Bett.",
    "Deux chats noirs sont assis sur le lit.",
    "दो काली बिल्लियां बिस्तर पर बैठी हैं।",
  ],
  [
    "A herd of sheep grazing near the trees.",
    "Eine Herde von Schafen grast in der Nähe der Bäume.",
    "Un troupeau de moutons broute près des arbres.",
    "भेड़ों का एक झुंड पेड़ों के पास चर रहा है।",
  ],
  [
    "A girl flying a kite on the beach.",
    "Ein Mädchen lässt am Strand einen Drachen steigen.",
    "Une fille fait voler un cerf-volant sur la plage.",
    "एक लड़की समुद्र तट पर पतंग उड़ा रही है।",
  ],
  [
    "A red and white bus driving down a street.",
    "Ein rot-weißer Bus fährt eine Straße entlang.",
    "Un bus rouge et blanc roule dans une rue.",
    "एक लाल और सफेद बस सड़क पर चल रही है।",
  ],
  [
    "A plate with meat, rice and broccoli.",
    "Ein Teller mit Fleisch, Reis und Brokkoli.",
    "Une assiette avec de la viande, du riz et du brocoli.",
    "मांस, चावल और ब्रोकोली वाली एक प्लेट।",
  ],
  [
    "There is a plate of hot dogs on a wooden table.",
    "Ein Teller mit Hotdogs auf einem Holztisch.",
    "Une assiette de hot-dogs sur une table en bois.",
    "लकड़ी की मेज पर हॉट डॉग की एक प्लेट।",
  ],
  [
    "An old airplane flying in the sky.",
    "Ein altes Flugzeug fliegt am Himmel.",
    "Un vieil avion vole dans le ciel.",
    "एक पुराना विमान आसमान में उड़ रहा है।",
  ],
  [
    "A woman in a blue dress holding her dog.",
    "Eine Frau in einem blauen Kleid hält ihren Hund.",
    "Une femme en robe bleue tient son chien.",
    "नीली पोशाक पहने एक महिला अपने कुत्ते को पकड़े हुए है।",
  ],
  [
    "A pair of scissors sitting next to some books.",
    "Eine Schere liegt neben einigen Büchern.",
    "Des ciseaux sont posés à côté de quelques livres.",
    "एक कैंची कुछ किताबों के बगल में रखी है।",
  ],
  [
    "Children playing soccer on a field.",
    "Kinder spielen auf einem Spielfeld Fußball.",
    "Des enfants jouent au football sur un terrain.",
    "बच्चे मैदान में फुटबॉल खेल रहे हैं।",
  ],
];

describe("the phrasebook", () => {
  it.each(SENTENCES)("translates %s", (english, de, fr, hi) => {
    expect(translate(english)).toEqual({ de, fr, hi });
  });

  it.each([
    ["an empty text", ""],
    ["an unknown word", "A wombat standing in a field."],
    ["an unknown compound", "A dog bed on the floor."],
    ["a verb that either noun could be doing", "A man next to a dog eating a sandwich."],
    ["a sense that it lacks", "A man riding a pizza."],
    ["a noun of unknown number", "The sheep in a field."],
    ["two sentences", "A cat on a bed. A dog on a couch."],
  ])("refuses %s", (_, english) => {
    expect(translate(english)).toBeUndefined();
  });
});
