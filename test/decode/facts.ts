// What the oracle knows of each language. Like the oracle, it imports nothing from src.

export interface Facts {
  /** Each row is one word in all the forms that `avoid` must cover. */
  readonly families: readonly string[][];
  readonly gendered: readonly string[];
  /** Words on which no sentence can end, whatever came before. */
  readonly dangling: readonly string[];
  readonly opening: RegExp;
  /** The marks that end a sentence. */
  readonly stops: string;
  /** What random controls are drawn from. The families are avoided too. */
  readonly mentions: readonly string[];
  readonly avoids: readonly string[];
  readonly prefixes: readonly string[];
}

const words = (text: string): string[] => text.trim().split(/\s+/);
const phrases = (text: string): string[] => text.trim().split(/,\s+/);
const rows = (text: string): string[][] => phrases(text).map(words);

const NAMES = ["São Paulo", "Acme X-200", "St. Louis", "iPhone", "McDonald's", "東京", "🐕", "C++", "1984", "<image>"];

const en: Facts = {
  families: rows(`dog dogs, cat cats, man men, woman women, person people, child children, bus buses, table tables,
    field fields, run runs ran running, sit sits sat sitting, stand stands stood standing,
    ride rides rode ridden riding`),
  gendered: words("man men woman women boy boys girl girls lady ladies guy guys he she his her him male female"),
  dangling: words("a an the with and or but of in on at to for from by is are was its their his while near"),
  opening: /^((the|this) (image|picture|photo) (shows|depicts|features)|in (the|this) (image|picture|photo))\b/i,
  stops: ".!?",
  mentions: [
    ...phrases("dog, cat, frisbee, man, red car, car door, hot dog, running, next to, bye bye, café"),
    ...NAMES,
  ],
  avoids: phrases("a, the, in, on, white, hot dog, red car, on the, view, São Paulo"),
  prefixes: ["A", "A photo of", "Two dogs ", "In Zürich,", "Sunset.", "Alt text:", "The image shows", 'A sign reads "'],
};

const fr: Facts = {
  families: rows(`chien chiens, chat chats, homme hommes, femme femmes, cheval chevaux, oiseau oiseaux, table tables,
    éléphant éléphants, blanc blanche blancs blanches, assis assise assises, courir court courent courant,
    regarder regarde regardent regardant`),
  gendered: words(
    "homme hommes femme femmes garçon garçons fille filles fillette dame dames monsieur joueuse joueuses",
  ),
  dangling: words("un une le la les des du de à au aux dans sur avec et ou qui en sont sa ses l d d'un d'une"),
  opening:
    /^((l'image|(la|cette) (image|photo)) (montre|représente)|(sur|dans) (l'image|(la|cette) (image|photo)))( |$)/i,
  stops: ".!?",
  mentions: [...phrases("chien, éléphant, eau, homme, voiture rouge, près de, l'herbe, arc-en-ciel, œuf"), ...NAMES],
  avoids: phrases("un, de, la, en, eau, voiture rouge, vue"),
  prefixes: ["Un", "Une photo de", "Deux chiens ", "À Zürich,", "Coucher de soleil.", "L'", "L'image montre"],
};

const it: Facts = {
  families: rows(`cane cani, gatto gatti, uomo uomini, donna donne, cavallo cavalli, elefante elefanti, tavolo tavoli,
    campo campi, bianco bianca bianchi bianche, seduto seduta seduti sedute, correre corre corrono correndo`),
  gendered: words("uomo uomini donna donne ragazzo ragazza ragazzi ragazze bambina bambine signora giocatrice lui lei"),
  dangling: words(
    "un una uno il lo la le gli di a da in con su per e che è del della sul sulla al alla nel l dell all",
  ),
  opening:
    /^((l'immagine|la foto|questa (immagine|foto)) mostra|nell'immagine|nella foto|in questa (immagine|foto))( |$)/i,
  stops: ".!?",
  mentions: [...phrases("cane, elefante, acqua, uomo, auto rossa, vicino a, l'erba, caffè"), ...NAMES],
  avoids: phrases("un, di, la, in, acqua, auto rossa, vista"),
  prefixes: ["Un", "Una foto di", "Due cani ", "A Zurigo,", "Tramonto.", "Un'", "L'immagine mostra"],
};

const de: Facts = {
  families: rows(`hund hunde hunden hundes, katze katzen, mann männer männern mannes, frau frauen, ball bälle bällen,
    kind kinder kindern, pferd pferde pferden, straße strasse straßen, weiß weiße weißen weißer weißes weißem,
    laufen läuft lief, sitzen sitzt saß, spielen spielt gespielt`),
  gendered: [
    ...words("mann männer männern mannes frau frauen mädchen dame damen herr spielerin spielerinnen geschäftsmann"),
    ...phrases("ein junge, kleiner junge, der junge, zwei jungen"),
  ],
  // Not "an", "auf" or "ein": they are also the particles of verbs.
  dangling: words(
    "eine einem einen einer eines der die das dem den in im am von vom zum zur für und oder neben während",
  ),
  opening: /^((das|dieses) (bild|foto) zeigt|(auf|in) (dem|diesem) (bild|foto))( |$)/i,
  stops: ".!?",
  mentions: [...phrases("Hund, Straße, Mann, rotes Auto, läuft, neben dem, Fußgängerüberweg, Bälle"), ...NAMES],
  avoids: phrases("ein, der, in, auf, Tisch, rotes Auto, Licht"),
  prefixes: ["Ein", "Ein Foto von", "Zwei Hunde ", "In Zürich,", "Sonnenuntergang.", "Das Bild zeigt"],
};

const es: Facts = {
  families: rows(`perro perros, gato gatos, hombre hombres, mujer mujeres, caballo caballos, camión camiones, luz luces,
    mesa mesas, blanco blanca blancos blancas, sentado sentada sentados sentadas, correr corre corren corriendo,
    jugar juega juegan jugando`),
  gendered: words("hombre hombres mujer mujeres chico chica chicos chicas niña niñas señor señora dama jugadora"),
  dangling: words("un una unos unas el la los las de del a al en con por para sobre y o que su sus está mientras"),
  opening: /^((la|esta) (imagen|foto) muestra|en (la|esta) (imagen|foto))( |$)/i,
  stops: ".!?",
  mentions: [...phrases("perro, camión, niña, coche rojo, junto a, corriendo, pingüino"), ...NAMES],
  avoids: phrases("un, de, la, en, campo, coche rojo, vista"),
  prefixes: ["Un", "Una foto de", "Dos perros ", "En Zúrich,", "Atardecer.", "La imagen muestra"],
};

const hi: Facts = {
  families: rows(`कुत्ता कुत्ते कुत्तों, बिल्ली बिल्लियाँ बिल्लियां बिल्लियों, आदमी आदमियों, महिला महिलाएँ महिलाएं महिलाओं,
    घोड़ा घोड़े घोड़ों, पेड़ पेड पेड़ों, गेंद गेंदें गेंदों, सफ़ेद सफेद, काला काली काले, खेलना खेलता खेलती खेलते`),
  gendered: words("आदमी आदमियों पुरुष पुरुषों महिला महिलाएं महिलाओं औरत लड़का लड़के लड़कों लड़की लड़कियां लड़कियाँ लड़कियों"),
  dangling: words("का की के को से में पर ने और या एक जो अपने रहा रही रहे"),
  opening: /^(इस )?(तस्वीर|चित्र|छवि) में( |$)/,
  stops: "।.!?",
  mentions: [...phrases("कुत्ता, गेंद, आदमी, लाल कार, के पास, पेड़, धीरे धीरे, समुद्र तट"), ...NAMES],
  avoids: phrases("एक, में, पर, है, घास, लाल कार, दृश्य"),
  prefixes: ["एक", "समुद्र तट पर", "दो कुत्ते ", "दिल्ली में,", "सूर्यास्त।", "इस तस्वीर में"],
};

export const FACTS = { en, fr, it, de, es, hi };
