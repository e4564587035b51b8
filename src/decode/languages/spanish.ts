import { ENGLISH } from "../english.js";
import type { Language } from "./language.js";

export const SPANISH: Language = { ...ENGLISH, stop: "." };
