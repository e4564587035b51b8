import { fileError, systemCode } from "../core/errors.js";

/** Writes a line and waits for it. False means that the reader has gone, as `head` does when it has enough. */
export function printLine(line: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    process.stdout.write(`${line}\n`, (error) => {
      if (error && systemCode(error) !== "EPIPE") reject(fileError("write", "stdout", error));
      else resolve(!error);
    });
  });
}
