import { writeAtomic } from "../core/atomic.js";
import { scoresByLevel } from "./levels.js";
import { escaped } from "./markup.js";
import { LABELS, QUALITY, type ScoreName } from "./names.js";
import { lengthPlot, levelPlot, skeletonPlot, spreadPlot } from "./report-plots.js";
import { STYLE } from "./report-style.js";
import type { Settings } from "./settings.js";
import type { Skeletons } from "./skeleton-overlap.js";
import { imageScores, type System } from "./system.js";
import { countsLine, levelTable, relationTable, scoreTable, shown, type Table } from "./tables.js";
import { thumbnailOf } from "./thumbnail.js";
import type { ScoreResult } from "./types.js";

interface Run {
  result: ScoreResult;
  systems: readonly System[];
  skeletons: Skeletons;
  settings: Settings;
}

const EXAMPLES = 6;
const REFERENCES_SHOWN = 3;
const ABOUT_RELATIONS =
  "A Visible caption says what is in the image, a Meta caption when, where or how it was taken, and a Story caption " +
  "gives background. A classifier guesses these from the text alone, and one caption may have several.";
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/** Writes one page that loads nothing and runs nothing. */
export async function writeReport(path: string, { result, systems, skeletons, settings }: Run): Promise<void> {
  const titles = systems.map(({ name }, at) => (systems.length > 1 ? `${"AB"[at]}: ${name}` : name));
  const overall = tableCard(scoreTable(result), "All captions");
  const levels = systems.map(({ pairs, measures }, at) =>
    tableCard(
      levelTable(scoresByLevel(pairs, measures)),
      `By length level${systems.length > 1 ? ` (${"AB"[at]})` : ""}`,
    ),
  );
  const relations = relationTable(result);
  const discourse = relations
    ? ["<h2>Discourse</h2>", element("p", ABOUT_RELATIONS, "note"), grid([tableCard(relations)])]
    : [];
  const plots = [
    spreadPlot(systems),
    lengthPlot(systems),
    levelPlot(systems),
    settings.lang === "en" && skeletonPlot(systems, skeletons),
  ];
  const warnings = result.warnings.map((warning) => element("li", warning));
  const page = [
    '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `${element("title", `Caption scores: ${systems[0].name}`)}<style>${STYLE}</style></head><body>`,
    "<h1>Caption scores</h1>",
    ...titles.map((title) => element("p", title)),
    element("p", countsLine(result.counts), "note"),
    warnings.length > 0 ? `<ul class="warnings">${warnings.join("")}</ul>` : "",
    "<h2>Scores</h2>",
    systems.length > 1 ? overall + grid(levels) : grid([overall, ...levels]),
    ...discourse,
    "<h2>Plots</h2>",
    grid(plots.filter(Boolean).map((plot) => `<figure class="card">${plot}</figure>`)),
    ...(await extremes(systems[0], systems.length > 1 ? " of A" : "")),
    `<footer>${element("code", result.signature)}</footer></body></html>\n`,
  ];
  await writeAtomic(path, page.join("\n"));
}

async function extremes(system: System, whose: string): Promise<string[]> {
  const name = QUALITY.find((one) => system.measures.has(one));
  const scores = name && system.measures.get(name)?.perImage;
  if (!name || !scores) return [];
  const ranked = [...scores.keys()].sort((a, b) => scores[b] - scores[a]);
  const best = ranked.splice(0, Math.min(EXAMPLES, Math.ceil(ranked.length / 2)));
  const sections: string[] = [];
  for (const [title, chosen] of Object.entries({ Best: best, Worst: ranked.slice(-EXAMPLES).reverse() })) {
    if (chosen.length === 0) continue;
    const cards = await Promise.all(chosen.map((at) => example(system, at, name)));
    sections.push(element("h2", `${title} captions${whose}, by ${LABELS[name]}`), grid(cards));
  }
  return sections;
}

async function example(system: System, at: number, name: ScoreName): Promise<string> {
  const { path, candidate, references } = system.pairs[at];
  const { id, file, scores, invented } = imageScores(system, at);
  const photo = await thumbnailOf([path, candidate.path]);
  return [
    '<article class="card">',
    photo ? `<img src="${photo}" alt="">` : '<div class="no-photo">no photo</div>',
    "<div>",
    element("p", candidate.text || (candidate.failed ? "(failed)" : "(empty)"), "caption"),
    element("p", `${LABELS[name]} ${shown(name, scores[name])} · ${file ?? `id ${id}`}`, "note"),
    invented?.length ? element("p", `Invented: ${invented.join(", ")}`, "invented") : "",
    "<ul>",
    ...references.slice(0, REFERENCES_SHOWN).map((reference) => element("li", reference)),
    "</ul></div></article>",
  ].join("");
}

function tableCard([[corner, ...headings], ...rows]: Table, title: string = corner): string {
  const row = (tag: string, cells: string[]): string => `<tr>${cells.map((cell) => element(tag, cell)).join("")}</tr>`;
  const body = rows.map((cells) => row("td", cells)).join("");
  return `<div class="card"><table>${row("th", [title, ...headings])}${body}</table></div>`;
}

function grid(cards: readonly string[]): string {
  return `<div class="grid">${cards.join("\n")}</div>`;
}

function element(tag: string, text: string, className?: string): string {
  return `<${tag}${className ? ` class="${className}"` : ""}>${escaped(text)}</${tag}>`;
}
