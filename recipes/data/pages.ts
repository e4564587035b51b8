// Finds the name and the nearby text that each labelled image has on its site. An image's own alt text is never taken.
import { posix } from "node:path";
import { stringify } from "csv-stringify/sync";
import { decodeHTML } from "entities";
import { groupBy } from "../coco.js";
import { CONCADIA, concadiaImages, labelledImages } from "./photos.js";
import type { Change, Repository } from "./repository.js";
import type { Store } from "./store.js";

const CONTEXT_CHARS = 400;
const PAGE = /\.(md|mdx|njk|x?html|php)$/;
const IMAGE_EXTENSION = /\.(png|jpe?g|gif|webp|svg)$/i;

interface Page {
  readonly name: string;
  readonly context?: string;
}

interface Text {
  readonly path: string;
  readonly text: string;
}

/** One commit of a site's repository. */
interface Files {
  readonly store: Store;
  texts(pattern: RegExp): Text[];
  /** The pages as they were when one of the images was added or removed. */
  formerPages(): Text[];
}

/** Reads a site, and then gives the page of an image's path. */
type Reader = (files: Files) => (path: string) => Page | undefined;

interface Site {
  readonly commit: string;
  /** Unless given, an image's page is the one that links to it. */
  readonly reader?: Reader;
  /** The folders whose history holds the images that the commit no longer has, and their pages. */
  readonly history?: readonly string[];
}

function stemOf(path: string): string {
  return posix.basename(path).replace(IMAGE_EXTENSION, "");
}

function spaced(name: string): string {
  return name.replace(/[-_]+/g, " ").trim();
}

/** The prose of Markdown or HTML, without images, addresses or tags. */
function proseOf(markup: string): string {
  const text = markup
    .replace(/^\ufeff?---\r?\n.*?\n---|<head>.*?<\/head>|<!--.*?-->|<\?.*?\?>/gs, " ")
    .replace(/!\[[^\]]*\]\([^)]*\)|\{\{.*?\}\}|\{%.*?%\}|\{[^{}]*\balt ?=[^{}]*\}|<[^<>]*>/gs, " ")
    .replace(/:::.*|\[!.*?\]|https?:[^\s)]+/g, " ")
    .replace(/\[([^\]]*)\]\([^)]*\)/g, "$1");
  return decodeHTML(text)
    .replace(/[#*`|>\s]+/g, " ")
    .trim();
}

function titleOf(markup: string): string {
  const patterns = [/^title:[ \t]*["']?(\w.*?)["']?\s*$/m, /<title>(.*?)</s, /^# +(.*)/m, /<h1[^>]*>(.*?)<\/h1>/s];
  return proseOf(patterns.map((pattern) => pattern.exec(markup)?.[1]).find(Boolean) ?? "").replaceAll("''", "'");
}

/** The whole words on each side of the line that shows an image. */
function around(markup: string, at: number): string {
  const start = markup.lastIndexOf("\n", at) + 1;
  // A private-use character marks the place, since cutting the markup first could cut a tag that holds the alt text.
  const [before, after] = proseOf(`${markup.slice(0, start)}\ue000${markup.slice(start)}`).split("\ue000");
  if (after === undefined) return before;
  const half = CONTEXT_CHARS / 2;
  return `${before.length > half ? before.slice(-half).replace(/^\S*/, "") : before}${after.trimStart()}`;
}

/** How many folders two paths share from their start. */
function sharedFolders(first: string, second: string): number {
  const others = second.split("/");
  return posix
    .dirname(first)
    .split("/")
    .concat("")
    .findIndex((part, at) => part !== others[at]);
}

/** Finds the page that shows an image. Of those that name such a file, it is the one whose link is nearest to its path. */
const byLink: Reader = (files) => {
  const links = [...files.texts(PAGE), ...files.formerPages()].flatMap(({ path, text }) =>
    [...text.matchAll(/(?<=[\s"'(=])([^\s"'()<>=]+\.(?:png|jpe?g|gif|webp|svg))|\{\{< *img[^>]* src="([^"]+)/gi)].map(
      (link) => ({ text, at: link.index, target: posix.join(posix.dirname(path), link[1] ?? link[2]) }),
    ),
  );
  const byStem = groupBy(links, ({ target }) => stemOf(target).replaceAll("%20", " ").toLowerCase());
  return (path) => {
    const candidates = byStem.get(stemOf(path).toLowerCase()) ?? [];
    const [link] = candidates.sort((a, b) => sharedFolders(path, b.target) - sharedFolders(path, a.target));
    return link && { name: titleOf(link.text), context: around(link.text, link.at) };
  };
};

/** Reads a list of products or works, and gives each of its images' file names a page. */
function byCatalogue<Item>(
  pattern: RegExp,
  itemsOf: (text: string) => Item[],
  pageOf: (item: Item) => [files: string[], name: string, context?: string],
): Reader {
  return (files) => {
    const entries = files.texts(pattern).flatMap(({ text }) => itemsOf(text).map(pageOf));
    const pages = new Map(
      entries.flatMap(([paths, name, context]) => paths.map((at) => [stemOf(at), { name, context }])),
    );
    return (path) => pages.get(stemOf(path));
  };
}

/** A list that is all of a JSON file, or the one value that a script assigns. */
function listOf<Item>(text: string): Item[] {
  return JSON.parse(text.slice(text.indexOf("["), text.lastIndexOf("]") + 1));
}

function folderOf(path: string): string {
  return posix.basename(posix.dirname(path));
}

const byFileName: Reader = () => (path) => ({ name: spaced(stemOf(path).replace(/^(saleor|demoproduct)/, "")) });
const byFolderName: Reader = () => (path) => ({ name: spaced(folderOf(path)) });

const byLinkOrLogoName: Reader = (files) => {
  const [linked, named] = [byLink(files), byFileName(files)];
  return (path) => (path.includes("logos/") ? named(path) : linked(path));
};

const byReadme: Reader = (files) => {
  const titles = new Map(files.texts(/\/README\.md$/).map(({ path, text }) => [posix.dirname(path), titleOf(text)]));
  return (path) => ({ name: titles.get(posix.dirname(path)) ?? "" });
};

const groceries: Reader = (files) => {
  const descriptions = new Map(files.texts(/_Description\.txt$/).map(({ path, text }) => [folderOf(path), text]));
  return (path) => ({ name: spaced(folderOf(path)), context: descriptions.get(folderOf(path)) });
};

/** The stories are in a repository of their own, under the number of their images' folder. */
const storybooks: Reader = ({ store }) => {
  const repository = store.repository("global-asp/asp-source");
  const texts = textsOf(repository, [...repository.tree("99e022369a980bd52bce8c6f86d5f24e9a4ada9d")], /^en\/\d{4}_/);
  const stories = new Map(texts.map(({ path, text }) => [path.slice(3, 7), text]));
  return (path) => {
    const story = stories.get(folderOf(path));
    return story ? { name: titleOf(story), context: proseOf(story) } : undefined;
  };
};

/** A file is named by its code points, and GitHub's list of emoji has their names. */
const emoji: Reader = ({ store }) => {
  const list = store.blob({ repo: "github/gemoji", blob: "65d4c8db9b110c241c7238ac0b0bbae6f8e6d0d7" }).toString();
  const names = new Map(
    listOf<{ emoji: string; description: string }>(list).map((row) => [
      row.emoji.replaceAll("\ufe0f", ""),
      row.description,
    ]),
  );
  return (path) => {
    const points = stemOf(path).replace("emoji_u", "").split("_");
    return { name: names.get(String.fromCodePoint(...points.map((point) => Number.parseInt(point, 16)))) ?? "" };
  };
};

const concadia: Reader = ({ store }) => {
  const images = new Map(store.once(concadiaImages).map((image) => [image.filename, image]));
  return (path) => {
    const image = images.get(posix.basename(path));
    return image && { name: image.article_id, context: `${image.caption.raw} ${image.context.raw}` };
  };
};

const contoso = byCatalogue<{ images: string[]; name: string; description: string }>(
  /^public\/products\.json$/,
  listOf,
  ({ images, name, description }) => [images, name, description],
);
const eShop = byCatalogue<Record<string, string>>(/Setup\/catalog\.json$/, listOf, ({ Id, Name, Description }) => [
  [String(Id)],
  Name,
  Description,
]);
const akc = byCatalogue<Record<string, string>>(/^akc\/images\/index\.js$/, listOf, ({ path, title, attribution }) => [
  [path],
  title,
  proseOf(attribution),
]);
const artWall = byCatalogue<Record<string, string>>(
  /^github_collections\/.*\/collection\.json$/,
  (text) => JSON.parse(text).artworks,
  ({ id, title, artist, date, medium }) => [[String(id)], title, `${artist} ${date} ${medium}.`],
);
const bakery = byCatalogue<{ fields: Record<string, string> }>(/fixtures\/bakerydemo\.json$/, listOf, ({ fields }) => [
  fields.file ? [fields.file] : [],
  fields.title,
]);
const factbook: Reader = () => (path) => ({ name: `GEC code ${stemOf(path)}` });

/** The repositories whose images have a name. The others hold logos, scans and plain photos. */
const SITES: Record<string, Site> = {
  "Anduin2017/HowToCook": { commit: "cbeb536760320efe24f9a61fe354a318d5887e30" },
  "Azure-Samples/contoso-web": { commit: "e13b0d346bdc0f2139552df6b9268cbe71b5b644", reader: contoso },
  "GSA/digitalgov.gov": {
    commit: "4979583206d90ff1707b097454a9b169ca9e95e4",
    reader: byLinkOrLogoName,
    history: ["content/images", "content/uploads", "static/logos"],
  },
  "MicrosoftDocs/bot-docs": {
    commit: "59666e622f4450cf65dcd6ef7d7fe4fe88f3481f",
    history: ["articles"],
  },
  "MicrosoftDocs/well-architected": { commit: "1353bbb66e53121b702a46baed0d64e1f6284bb5" },
  "alexeygrigorev/clothing-dataset-small": { commit: "11961516512414bf9f6c150a832cfd21b54a6b54", reader: byFolderName },
  "alphagov/govuk-design-system": { commit: "efb0d77d38b7ed7f921697564d2c47723d434977" },
  "aws-samples/retail-demo-store": {
    commit: "ad4313e648d51d5f0be20f45d46a9fb8e3a6464d",
    reader: byFolderName,
    history: ["src/web-ui/public/images"],
  },
  "bloopletech/akc": { commit: "1f09b222493285b23d25c091ead97dbed51af86d", reader: akc },
  "cds-snc/digital-canada-ca": {
    commit: "20c68d81434e653ccdf02ff4876a74f3eaa4e6f4",
    history: ["static/img", "content/en"],
  },
  "datacarpentry/image-processing": { commit: "4da0c08ab6eab60c73b664de87057973d03c399e" },
  "dotnet/docs-desktop": { commit: "44731fef8be4d4ecb95c169a49757f3d0d4d065d" },
  "dotnet/docs-maui": { commit: "f67ed2a3046811f234960e36e6cbab6f20608e48" },
  "dotnet/eShop": { commit: "5624ad564d1602a927879df32a79b94522eb6101", reader: eShop },
  "factbook/media": { commit: "9f1ab9dd7323b173c09c431c23bb242b6ace7f30", reader: factbook },
  "global-asp/asp-imagebank": { commit: "a56e6dbe7aeeb8ea3e53d9941664416e2e7356ad", reader: storybooks },
  "googlefonts/noto-emoji": { commit: "b3e3051a088047d19fd4d49b1c3ac42fb8c3aaf8", reader: emoji },
  "inclusive-design/idrc": { commit: "fb8e2a1be1b56925ded16e6a85064585899b592b" },
  "klv4de/ArtWall": { commit: "39740339a0abfb8216120ec04922b660fb8df161", reader: artWall },
  "marcusklasson/GroceryStoreDataset": { commit: "fc80ba90f803d79d0383df52c5a4ac5de99ff6fc", reader: groceries },
  "nrennie/tidytuesday": { commit: "e9d43ba7ea8ceed6f2364c375528f55382d745b5", reader: byReadme },
  "saleor/saleor": {
    commit: "723cd4eba87dfc72822ade45dc08a3caa548428d",
    reader: byFileName,
    history: ["saleor/static/placeholders"],
  },
  "solidusio/solidus": {
    commit: "1f5bf5c638f5fe9fbda4d480bdb7ebcfa39a9a5e",
    reader: byFileName,
    history: ["sample/db/samples/images"],
  },
  "standardebooks/beatrix-potter_short-fiction": { commit: "eb4baba7bf765e1c5bea6f97515df87e2a2dcfbc" },
  "standardebooks/charles-a-lindbergh_we": { commit: "42cbed0a5302851cacf7d217788b8260bb3bfa5a" },
  "standardebooks/edward-lear_nonsense-books": { commit: "33d82ba9a2acdc5ba879d3605fb658ec55e86654" },
  "standardebooks/edward-whymper_scrambles-amongst-the-alps-in-the-years-1860-69": {
    commit: "f6b4d8e2ba2d4cf5977e75a0728aa86bb4ea419c",
  },
  "vega/vega-lite": { commit: "4c03edb62dbc1cee09a5ab3b25efb1fce367de54", reader: byFileName },
  "wagtail/bakerydemo": { commit: "8e2b625755d8942412d5b7627b146a795933b8b2", reader: bakery },
  [CONCADIA.repo]: { commit: CONCADIA.commit, reader: concadia },
};

function textsOf(repository: Repository, files: readonly [string, string][], pattern: RegExp): Text[] {
  const wanted = files.filter(([path]) => pattern.test(path));
  const blobs = repository.read(wanted.map(([, blob]) => blob));
  return wanted.map(([path, blob]) => ({ path, text: String(blobs.get(blob)) }));
}

/** The pages of some of a site's images, by blob. */
export function pagesOf(store: Store, repo: string, site: Site, blobs: readonly string[]): Map<string, Page> {
  const repository = store.repository(repo);
  const tree = [...repository.tree(site.commit, site.history !== undefined)];
  const changes = site.history ? repository.changes(site.commit, site.history) : [];
  const wanted = new Set(blobs);
  const [added, removed] = (["after", "before"] as const).map((side) => changes.filter((at) => wanted.has(at[side])));
  const versions = (images: readonly Change[], side: "before" | "after"): [string, string][] => {
    const commits = new Set(images.map(({ commit }) => commit));
    return changes.flatMap((at) => (commits.has(at.commit) && /[^0]/.test(at[side]) ? [[at.path, at[side]]] : []));
  };
  const pageOf = (site.reader ?? byLink)({
    store,
    texts: (pattern): Text[] => textsOf(repository, tree, pattern),
    formerPages: (): Text[] => textsOf(repository, [...versions(removed, "before"), ...versions(added, "after")], PAGE),
  });

  const pages = new Map<string, Page>();
  for (const [path, blob] of [...tree, ...added.map(({ path, after }) => [path, after])]) {
    const page = wanted.has(blob) && !pages.has(blob) ? pageOf(path) : undefined;
    if (page?.name) pages.set(blob, page);
  }
  return pages;
}

export async function writePages(store: Store): Promise<void> {
  const images = store.once(labelledImages);
  const rows: object[] = [];
  for (const [repo, own] of groupBy(images, (image) => image.repo)) {
    const blobs = own.map(({ blob }) => blob);
    const pages = SITES[repo] && (await store.attempt(() => pagesOf(store, repo, SITES[repo], blobs)));
    for (const image of own) {
      const { name, context = "" } = pages?.get(image.blob) ?? {};
      if (name) rows.push({ ...image, name, context: context.replace(/\s+/g, " ").trim().slice(0, CONTEXT_CHARS) });
    }
  }
  const columns = ["file", "split", "repo", "blob", "name", "context"];
  await store.write("web-images/images.tsv.gz", stringify(rows, { header: true, delimiter: "\t", columns }));
  console.log(`  ${rows.length} of the ${images.length} labelled images have a name on their site`);
}
