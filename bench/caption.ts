// Seconds a photo, in turns with Python transformers on the same backbone.
// Usage: tsx bench/caption.ts [--model NAME] [PHOTO...]
import { readdirSync } from "node:fs";
import { parseArgs } from "node:util";
import { countWords } from "../src/text/words.js";
import { median, startCaptionPeer, startWarm, timed } from "./peer.js";

interface Answer {
  text: string;
  peakKilobytes: number;
  startSeconds: number;
}

const samples = readdirSync("samples").flatMap((name) => (name.endsWith(".jpg") ? [`samples/${name}`] : []));
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { model: { type: "string", default: "default" } },
});
const photos = positionals.length > 0 ? positionals : [...samples, ...samples, ...samples];

// Each starts alone, and warms up on a photo that does not come next.
const warmUp = { file: photos.at(-1) };
const ours = startWarm(process.execPath, "--import", "tsx", "bench/caption-self.ts", values.model);
const { startSeconds } = await ours.ask<Answer>(warmUp);
const peer = await startCaptionPeer(values.model);
await peer.ask({ files: [warmUp.file] });

const rounds = [];
for (const file of photos) {
  rounds.push({
    transformers: await timed(() => peer.ask<Answer>({ files: [file] })),
    cutline: await timed(() => ours.ask<Answer>({ file })),
    "cutline, same photo again": await timed(() => ours.ask<Answer>({ file, controls: { words: 12 } })),
  });
}
ours.close();
peer.close();

const table: Record<string, object> = {};
for (const name of Object.keys(rounds[0]) as (keyof (typeof rounds)[0])[]) {
  const runs = rounds.map((round) => round[name]);
  table[name] = {
    seconds: Number(median(runs.map((run) => run.seconds)).toFixed(2)),
    "times as fast": Number(median(rounds.map((round) => round.transformers.seconds / round[name].seconds)).toFixed(2)),
    words: median(runs.map((run) => countWords(run.result.text))),
    "peak MB": Math.round(Math.max(...runs.map((run) => run.result.peakKilobytes)) / 1000),
  };
}
console.table(table);
console.log(
  `Medians over ${photos.length} photos. cutline was ready ${startSeconds.toFixed(2)} s after it was started.`,
);
