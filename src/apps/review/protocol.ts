// What the review page and its server say to each other.
import type { Controls } from "../../controls/table.js";

/** About a third of the default model's captions are less confident than this, and they are more often false. */
export const REVIEW_BELOW = 0.5;

/** How many changes one request may hold. */
export const MOST_CHANGES = 500;

/** What is known of a caption besides its text. */
export interface Marks {
  readonly accepted?: boolean;
  /** Changed by hand, or by find and replace. */
  readonly edited?: boolean;
  /** Marked for review, by the model's low confidence or by hand. */
  readonly review?: boolean;
  readonly confidence?: number;
}

export interface MarkedText extends Marks {
  /** Empty where there is no caption. */
  readonly text: string;
}

/** One picture and its caption. */
export interface Item extends MarkedText {
  /** It lasts over a restart, and means nothing to a review of other files. */
  readonly id: string;
  readonly name: string;
  /** Something to show beside the caption, such as the pages that use the picture. */
  readonly note?: string;
  /** Why the caption cannot be read or changed. */
  readonly problem?: string;
  /** Whether it can be accepted with no text. */
  readonly decorative?: boolean;
  /** What its place in a page asks of a new caption. */
  readonly controls?: Pick<Controls, "lang" | "style" | "context">;
  /** CLIP's tokens in the longest of `captionsIn(text)`. */
  readonly tokens: number;
}

export interface Session {
  /** Where the captions are: beside the images, in an `--out` file, or proposed for a site's pages. */
  readonly kind: "sidecars" | "results" | "pages";
  /** The path that was opened. */
  readonly name: string;
  /** Those from the command line, which the page starts with. */
  readonly controls: Controls;
  readonly items: readonly Item[];
}

export interface Change extends MarkedText {
  readonly id: string;
  /** The text that the page believes is on disk. If another is there, nothing is written. */
  readonly base: string;
}

/** What came of a change: it was saved, or the disk has another text, or it cannot be saved. */
export type Answer = { saved: Item } | { found: Item } | { error: string };

export function markedText({ text, accepted, edited, review, confidence }: MarkedText): MarkedText {
  return { text, accepted, edited, review, confidence };
}

/** A trainer reads one line of a sidecar at a time, so each line is counted and held to a limit by itself. */
export function captionsIn(text: string, kind: Session["kind"]): string[] {
  return kind === "sidecars" ? text.trim().split(/\n+/) : [text];
}
