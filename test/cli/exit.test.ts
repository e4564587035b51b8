import { constants } from "node:os";
import { expect, test } from "vitest";
import { exitCodeOf } from "../../src/cli/exit.js";
import { fileError } from "../../src/core/errors.js";

test.each([
  [{ code: "ENOSPC" }, "the disk is full", 1],
  [{ code: "EDQUOT" }, "the disk quota is used up", 1],
  [{ code: "UNKNOWN", errno: -constants.errno.EDQUOT }, "the disk quota is used up", 1],
  [{ code: "EFBIG" }, "the file is larger than this disk or system allows", 1],
  [{ code: "EACCES" }, "permission denied", 2],
])("a write that fails with %j says that %s, and exits with %i", (fields, cause, code) => {
  const error = fileError("write", "a.md", Object.assign(new Error("raw"), fields));
  expect([error.message, exitCodeOf(error)]).toEqual([`Cannot write a.md: ${cause}`, code]);
});
