import sharp from "sharp";
import { expect, test } from "vitest";
import type { Captioner } from "../../src/index.js";
import { requestFor } from "../../src/models/abilities.js";
import { findModel } from "../../src/models/registry.js";
import { brokenGuarantees } from "../decode/oracle.js";

const COFFEE = "samples/coffee.jpg";
const DRINK = /coffee|espresso|cup|mug/i;

/** What holds for the default model alone. These share the contract's loaded model. */
export function defaultModelTests(loaded: () => Captioner) {
  test("under the name large it writes the same caption, and is not loaded a second time", async () => {
    const [model, controls] = [await findModel("large"), { words: 5 }];
    const caption = await loaded().caption(COFFEE, controls);
    const result = await loaded().submit({ model, image: COFFEE, controls, request: requestFor(model, controls) });
    expect(result).toEqual({ caption: { ...caption, model: "large" }, reused: true });
  });

  test("a subject is named once, even with nothing enforced", async () => {
    for (const enforce of [true, false]) {
      const { text } = await loaded().caption(COFFEE, { subject: "Pikolo Doppio", enforce });
      expect(text.split("Pikolo Doppio"), text).toHaveLength(2);
    }
  });

  test("a context about something else stays out of the caption", async () => {
    const { text } = await loaded().caption(COFFEE, { context: "Tractors for sale. We deliver ploughs to your farm." });
    expect(text).toMatch(DRINK);
    expect(text).not.toMatch(/tractor|plough|farm/i);
  });

  test("tags name what is shown, and obey the other controls", async () => {
    const controls = { style: "tags", avoid: ["spoon"], mention: ["breakfast"], maxChars: 50 };
    const { text } = await loaded().caption(COFFEE, controls);
    expect(text).toMatch(DRINK);
    expect(text.split(", ").length).toBeGreaterThan(2);
    expect(brokenGuarantees(text, controls), text).toEqual([]);
  });

  test("large text in a picture is quoted", async () => {
    const sign = `<svg xmlns="http://www.w3.org/2000/svg" width="512" height="256"><rect width="512" height="256" fill="white"/>
    <text x="256" y="160" font-size="100" font-family="sans-serif" text-anchor="middle" fill="green">Harbor</text></svg>`;
    const { text } = await loaded().caption(await sharp(Buffer.from(sign)).png().toBuffer());
    expect(text).toMatch(/"Harbor\b/i);
  });
}
