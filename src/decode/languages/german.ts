import { ENGLISH } from "../english.js";
import type { Language } from "./language.js";

export const GERMAN: Language = { ...ENGLISH, stop: "." };
