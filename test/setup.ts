import { execSync } from "node:child_process";

/** Tests of the command and of the package run the built files, as users do. */
export default function setup(): void {
  execSync("npm run --silent build", { stdio: "inherit" });
}
