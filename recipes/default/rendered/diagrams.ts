import {
  arrow,
  circle,
  colours,
  type Design,
  headline,
  inventedName,
  LEFT,
  line,
  NUMBERS,
  PASTELS,
  type Point,
  path,
  polar,
  rect,
  SANS,
  SERIF,
  star,
  text,
  times,
} from "./svg.js";

const PROCESSES = [
  ["Order", "Payment", "Packing", "Delivery"],
  ["Plan", "Build", "Test", "Release"],
  ["Egg", "Larva", "Pupa", "Adult"],
  ["Input", "Filter", "Amplifier", "Output"],
  ["Collect", "Sort", "Recycle", "Reuse"],
  ["Draft", "Review", "Edit", "Publish"],
];

const flow: Design = (random, turn) => {
  const steps = PROCESSES[turn % PROCESSES.length];
  const font = random.pick(SANS);
  const corner = random.pick([0, 8, 20]);
  const box = (word: string, [x, y]: Point): string =>
    rect(x - 55, y - 20, 110, 40, turn % 3 ? random.pick(PASTELS) : "#fff", "#222", 1.5, corner) +
    text(word, [x, y], 19, font);
  if (turn % 2)
    return {
      size: [340, 430],
      body: [
        ...steps.map((word, i) => {
          const y = 40 + 86 * (i < 3 ? i : 4);
          return box(word, [130, y]) + (i < 3 ? arrow([130, y + 20], [130, y + (i < 2 ? 64 : 54)]) : "");
        }),
        path("M130,268l55,30l-55,30l-55,-30Z", "#fff", "#222", 1.5),
        text("OK?", [130, 298], 15, font),
        arrow([130, 328], [130, 362]),
        line([
          [185, 298],
          [290, 298],
          [290, 126],
        ]),
        arrow([290, 126], [187, 126]),
        text("no", [230, 286], 13, font),
      ],
      captions: [
        "A flow chart with boxes and arrows.",
        `A diagram of a process from "${steps[0]}" to "${steps[3]}".`,
        `A flow diagram with boxes labeled ${steps.slice(0, 3).join(", ")} and ${steps[3]}, joined by arrows.`,
      ],
    };
  const centre: Point = [210, 180];
  return {
    size: [420, 360],
    body: steps.map(
      (word, i) =>
        box(word, polar(centre, 140, i / 4)) +
        arrow(polar(centre, 135, i / 4 + 0.075), polar(centre, 130, i / 4 + 0.195), "#456", 3),
    ),
    captions: [
      "A diagram of a four-step cycle.",
      "A diagram of four labeled boxes linked in a loop by arrows.",
      `A cycle diagram with arrows leading from ${steps[0]} to ${steps[1]}, ${steps[2]} and ${steps[3]}.`,
    ],
  };
};

const tree: Design = (random, turn) => {
  const [hue, colour] = colours(random)[0];
  const named = turn % 2 === 0;
  const branch = (x: number, depth: number): string => {
    const y = 35 + 75 * depth;
    const children =
      depth < (named ? 2 : 3) && (depth < 2 || random.chance(0.7))
        ? [-1, 1].map((side) => x + (side * 110) / 2 ** depth)
        : [];
    const edges = children.map(
      (to) =>
        line(
          named
            ? [
                [x, y],
                [x, y + 38],
                [to, y + 38],
                [to, y + 75],
              ]
            : [
                [x, y],
                [to, y + 75],
              ],
        ) + branch(to, depth + 1),
    );
    return (
      edges.join("") +
      (named
        ? rect(x - 45, y - 16, 90, 32, colour) + text(inventedName(random), [x, y], 14, SANS[0], "#fff")
        : circle([x, y], 17, "#fff", colour, 2.5) + text(`${random.integer(1, 99)}`, [x, y], 15, SERIF[0]))
    );
  };
  const nodes = named ? `${hue} boxes with names` : "numbered circles";
  return {
    size: [460, named ? 225 : 300],
    body: [branch(230, 0)],
    captions: [
      "A {simple|branching} tree diagram.",
      `A tree diagram of ${nodes} joined by lines.`,
      `A diagram of a hierarchy in which ${nodes} branch downward from a single one at the top.`,
    ],
  };
};

const geometry: Design = (random, turn) => {
  const sides = 3 + (turn % 3);
  const figure = ["triangle", "quadrilateral", "pentagon"][sides - 3];
  const centre: Point = [180, 180];
  const turns = times(sides, (i) => (i + random.next() * 0.45) / sides);
  const corners = turns.map((at) => polar(centre, 140, at));
  return {
    size: [360, 360],
    aged: turn % 4 === 3,
    body: [
      path(`M${corners.join("L")}Z`, random.pick([...PASTELS, "#fff"]), "#111", 2),
      circle(centre, 140, "none", colours(random)[0][1], 2),
      ...corners.map(
        (corner, i) =>
          line([centre, corner], "#444", 1, 'stroke-dasharray="5 4"') +
          circle(corner, 3.5, "#111") +
          text("ABCDE"[i], polar(centre, 160, turns[i]), 22, SERIF[0], "#111", 'font-style="italic"'),
      ),
    ],
    captions: [
      `A geometric diagram of a ${figure}.`,
      `A diagram of a ${figure} {drawn|inscribed} inside a circle.`,
      `A geometry diagram of a ${figure} in a circle, with lettered corners and dashed lines to the center.`,
    ],
  };
};

const circuit: Design = (random, turn) => {
  const rungs = random.integer(2, 4);
  const gap = 350 / rungs;
  const resistor = "l8,3l-16,7l16,7l-16,7l16,7l-16,6l8,3";
  const parts = times(rungs, (i) => {
    const x = 50 + gap * (i + 1);
    return (
      path(`M${x},40v65${i % 2 ? "v15m-15,0h30m-30,9h30m-15,0v16" : resistor}V210`, "none", "#111", 2) +
      circle([x, 40], 3, "#111") +
      circle([x, 210], 3, "#111") +
      text(`${i % 2 ? "C" : "R"}${i + 1}`, [x + 32, 125], 17, SERIF[0])
    );
  });
  return {
    size: [460, 260],
    aged: turn % 4 === 2,
    body: [
      path(
        "M400,40H125m0,0l-34,-16M88,40H50V118m-20,0h40m-30,12h20m-10,0V210H400M225,210v18m-15,0h30m-25,6h20m-14,6h8",
        "none",
        "#111",
        2,
      ),
      text(`${random.integer(3, 24)} V`, [24, 98], 15, SERIF[0]),
      ...parts,
    ],
    captions: [
      "A diagram of an {electrical|electronic} circuit.",
      "A circuit diagram with a battery, a switch and other components.",
      `A schematic diagram of a circuit in which a battery and a switch connect to ${NUMBERS[rungs]} parallel components.`,
    ],
  };
};

const molecule: Design = (random, turn) => {
  const rings = 1 + (turn % 3);
  const centres = times(rings, (i): Point => [150 + 72.7 * i, 135]);
  const groups = random.shuffled(["OH", "NH₂", "CH₃", "Cl", "Br", "NO₂"]);
  const last = centres[rings - 1];
  const bonds: [Point, number][] = [
    [centres[0], random.pick([4, 5]) / 6],
    [last, random.pick([0, 1]) / 6],
    [last, random.pick([2, 3]) / 6],
  ];
  const count = `${NUMBERS[rings]} hexagonal ring${rings > 1 ? "s" : ""}`;
  return {
    size: [300 + 73 * (rings - 1), 270],
    body: [
      ...centres.map(
        (at, k) =>
          line(
            times(7, (i) => polar(at, 42, i / 6)),
            "#111",
            2.2,
          ) +
          (k === 1 ? [] : [0, 2, 4])
            .map((i) => line([polar(at, 34, i / 6), polar(at, 34, (i + 1) / 6)], "#111", 2.2))
            .join(""),
      ),
      ...bonds.map(
        ([at, way], i) =>
          line([polar(at, 42, way), polar(at, 74, way)], "#111", 2.2) +
          text(groups[i], polar(at, 96, way), 21, SANS[0], turn % 2 ? colours(random)[0][1] : "#111"),
      ),
    ],
    captions: [
      "A diagram of a {chemical structure|molecule}.",
      `A chemical structure diagram of a molecule with ${count}.`,
      `A diagram of the skeletal formula of a chemical compound with ${count} and three side groups.`,
    ],
  };
};

const SECTIONS: [string, string[], boolean][] = [
  ["the Earth", ["Crust", "Mantle", "Outer core", "Inner core"], true],
  ["soil", ["Humus", "Topsoil", "Subsoil", "Bedrock"], false],
  ["a cable", ["Jacket", "Shield", "Insulator", "Conductor"], true],
  ["rock", ["Sandstone", "Shale", "Limestone", "Granite"], false],
  ["a tree trunk", ["Bark", "Sapwood", "Heartwood", "Pith"], true],
];

const section: Design = (random, turn) => {
  const [subject, layers, round] = SECTIONS[turn % SECTIONS.length];
  const font = random.pick([...SANS, ...SERIF]);
  const fills = ["#8a6a48", "#d98a48", "#e8bc66", "#efe3b8"];
  return {
    size: [450, 320],
    aged: turn % 5 === 3,
    body: [
      ...fills.map((fill, i) =>
        round
          ? circle([155, 160], [140, 124, 78, 36][i], fill, "#222")
          : path(`M20,${35 + 62 * i}q70,${random.integer(-30, 30)} 140,0t140,0V300H20Z`, fill, "#222"),
      ),
      ...layers.map(
        (layer, i) =>
          line(
            [round ? polar([155, 160], [132, 100, 56, 5][i], 0.13 + 0.06 * i) : [260, 70 + 62 * i], [322, 70 + 62 * i]],
            "#111",
            1,
          ) + text(layer, [328, 70 + 62 * i], 19, font, "#111", LEFT),
      ),
    ],
    captions: [
      `A diagram of the layers of ${subject}.`,
      `A cross-section diagram of ${subject} with four labeled layers.`,
      `A diagram of ${subject} in cross section, with layers labeled ${layers.slice(0, 3).join(", ")} and ${layers[3]}.`,
    ],
  };
};

const floorPlan: Design = (random, turn) => {
  const names = random.shuffled(["Kitchen", "Bedroom", "Hall", "Bath", "Study", "Dining", "Lounge", "Store"]);
  const room = (x: number, y: number, w: number, h: number, splits: number): string => {
    const share = 0.38 + 0.24 * random.next();
    if (splits)
      return w > h
        ? room(x, y, w * share, h, splits - 1) + room(x + w * share, y, w - w * share, h, splits - 1)
        : room(x, y, w, h * share, splits - 1) + room(x, y + h * share, w, h - h * share, splits - 1);
    return (
      rect(x, y, w, h, turn % 2 ? random.pick(PASTELS) : "#fff", "#222", 5) +
      rect(x + 12, y - 3, 22, 6, "#fff") +
      path(`M${x + 12},${y}v22a22,22 0 0 0 22,-22`, "none", "#222") +
      text(names.pop() as string, [x + w / 2, y + h / 2 + 6], 13, SANS[0])
    );
  };
  return {
    size: [440, 340],
    aged: turn % 3 === 2,
    body: [room(25, 25, 390, 290, 3)],
    captions: [
      "A floor plan of a {house|building}.",
      "A diagram of a floor plan with labeled rooms.",
      "A floor plan diagram of a rectangular house, showing its walls, its doors and the name of each room.",
    ],
  };
};

const gears: Design = (random, turn) => {
  const wheels: [Point, number][] = [
    [[130, 170], 100],
    [[272, 130], 54],
    [[338, 212], 58],
  ];
  return {
    size: [430, 340],
    aged: turn % 2 === 0,
    body: [
      ...wheels.map(
        ([at, radius], i) =>
          star(at, radius, "#333", Math.round(radius / 4), 0.84) +
          circle(at, radius * 0.8, random.pick(PASTELS), "#111") +
          circle(at, 9, "#fff", "#111", 2) +
          line(
            times(2, (k) => polar(at, radius, k / 2)),
            "#111",
            0.7,
            'stroke-dasharray="9 3 2 3"',
          ) +
          arrow([at[0] + 28, 38], polar(at, radius * 0.5, 0.08), "#111", 0.8) +
          text("ABC"[i], [at[0] + 28, 24], 20, SERIF[0]),
      ),
      headline(`Fig. ${random.integer(2, 40)}`, [215, 312], 100, SERIF[0], "#111", 20),
    ],
    captions: [
      "A diagram of three gears.",
      "A technical diagram of three gears labeled with letters.",
      "A mechanical diagram of one large gear meshing with two smaller ones, marked A, B and C.",
    ],
  };
};

export const DIAGRAMS: [Design, number][] = [
  [flow, 6],
  [tree, 4],
  [geometry, 4],
  [circuit, 4],
  [molecule, 6],
  [section, 5],
  [floorPlan, 4],
  [gears, 2],
];
