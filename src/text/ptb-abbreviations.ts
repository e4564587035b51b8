// The words after which the COCO kit keeps a full stop, found by giving it every short word. Any letter case will do,
// except where a pattern is named for one.

function anyOf(words: string): string {
  return `(?:${words.trim().split(/\s+/).join("|").replaceAll(".", "\\.")})`;
}

/** Months, days, states, companies and the like, which may also end a sentence. */
export const CLOSING: string = anyOf(`
  al ala apr ariz assn aug bancorp bhd bldg blvd bros calif co colo conn corp cos ct dak dec ed.d esq est etc ext feb
  fla fri ga inc ind intl jan jr jul jun kan kans ky ltd mar md mich minn mo mon mont neb nev nov oct okla penn ph.d plc
  pte ptes pty ptys ppte pptes ppty pptys rd rt sep sept seq sq sr sys tel tenn thu thurs tue tues univ va vt wed wis
  wisc wyo`);

/** States that are ordinary words in lower case. */
export const CLOSING_IF_CAPITAL: string = anyOf("ark az del ill la mass miss ore pa tex wash");

/** Titles and the like, which something follows. */
export const OPENING: string = anyOf(`
  a.k.a adj adm adv alex assoc asst atty attys ave brig capt cf cie cmdr col comdr cpl dept det dr drs elec ens ft gen
  gov govs hon insp invt jos lieut lt maj messrs mfg mlle mme mr mrs ms msgr mt mtg natl pfc ph pres prof profs pvt rep
  reps rev sen sens sfc sgt spc st ste supt supts treas vs wm`);

export const BEFORE_NUMBER: string = anyOf("art ca fig figs no nos op pp prop");

/** Capitalised, these show that a single letter before them ended a sentence, and was no initial. */
export const SENTENCE_STARTS: string = anyOf(`
  a about according additionally after an as at but earlier he her here however if in it last many more mr. ms. now once
  one other our she since so some such that the their then there these they this we what when while yet you`);
