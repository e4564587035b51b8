import { type ChildProcess, execFile, spawn } from "node:child_process";
import { promisify } from "node:util";
import { ExifTool, ExifToolTask, exiftoolPath } from "exiftool-vendored";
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
  // On a line of its own, so that these words in an image's text do not end the answer.
  const ready = /^\{ready\}\r?\n/m;
  // On Windows, ExifTool brings its own Perl, and a child ends with its parent.
  const launch = process.platform === "win32" ? {} : { processFactory: await launcher(), checkPerl: false };
  const tool = new ExifTool({ ...launch, pass: ready, fail: ready, taskTimeoutMillis: 300_000 });
  return { run: (args) => tool.enqueueTask(() => new Command(args), false), close: () => tool.end() };
}

async function launcher(): Promise<() => ChildProcess> {
  const env = { PATH: process.env.PATH, LANG: "C" };
  await promisify(execFile)("perl", ["-e", "1"], { env }).catch((cause) => {
    const message = "Cannot write alt text: ExifTool needs Perl, and there is no perl on the PATH. Install Perl";
    throw new CutlineError("invalid_argument", message, { cause });
  });
  const script = await exiftoolPath();
  // ExifTool waits for ever at the end of its input, so it would outlive a killed run unless it is then told to stop.
  const command = `{ cat; printf '\\n-stay_open\\nFalse\\n'; } | perl "$0" -stay_open True -@ -`;
  // Detached, so that Ctrl-C lets the edit under way finish.
  return () => spawn("/bin/sh", ["-c", command, script], { env, detached: true });
}
