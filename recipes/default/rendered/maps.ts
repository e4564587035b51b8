import { createRequire } from "node:module";
import {
  type ExtendedFeature,
  type GeoPath,
  geoAlbersUsa,
  geoAzimuthalEqualArea,
  geoCentroid,
  geoContains,
  geoDistance,
  geoEquirectangular,
  geoGraticule,
  geoMercator,
  geoNaturalEarth1,
  geoOrthographic,
  geoPath,
} from "d3-geo";
import { feature } from "topojson-client";
import type { Random } from "../../../src/core/random.js";
import {
  BOLD,
  circle,
  colours,
  type Design,
  headline,
  inventedName,
  LEFT,
  line,
  PASTELS,
  type Point,
  path,
  rect,
  SANS,
  type Scene,
  SERIF,
  star,
  text,
  times,
} from "./svg.js";

type Area = ExtendedFeature & { id: string; properties: { name: string } };

function areas(file: string, layer: string): Area[] {
  const topology = createRequire(import.meta.url)(file);
  return (feature(topology, topology.objects[layer]) as unknown as { features: Area[] }).features;
}

const COARSE = areas("world-atlas/countries-110m.json", "countries");
const FINE = areas("world-atlas/countries-50m.json", "countries").map((area) => ({ area, centre: geoCentroid(area) }));
const STATES = areas("us-atlas/states-10m.json", "states");
const COUNTIES = areas("us-atlas/counties-10m.json", "counties");

/** Name, centre in degrees, projection scale, and countries that are large enough to see at that scale. */
const CONTINENTS: [string, Point, number, string[]][] = [
  ["Europe", [12, 52], 620, ["Poland", "Spain", "Romania", "Sweden"]],
  ["Africa", [18, 1], 290, ["Chad", "Angola", "Mali", "Tanzania"]],
  ["South America", [-60, -21], 310, ["Bolivia", "Peru", "Colombia"]],
  ["Asia", [92, 35], 240, ["Mongolia", "India", "Kazakhstan"]],
  ["North America", [-98, 44], 280, ["Mexico", "Canada"]],
];
const COASTS = "Italy Greece Denmark Ireland Japan Turkey Vietnam Cuba Croatia Estonia Tunisia Panama".split(" ");
const tint = (random: Random): [string, string] => random.pick(colours(random).filter(([name]) => name !== "black"));
const SEAS = ["#c6ecff", "#a9d0ea", "#dcebf3", "#9cc3d5"];

const shape = (draw: GeoPath, area: Area, fill: string, stroke = "#666", width = 0.5): string =>
  path(draw.digits(1)(area) ?? "", fill, stroke, width);
const grid = (draw: GeoPath, step: number): string =>
  path(draw(geoGraticule().step([step, step])()) ?? "", "none", "#4567", 0.5);

function shaded(random: Random, draw: GeoPath, parts: Area[], colour: string, [x, y]: Point): string[] {
  const shades = ["18", "50", "88", "c0", "ff"].map((opacity) => colour + opacity);
  return [
    ...parts.map((area) => shape(draw, area, random.pick(shades), "#555", 0.4)),
    ...shades.map(
      (shade, i) =>
        rect(x, y + 12 * i, 14, 10, shade) +
        text(`${20 * i}–${20 * i + 20}%`, [x + 18, y + 12 * i + 5], 8, SANS[0], "#111", LEFT),
    ),
  ];
}

const continent: Design = (random, turn) => {
  const [name, [east, north], scale, countries] = CONTINENTS[turn % CONTINENTS.length];
  const globe = turn % 3 === 2;
  const projection = globe ? geoOrthographic().scale(192) : geoAzimuthalEqualArea().scale(scale).clipAngle(80);
  const draw = geoPath(projection.rotate([-east, -north]).translate([200, 200]));
  const country = random.pick(countries);
  const [hue, colour] = tint(random);
  const land = random.pick(["#c9c9c9", "#fdfbe5", "#e4dcc8"]);
  const labelled = !globe && random.chance(0.5);
  const [x, y] = draw.centroid(COARSE.find((area) => area.properties.name === country) as Area);
  const subject = labelled ? country : "one country";
  return {
    size: [400, 400],
    ground: globe ? "#fff" : random.pick([...SEAS, "#fff"]),
    body: [
      globe ? circle([200, 200], 192, "#eef3f7", "#999") + grid(draw, 20) : "",
      ...COARSE.map((area) => shape(draw, area, area.properties.name === country ? colour : land)),
      labelled
        ? text(country, [x, y + 36], 22, SANS[0], "#000", `${BOLD} stroke="#fff" stroke-width="4" paint-order="stroke"`)
        : "",
    ],
    captions: [
      `A map of ${name}{| and its countries}.`,
      `A map of ${name} with ${subject} {highlighted|marked|shown} in ${hue}.`,
      globe
        ? `A map of the globe centered on ${name}, with one country filled in ${hue} and the rest left pale.`
        : `A {locator|simple} map of ${name} showing national borders, with ${subject} {picked out|shaded} in ${hue}.`,
    ],
  };
};

const world: Design = (random, turn) => {
  const draw = geoPath(random.pick([geoNaturalEarth1, geoEquirectangular])().fitSize([480, 250], { type: "Sphere" }));
  const [hue, colour] = tint(random);
  const size: Point = [480, 250];
  if (turn % 3 === 0)
    return {
      size,
      body: shaded(random, draw, COARSE, colour, [20, 140]),
      captions: [
        `A world map {shaded|colored} by country.`,
        `A map of the world with countries in shades of ${hue}.`,
        `A map of the world in which each country is shaded from light to dark ${hue}, with a small legend.`,
      ],
    };
  if (turn % 3 === 1)
    return {
      size,
      body: COARSE.map((area) => shape(draw, area, random.chance(0.2) ? colour : "#c4c4c4", "#fff")),
      captions: [
        "A map of the world.",
        `A world map with {several|some} countries highlighted in ${hue}.`,
        `A gray map of the world on a white background, with a number of countries marked in ${hue}.`,
      ],
    };
  return {
    size,
    aged: true,
    body: [
      grid(draw, 15),
      ...COARSE.map((area) => shape(draw, area, random.pick(PASTELS), "#333")),
      rect(3, 3, 474, 244, "none", "#222", 2),
    ],
    captions: [
      "An old map of the world.",
      "An {old|antique} world map printed on yellowed paper.",
      "A vintage map of the world with faded countries and lines of latitude and longitude.",
    ],
  };
};

const unitedStates: Design = (random, turn) => {
  const draw = geoPath(geoAlbersUsa().scale(590).translate([230, 150]));
  const [hue, colour] = tint(random);
  const chosen = random.pick(["Texas", "Colorado", "Oregon", "Georgia", "Iowa", "Nevada"]);
  const size: Point = [480, 300];
  return turn % 2
    ? {
        size,
        body: shaded(random, draw, STATES, colour, [420, 210]),
        captions: [
          "A map of the United States.",
          `A map of the United States in shades of ${hue}.`,
          `A map of the United States with each state shaded light or dark ${hue} and a legend in the corner.`,
        ],
      }
    : {
        size,
        body: STATES.map((area) => shape(draw, area, area.properties.name === chosen ? colour : "#f1eee0")),
        captions: [
          "A map of the United States.",
          `A map of the United States with one state in ${hue}.`,
          `An outline map of the United States showing state borders, with a single state highlighted in ${hue}.`,
        ],
      };
};

const counties: Design = (random, turn) => {
  const state = "39 13 55 41 21 05 27 42 32 45".split(" ")[turn % 10];
  const features = COUNTIES.filter((area) => area.id.startsWith(state));
  const draw = geoPath(
    geoMercator().fitExtent(
      [
        [15, 15],
        [385, 345],
      ],
      { type: "FeatureCollection", features },
    ),
  );
  const [hue, colour] = turn % 3 ? tint(random) : ["red", "#e01010"];
  const chosen = random.pick(features);
  const land = random.pick(["#fff", "#fdfbe5", "#ddd"]);
  return turn % 3 === 1
    ? {
        size: [460, 360],
        body: shaded(random, draw, features, colour, [392, 280]),
        captions: [
          `A map of counties shaded in ${hue}.`,
          `A map of a region divided into districts in shades of ${hue}.`,
          `A map of a state with its counties colored from light to dark ${hue}, next to a small legend.`,
        ],
      }
    : {
        size: [400, 360],
        body: features.map((area) => shape(draw, area, area === chosen ? colour : land, "#444", 0.8)),
        captions: [
          "A map with one {county|district|area} highlighted.",
          `A map of a {state|region} with one county {highlighted|marked} in ${hue}.`,
          `An outline map of a region divided into many counties, one of which is filled in ${hue}.`,
        ],
      };
};

function coast(random: Random, name: string, aged: boolean): Scene {
  const { area: subject, centre } = FINE.find(({ area }) => area.properties.name === name) as (typeof FINE)[number];
  const [w, h] = random.pick<Point>([
    [440, 340],
    [340, 420],
    [400, 400],
  ]);
  const projection = geoMercator()
    .fitExtent(
      [
        [30, 40],
        [w - 30, h - 30],
      ],
      subject,
    )
    .clipExtent([
      [-9, -9],
      [w + 9, h + 9],
    ]);
  const draw = geoPath(projection);
  const near = FINE.filter((other) => geoDistance(other.centre, centre) < 1).map(({ area }) => area);
  const land = near.map((area) => draw.digits(1)(area) ?? "").join("");
  const font = random.pick(aged ? SERIF : SANS);
  const titled = random.chance(0.5);
  const plain = !aged && !titled && random.chance(0.6);
  const spot = (): Point => [random.integer(0, w), random.integer(0, h)];
  const towns = times(220, spot)
    .filter((at) => geoContains(subject, projection.invert?.([...at]) ?? [0, 0]))
    .slice(0, aged ? 40 : 16);
  const rivers = times(14, () => {
    let [x, y] = spot();
    return line(
      times(22, () => {
        x += random.normal() * 4 + 3;
        y += random.normal() * 4 + 2;
        return [x, y];
      }),
      aged ? "#333" : "#4a9bd0",
      0.7,
    );
  });
  const labels = towns.map(
    ([x, y]) =>
      circle([x, y], 2, "#222") +
      text(inventedName(random), [x, y - 7], aged ? 8 : 10, font, "#222", aged ? 'font-style="italic"' : ""),
  );
  const place = titled ? name : "a coastal region";
  return {
    size: [w, h],
    aged,
    ground: aged ? "#e6ece4" : random.pick(SEAS),
    body: [
      aged ? [12, 7, 3].map((width) => path(land, "none", "#0002", width)).join("") : "",
      ...near.map((area) =>
        shape(draw, area, aged ? random.pick(PASTELS) : area === subject ? "#fdfbe5" : "#dedede", "#444", 0.7),
      ),
      `<clipPath id="land">${path(land, "#000")}</clipPath><g clip-path="url(#land)">${rivers.join("")}</g>`,
      plain ? circle(draw.centroid(subject), 6, "#d00", "#fff") : labels.join(""),
      aged
        ? grid(draw, 2) +
          star([48, h - 48], 30, "#333", 8, 0.25) +
          rect(4, 4, w - 8, h - 8, "none", "#fff", 10) +
          rect(9, 9, w - 18, h - 18, "none", "#222", 2)
        : "",
      titled
        ? rect(w - 166, 16, 150, 36, "#fff", "#222") + headline(name.toUpperCase(), [w - 91, 34], 135, font, "#111", 24)
        : "",
    ],
    captions: aged
      ? [
          `An old map of ${place}.`,
          `An {antique|old} map of ${place} {on yellowed paper|with a compass rose}.`,
          `A {vintage|historical} map of ${place} showing the shoreline and small place names, with a compass rose.`,
        ]
      : plain
        ? [
            "A map with a red location marker.",
            "A map of a country with a red dot marking a location.",
            "A location map showing pale land and blue sea, with one place marked by a red dot.",
          ]
        : [
            `A map of ${place}.`,
            `A map of ${place} {with its towns labeled|showing its towns}.`,
            `A map of ${place} showing the coastline and the names of towns beside a blue sea.`,
          ],
  };
}

export const MAPS: [Design, number][] = [
  [continent, 10],
  [world, 6],
  [unitedStates, 3],
  [counties, 8],
  [(random, turn): Scene => coast(random, COASTS[turn], false), 8],
  [(random, turn): Scene => coast(random, COASTS[(turn + 6) % COASTS.length], true), 7],
];
