import {
  circle,
  colours,
  type Design,
  headline,
  inventedName,
  line,
  type Point,
  path,
  rect,
  SANS,
  SERIF,
  text,
  times,
} from "./svg.js";

const town: Design = (random, turn) => {
  const aged = turn % 3 === 2;
  const step = random.integer(24, 40);
  const corners = times(24, (i) =>
    times(24, (j): Point => [i * step - 90 + random.normal() * 3, j * step - 90 + random.normal() * 3]),
  );
  const blocks = corners
    .slice(1)
    .flatMap((column, i) =>
      column
        .slice(1)
        .map((corner, j) =>
          path(
            `M${corners[i][j]}L${column[j]}L${corner}L${corners[i][j + 1]}Z`,
            random.chance(0.09)
              ? "#bfe0a8"
              : random.pick(aged ? ["#b99", "#caa", "#eee"] : ["#e0dcd4", "#d9d0c9", "#e8e4de"]),
            "#fff",
            4,
          ),
        ),
    );
  const bend = (): number => random.integer(40, 340);
  const route = times(7, (i) => corners[5 + Math.ceil(i / 2)][5 + Math.floor(i / 2)]);
  const routed = turn % 3 === 1;
  return {
    size: [440, 360],
    aged,
    body: [
      `<g transform="rotate(${random.integer(-20, 20)} 220 180)">`,
      ...blocks,
      path(`M-90,${bend()}C150,${bend()} 280,${bend()} 560,${bend()}`, "none", "#9cc8e0", random.integer(14, 30)),
      ...[corners[random.integer(4, 11)], corners.map((column) => column[7])].map(
        (road) => line(road, "#b98", 7) + line(road, aged ? "#fff" : "#fbd58a", 5),
      ),
      ...times(26, () =>
        text(
          `${inventedName(random)} ${random.pick(["St", "Road", "Lane"])}`,
          random.pick(random.pick(corners.slice(2, 16)).slice(2, 15)),
          8,
          aged ? SERIF[0] : SANS[0],
          "#333",
        ),
      ),
      routed ? line(route, "#d22", 5) + circle(route[0], 7, "#fff", "#d22", 3) + circle(route[6], 7, "#d22") : "",
      "</g>",
      aged ? rect(6, 6, 428, 348, "none", "#222", 3) : "",
    ],
    captions: aged
      ? [
          "An old street map of a town.",
          "An old map of a city with a river running through it.",
          "A faded map of a town on yellowed paper, showing its blocks, named streets and a river.",
        ]
      : [
          "A street map of a {city|town}.",
          routed ? "A street map with a route marked in red." : "A map of city streets {crossed by|with} a river.",
          `A map of a {neighborhood|town center} showing a grid of streets, green parks and a river${routed ? ", with a red route" : ""}.`,
        ],
  };
};

const transit: Design = (random) => {
  const name = `${inventedName(random)} Metro`;
  const routes = colours(random)
    .slice(0, 4)
    .map(([, colour], k) => {
      let across = 110 + 150 * (k >> 1);
      const stops = times(8, (i): Point => {
        across = Math.min(350, Math.max(80, across + random.pick([-40, 0, 0, 40])));
        return k % 2 ? [across + 20, 75 + 40 * i] : [50 + 46 * i, across];
      });
      return (
        line(stops, colour, 5) +
        stops
          .map(
            ([x, y]) =>
              circle([x, y], 4, "#fff", "#111", 1.5) + text(inventedName(random), [x + 8, y - 11], 8, SANS[0]),
          )
          .join("")
      );
    });
  return {
    size: [430, 390],
    body: [...routes, headline(name, [215, 28], 300, SANS[0], "#111", 28)],
    captions: [
      "A map of a {metro|subway} system.",
      `A transit map titled "${name}" with four lines.`,
      "A route map of a metro network with four colored lines and labeled stations on a white background.",
    ],
  };
};

export const STREETS: [Design, number][] = [
  [town, 6],
  [transit, 2],
];
