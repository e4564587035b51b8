import { wordSet } from "../../text/scene/function-words.js";

// What nouns are, as far as wording needs to know. Each is a lemma.

export const MEN = wordSet("man guy gentleman boy father son groom businessman policeman fireman cowboy male");
export const WOMEN = wordSet("woman lady girl mother daughter bride female");
export const CHILDREN = wordSet("boy girl child kid baby toddler infant son daughter");
export const PEOPLE: ReadonlySet<string> = new Set([
  ...MEN,
  ...WOMEN,
  ...CHILDREN,
  ...wordSet(`person adult teenager teen player skier surfer skateboarder snowboarder skater boarder rider biker cyclist
    bicyclist motorcyclist driver batter catcher pitcher umpire referee coach athlete jockey chef cook worker officer
    soldier student passenger pedestrian spectator tourist customer vendor friend photographer pilot couple family team
    crowd audience onlooker goalie hitter runner swimmer farmer doctor individual employee`),
]);
export const ANIMALS = wordSet(`animal dog puppy cat kitten horse pony donkey cow bull calf cattle ox sheep lamb ram
  goat pig elephant giraffe zebra bear cub bird duck goose swan seagull gull pigeon parrot owl eagle ostrich deer monkey
  lion tiger antelope rabbit squirrel`);

export const CLOTHES = wordSet(`shirt t-shirt tshirt tee blouse sweater sweatshirt hoodie jacket coat vest suit wetsuit
  snowsuit uniform jersey outfit dress gown skirt pants jeans shorts trousers trunks slacks leggings hat cap helmet beanie
  visor headband bandana scarf tie necktie glove shoe sneaker boot sandal sock glasses sunglasses eyeglasses goggles
  apron belt bikini swimsuit costume clothes clothing attire gear necklace bracelet wristband earring watch robe blazer`);

/** Everybody has these, so they are worth a mention only with an attribute. */
export const BODY = wordSet(`head face hair eye ear nose mouth lip tongue tooth chin cheek forehead neck shoulder arm
  elbow wrist hand finger thumb chest stomach belly waist lap leg knee ankle foot toe skin body fur tail mane paw hoof
  beak snout feather whisker nostril`);

/** "The wheel of a bus" and "a wheel on a bus" both say that the bus has it. */
export const PARTS = wordSet(`wheel tire door window windshield headlight roof handle wing engine seat lid screen
  button branch trunk stem petal crust horn tusk stripe spot beard mustache frame drawer knob sleeve collar`);

/** Their "of" names what they hold. */
export const VESSELS = wordSet("plate bowl cup glass bottle box basket tray vase pot pan jar bag mug platter dish");

/** Their "of" names the thing itself: "a slice of pizza" is pizza. */
export const MEASURES = wordSet(`group herd flock crowd team pack row line pile stack set collection bunch pair piece
  slice patch body bouquet cluster bundle loaf roll`);

/** Places on another thing, which its "of" names. */
export const SIDES = wordSet("side top front back bottom middle center edge corner end left right base");

/** Places in the picture, with the preposition that each takes. */
export const REGIONS: ReadonlyMap<string, string> = new Map(
  Object.entries({ background: "in", foreground: "in", distance: "in", air: "in", left: "on", right: "on" }),
);

export const PICTURES = wordSet("picture image photo photograph view shot scene up close-up closeup");

/** Nothing that can be pointed at. */
export const ABSTRACT = wordSet(`day daytime night time afternoon morning evening weather color colour shape size
  style type kind sort lot number amount variety part portion section half rest one other another thing object item stuff
  something someone somebody anyone everyone everything nothing nobody it this that they he she way direction place
  position outside inside outdoors indoors midair setting surface area space use sale focus motion action front daylight
  detail background backdrop forefront rear couple appearance expression attention process moment fun camera
  landscape wilderness scenery environment horseback display contents content opening piece bit empty middle
  state word angle stunt trick`);

export const MASS = wordSet(`water grass snow sand dirt mud gravel ice hay straw moss smoke steam fog sunlight
  foliage vegetation greenery shrubbery land terrain pavement asphalt concrete cement wood metal plastic paper cloth
  fabric hair fur skin wool food fruit meat beef pork bacon ham bread toast rice pasta broccoli cauliflower lettuce
  spinach celery corn asparagus cabbage cheese butter cream sauce soup gravy ketchup mustard syrup sugar frosting icing
  chocolate cereal pepperoni produce wine beer coffee tea milk juice liquid luggage baggage furniture equipment gear
  clothing attire traffic graffiti writing lettering text print paint trim artwork art decor wallpaper flooring
  carpeting fencing netting lighting seating bedding trash garbage debris clutter rust foam soap toothpaste silverware
  jewelry makeup tape tennis soccer golf machinery merchandise scenery seaweed ivy mulch soil dust surf rain
  sushi paperwork macaroni livestock architecture hummus fudge detergent seafood dough mist lightning`);

/** The stage of a scene, which takes "the" where something is on or in it. */
export const SCENERY = wordSet(`sky ground floor ceiling wall sun moon horizon ocean sea water grass snow sand dirt
  pavement shore shade woods`);

/** What a whole photo may be taken in, with the preposition that each takes. */
export const SETTINGS: ReadonlyMap<string, string> = new Map([
  ...[...wordSet("park field kitchen bathroom bedroom room office restaurant forest yard zoo city desert")].map(
    (name): [string, string] => [name, "in"],
  ),
  ...[...wordSet("beach court")].map((name): [string, string] => [name, "on"]),
  ...[...wordSet("airport station market")].map((name): [string, string] => [name, "at"]),
]);

/** Each general word, with the names of what it may stand for. */
export const GENERAL: ReadonlyMap<string, ReadonlySet<string>> = new Map([
  ["animal", ANIMALS],
  ["vehicle", wordSet("car truck bus train van motorcycle")],
  ["room", wordSet("bedroom bathroom restroom kitchen office classroom")],
  ["dish", wordSet("plate bowl")],
  ["food", wordSet("meal pizza sandwich hotdog cake donut salad pasta")],
  ["meal", wordSet("food pizza sandwich hotdog salad pasta")],
  ["building", wordSet("house church tower")],
  ["bird", wordSet("duck goose swan seagull gull pigeon parrot owl eagle")],
]);

/** Each list is one thing under the names that different writers give it. */
export const SYNONYMS: readonly ReadonlySet<string>[] = [
  "airplane plane jet aircraft airliner jetliner aeroplane",
  "bike bicycle motorcycle motorbike scooter moped",
  "couch sofa",
  "tv television",
  "phone cellphone smartphone",
  "laptop computer",
  "monitor screen",
  "street road roadway highway",
  "racket racquet",
  "water ocean sea lake river pond",
  "field pasture meadow plain grassland",
  "hill slope hillside mountain",
  "refrigerator fridge",
  "donut doughnut",
  "dog puppy",
  "cat kitten kitty",
  "cow cattle bull",
  "sheep lamb",
  "board surfboard skateboard snowboard",
  "suitcase luggage",
  "remote controller control",
  "counter countertop",
  "bathroom restroom",
  "hat cap",
  "shirt t-shirt tshirt tee",
  "jacket coat",
  "track railroad railway rail",
  "boat ship",
  "forest woods",
  "table desk",
  "frisbee disc",
  "runway tarmac",
  "enclosure pen",
  "beach shore",
  "store shop",
  "stove oven",
  "umbrella parasol",
  "path trail pathway walkway footpath",
  "mustache moustache",
  "backpack pack",
  "clothes clothing",
].map(wordSet);
