import {
  circle,
  colours,
  type Design,
  headline,
  inventedName,
  LEFT,
  line,
  NUMBERS,
  type Point,
  path,
  polar,
  rect,
  SANS,
  SERIF,
  text,
  times,
} from "./svg.js";

const TITLES =
  "Population,Annual Rainfall,Market Share,Ticket Sales,Energy Use,Exports,Average Price,Votes,Visitors,Wheat Harvest,Budget,Passengers,Wind Speed,Enrollment,Land Use,Revenue,Unemployment,Water Level,Spending,Test Scores".split(
    ",",
  );

const chart: Design = (random, turn) => {
  const title = TITLES[turn % TITLES.length];
  const palette = colours(random);
  const [[hue, colour], [otherHue, other]] = palette;
  const font = random.pick([...SANS, SERIF[0]]);
  const size: Point = [440, 320];
  const heading = headline(title, [220, 24], 340, font, "#111", 24);
  const count = random.integer(4, 6);
  if (turn % 4 === 2) {
    const cuts = times(count + 1, (i) => (i % count ? i + random.next() * 0.8 - 0.4 : i) / count);
    const centre: Point = [160, 180];
    const slices = times(
      count,
      (i) =>
        path(
          `M${centre}L${polar(centre, 120, cuts[i])}A120,120 0 0 1 ${polar(centre, 120, cuts[i + 1])}Z`,
          palette[i][1],
          "#fff",
          2,
        ) +
        rect(310, 110 + 24 * i, 14, 14, palette[i][1]) +
        text(inventedName(random), [330, 117 + 24 * i], 13, font, "#111", LEFT),
    );
    return {
      size,
      body: [heading, ...slices],
      captions: [
        `A pie chart with ${NUMBERS[count]} slices.`,
        `A pie chart titled "${title}" with a legend.`,
        `A pie chart of ${title.toLowerCase()} divided into ${NUMBERS[count]} colored slices, with a legend on the right.`,
      ],
    };
  }
  const rising = random.chance(0.6);
  const trend = rising ? "rising" : "falling";
  const series = (length: number, lift: number, noise: number): Point[] =>
    times(length, (i) => [
      55 + (360 * (i + 0.5)) / length,
      245 - lift - 130 * (rising ? i / length : 1 - i / length) + random.normal() * noise,
    ]);
  const [unit, year] = [random.pick([5, 20, 100]), random.integer(190, 196) * 10];
  const axes = [
    heading,
    ...times(
      6,
      (i) =>
        line(
          [
            [52, 280 - 45 * i],
            [420, 280 - 45 * i],
          ],
          "#ccc",
          0.8,
        ) + text(`${unit * i}`, [34, 280 - 45 * i], 11, font),
    ),
    ...times(count, (i) => text(`${year + 10 * i}`, [55 + (360 * (i + 0.5)) / count, 295], 11, font)),
    line([
      [52, 50],
      [52, 280],
      [420, 280],
    ]),
  ];
  const ground = random.pick(["#fff", "#fff", "#f3f3ee"]);
  if (turn % 4 === 0)
    return {
      size,
      ground,
      body: [...axes, ...series(count, 20, 6).map(([x, y]) => rect(x - 20, y, 40, 280 - y, colour))],
      captions: [
        `A bar chart of ${title.toLowerCase()}.`,
        `A bar chart titled "${title}" with ${hue} bars.`,
        `A bar graph titled "${title}" with ${NUMBERS[count]} ${hue} bars ${trend} from left to right.`,
      ],
    };
  if (turn % 8 === 3)
    return {
      size,
      ground,
      body: [...axes, ...series(60, 20, 15).map((at) => circle(at, 3, colour))],
      captions: [
        `A scatter plot with ${hue} dots.`,
        `A scatter chart titled "${title}" with many ${hue} points.`,
        `A scatter plot titled "${title}" with ${hue} dots ${trend} from left to right across a grid.`,
      ],
    };
  return {
    size,
    ground,
    body: [...axes, line(series(24, 45, 7), colour, 2.5), line(series(24, 0, 6), other, 2.5)],
    captions: [
      `A line {graph|chart} of ${title.toLowerCase()}.`,
      `A line chart titled "${title}" with two ${trend} lines.`,
      `A graph titled "${title}" with a ${hue} line and a ${otherHue} line ${trend} over the years.`,
    ],
  };
};

export const CHARTS: [Design, number][] = [[chart, 20]];
