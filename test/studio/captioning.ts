import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import {
  addPhrase,
  answer,
  button,
  CAPTIONS,
  captionField,
  eventually,
  expectAccessible,
  focused,
  hold,
  type Open,
  pick,
  sent,
  written,
} from "./studio-page.js";

const COFFEE = "samples/coffee.jpg";
const wordsIn = (text: string) => text.split(" ").length;
const chips = (page: Page) => page.locator(".skeleton .word").allTextContents();

export function captioningTests(open: Open) {
  test("a caption streams in beside the controls, and a screen reader hears only the finished one", async () => {
    const page = await open();
    await button(page, "Choose images").waitFor();
    await expectAccessible(page);
    await page.evaluate(`{
      // On a slow machine the server's events could all arrive at once, so they are handed over one by one.
      const real = fetch;
      window.fetch = async (...call) => {
        const events = (await (await real(...call)).text()).split(/(?<=\\n\\n)/);
        return new Response(new ReadableStream({ async pull(stream) {
          await new Promise((next) => setTimeout(next));
          events.length > 0 ? stream.enqueue(new TextEncoder().encode(events.shift())) : stream.close();
        } }));
      };
      window.seen = { shown: new Set(), heard: new Set() };
      new MutationObserver(() => {
        seen.shown.add(document.querySelector("#caption")?.value ?? "");
        seen.heard.add(document.querySelector("[role=status]").textContent);
      }).observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
    }`);
    await pick(page, COFFEE);
    const text = await written(page);
    expect(text).toMatch(/coffee|cup/);
    expect(await page.evaluate<number>("seen.shown.size")).toBeGreaterThan(2);
    expect(await page.evaluate("[...seen.heard].filter(Boolean)")).toEqual([
      "Added 1 image.",
      `The model wrote: ${text}`,
    ]);
    for (const part of [".preview img", "#caption", ".skeleton", "#words", "#model"]) {
      const box = await page.locator(part).boundingBox();
      expect(box && box.y + box.height, part).toBeLessThan(800);
    }
  });

  test("chips are moved by key, button and drag, removed and added, and the caption follows", async () => {
    const page = await open();
    await pick(page, COFFEE);
    const first = await written(page);
    const predicted = await chips(page);
    const [a, b, ...rest] = predicted;
    await button(page, a).press("ArrowRight");
    expect(await chips(page)).toEqual([b, a, ...rest]);
    expect(await focused(page)).toBe(a);
    await page.keyboard.press("Enter");
    await button(page, "Move earlier").click();
    expect(await chips(page)).toEqual(predicted);
    await page.locator(".chip").first().dragTo(page.locator(".chip").last());
    expect(await chips(page)).toEqual([b, ...rest, a]);
    await button(page, b).press("Delete");
    expect(await focused(page)).toBe(rest[0]);
    for (const word of [...rest, a]) await button(page, `Remove ${word}`).click();
    expect(await focused(page)).toBe("Add a word to the skeleton");
    for (const word of ["spoon", "table", "Spoon"]) await addPhrase(page, "Add a word to the skeleton", word);
    await page.getByText("That is already in the list.").waitFor();
    expect(await chips(page)).toEqual(["spoon", "table"]);
    expect(await written(page)).toMatch(/spoon/);
    await button(page, "Back to the prediction").click();
    expect(await written(page)).toBe(first);
    expect(await chips(page)).toEqual(predicted);
  });

  test("a word that is removed from the skeleton leaves the caption, until it is put back", async () => {
    const page = await open();
    await pick(page, COFFEE);
    const first = await written(page);
    const word = (await chips(page)).find((each) => first.includes(` ${each}`)) as string;
    await button(page, `Remove ${word}`).click();
    expect(await written(page)).not.toMatch(new RegExp(`\\b${word}s?\\b`));
    expect((await sent(page)).at(-1)?.fields).toContain(`avoid=${word}`);
    await button(page, `Put ${word} back`).click();
    await written(page);
    expect((await sent(page)).at(-1)?.fields).not.toContain(`avoid=${word}`);
  });

  test("subject, prefix and the token limit wait under More controls, with only the model's styles", async () => {
    const page = await open();
    await pick(page, COFFEE);
    expect(await page.getByLabel("Subject").isVisible()).toBe(false);
    await page.getByText("More controls").click();
    expect(await page.getByLabel("Style").locator("option").allTextContents()).toEqual(["The model's own", "Brief"]);
    await page.getByLabel("Subject").fill("Lavazza");
    await page.getByLabel("Prefix").fill("Today:");
    await page.getByLabel("Context").fill("A menu.");
    await page.getByLabel("Token limit").fill("12");
    expect(await written(page)).toMatch(/^Today:.*Lavazza/);
    expect((await sent(page)).at(-1)?.fields).toContain("context=A menu.");
    await page.getByText(/^\d+ of 12 CLIP tokens\s*$/).waitFor();
    await expectAccessible(page);
  });

  test("length, limit, mention, avoid and paragraph hold, and a conflict is told in the library's words", async () => {
    const page = await open();
    await pick(page, COFFEE);
    const length = page.getByRole("slider", { name: "Length" });
    await length.fill("7");
    await addPhrase(page, "Add a phrase to mention", "𝒜cme");
    await addPhrase(page, "Add a phrase to avoid", "cup");
    await page.getByLabel("Character limit").fill("45");
    const text = await written(page);
    expect([wordsIn(text), text.includes("𝒜cme"), /\bcups?\b/.test(text)]).toEqual([7, true, false]);
    expect(text.length - 1).toBeLessThanOrEqual(45);
    await page.getByText(`${text.length - 1} of 45 characters`).waitFor();

    await addPhrase(page, "Add a phrase to mention", "cups");
    await page.getByLabel("Character limit").fill("-3");
    await page.getByText("Enter a whole number from 1 to 10000").waitFor();
    await page.getByText('Mention and Avoid cannot both hold: avoiding "cup" rules out "cups"').waitFor();
    await expectAccessible(page);
    await button(page, "Remove cups").click();
    expect(await focused(page)).toBe("Remove 𝒜cme");
    expect(await written(page)).toBe(text);

    await page.getByLabel("Character limit").fill("");
    await page.getByLabel("Paragraph").check();
    await length.fill("20");
    expect(await written(page)).toMatch(/\. .+\./);
    await page.getByText("This image at each of 13 lengths.").waitFor();
    await length.press("End");
    await page.getByLabel("Paragraph").uncheck();
    expect([await length.getAttribute("aria-valuetext"), await length.getAttribute("max")]).toEqual(["69 words", "69"]);
    await length.press("Home");
    expect(await length.getAttribute("aria-valuetext")).toBe("Any length");
  });

  test("neutral drops gendered words, and another language brings its model and that model's notice", async () => {
    const page = await open();
    await pick(page, "samples/astronaut.jpg");
    expect(await written(page)).toMatch(/\b(wo)?man\b/);
    await page.getByLabel("Neutral").check();
    expect(await written(page)).not.toMatch(/\b(wo)?man\b/);
    await page.route(CAPTIONS, (route) => answer(route, "Eine Person.", { lang: "de" }));
    await page.getByLabel("Language").selectOption("German");
    expect(await written(page)).toBe("Eine Person.");
    expect(await captionField(page).getAttribute("lang")).toBe("de");
    expect(await page.getByLabel("Model").inputValue()).toBe("translator");
    await page.getByText("translated from English").waitFor();
    await button(page, "Export all").click();
    await page
      .locator(".toast")
      .getByText(/Unzip cutline-captions.zip .* --from multilingual --languages de/)
      .waitFor();
    expect(await page.evaluate("getComputedStyle(document.querySelector('.toast span')).whiteSpace")).toBe("nowrap");
    await page.getByLabel("Language").selectOption("English");
    expect(await page.getByLabel("Model").inputValue()).toBe("compact");
    expect(await page.getByText("translated from English").count()).toBe(0);
  });

  test("controls that a model refuses are disabled with the reason, and are not sent", async () => {
    const refuses = ["skeleton", "predictSkeleton", "mention", "maxChars"];
    const page = await open({
      prepare: (fresh) =>
        fresh.route("**/v1/models", async (route) => {
          const json = await (await route.fetch()).json();
          json.models.push({
            name: "limited",
            languages: ["en"],
            styles: ["brief"],
            reads: [],
            refuses,
            mostWords: 25,
          });
          await route.fulfill({ json });
        }),
    });
    await hold(page);
    await pick(page, COFFEE);
    await addPhrase(page, "Add a phrase to mention", "cup");
    await button(page, "125 for alt text").click();
    await page.getByRole("slider").fill("40");
    await page.getByLabel("Model").selectOption("limited");
    await eventually(async () => (await sent(page)).at(-1)?.fields).toEqual([
      "model=limited",
      "words=25",
      "lang=en",
      "image=coffee.jpg",
    ]);
    expect(await page.getByText("The model limited does not support this.").count()).toBe(3);
    expect(await page.getByLabel("Character limit").isDisabled()).toBe(true);
    expect(await page.getByRole("textbox", { name: "mention" }).isDisabled()).toBe(true);
    expect(await page.getByRole("slider").getAttribute("max")).toBe("25");
    await expectAccessible(page);
  });

  test("the ladder fills one level at a time, stops and goes on, and a rung or an alternative can be taken", async () => {
    const page = await open();
    await pick(page, COFFEE);
    await written(page);
    await button(page, "Suggest some").click();
    const other = page.locator(".alternatives .prose").nth(1);
    await other.click();
    expect(await written(page)).toBe(await other.textContent());

    const held = await hold(page);
    await button(page, "Write the ladder").click();
    await eventually(() => held.length).toBe(1);
    await held[0].continue();
    await eventually(() => held.length).toBe(2);
    await button(page, "Stop").click();
    expect((await sent(page)).at(-1)).toMatchObject({ aborted: true, fields: expect.arrayContaining(["words=10-19"]) });
    const rungs = page.locator(".ladder .prose");
    expect(await rungs.count()).toBe(1);
    await page.unrouteAll();
    await button(page, "Continue").click();
    await button(page, "Clear").waitFor();
    const texts = await rungs.allTextContents();
    expect(texts.map((text) => Math.floor(wordsIn(text) / 10) + 1)).toEqual([1, 2, 3, 4, 5, 6, 7]);
    await expectAccessible(page);

    await page.setViewportSize({ width: 360, height: 700 });
    await rungs.nth(2).click();
    expect(await written(page)).toBe(texts[2]);
    expect(await page.getByRole("slider").getAttribute("aria-valuetext")).toBe("20–29 words");
    await rungs.last().click();
    expect((await page.locator(".caption").boundingBox())?.y).toBe(0);
    await page.getByLabel("Character limit").fill("5");
    await page.getByText("Length and Character limit cannot both hold").waitFor();
    await page.getByLabel("Character limit").fill("125");
    await page.getByText("The limit leaves room for 3 of 7 lengths.").waitFor();
    // The page scrolls a focused control to 35% of its height, and what stays at the top must not reach that.
    expect((await page.locator(".caption").boundingBox())?.height).toBeLessThan(0.35 * 700);
  });
}
