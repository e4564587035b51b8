import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { ExifTool, ExifToolTask } from "exiftool-vendored";
import { CutlineError } from "../core/errors.js";

/** The library's own tasks read `&amp;` in a value as `&`, and pass over the errors that lose metadata. */
class Command extends ExifToolTask<string> {
  constructor(args: string[]) {
    super(["-charset", "filename=utf8", ...args], { ignoreMinorErrors: false });
  }

  protected override parse(output: string, error?: Error): string {
    if (error) throw error;
    return output;
  }
}

export interface Tool {
  /** Runs ExifTool with these arguments, none of which may hold a line break, and gives its output. */
  run(args: string[]): Promise<string>;
  close(): Promise<void>;
}

/** Starts ExifTool once, since loading it takes far longer than editing a photo. */
export async function startExifTool(): Promise<Tool> {
  // On Windows, ExifTool brings its own Perl.
  if (process.platform !== "win32") {
    await promisify(execFile)("perl", ["-e", "1"]).catch((cause) => {
      const message = "Cannot write alt text: ExifTool needs Perl, and there is no perl on the PATH. Install Perl";
      throw new CutlineError("invalid_argument", message, { cause });
    });
  }
  // On a line of its own, so that these words in an image's text do not end the answer.
  const ready = /^\{ready\}\r?\n/m;
  const tool = new ExifTool({
    exiftoolEnv: { PATH: process.env.PATH },
    pass: ready,
    fail: ready,
    taskTimeoutMillis: 300_000,
  });
  return { run: (args) => tool.enqueueTask(() => new Command(args), false), close: () => tool.end() };
}
