// cutline's side of caption.ts, on the built package and in a process of its own, so that its memory can be read.
import { createInterface } from "node:readline";

const built = new URL("../dist/index.js", import.meta.url).href;
const { Captioner }: typeof import("../src/index.js") = await import(built);
const captioner = await Captioner.load(process.argv[2]);
const startSeconds = process.uptime();

for await (const line of createInterface({ input: process.stdin })) {
  const { file, controls } = JSON.parse(line);
  const { text } = await captioner.caption(file, controls);
  console.log(JSON.stringify({ text, startSeconds, peakKilobytes: process.resourceUsage().maxRSS }));
}
