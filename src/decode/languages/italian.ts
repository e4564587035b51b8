import { ENGLISH } from "../english.js";
import type { Language } from "./language.js";

export const ITALIAN: Language = { ...ENGLISH, stop: "." };
