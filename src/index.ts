export { CutlineError, type ErrorCode } from "./core/errors.js";
export type { Controls } from "./decode/controls.js";
export type { ImageSource } from "./images/source.js";
export { type Alternative, type Caption, Captioner, type CaptionOptions } from "./models/captioner.js";
export type { DownloadProgress } from "./models/hub/files.js";
export type { LoadOptions } from "./models/load-options.js";
