import { describe } from "vitest";
import { describeInBrowser } from "./browser.js";
import { keeping } from "./keeping.js";
import { steering } from "./steering.js";
import { useStudio } from "./studio-page.js";

// In one file, so that they share a server and a browser.
describeInBrowser("the studio", () => {
  const { open } = useStudio();
  describe("steering a caption", () => steering(open));
  describe("keeping work", () => keeping(open));
});
