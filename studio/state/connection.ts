import { RequestError } from "../request.js";
import { fetchCatalog } from "./api.js";
import { getState, setState } from "./store.js";

const RETRY_MS = 2000;

let retry: ReturnType<typeof setTimeout> | undefined;

/** Asks what the server offers, and keeps asking for as long as it is gone. Gives whether it answered. */
export async function connect(): Promise<boolean> {
  try {
    setState({ catalog: await fetchCatalog(), connection: "open" });
    return true;
  } catch (error) {
    const locked = error instanceof RequestError && error.code === "unauthorized";
    const photos = getState().photos.map((photo) => ({ ...photo, draft: undefined }));
    setState({ connection: locked ? "locked" : "lost", photos });
    clearTimeout(retry);
    if (!locked) retry = setTimeout(connect, RETRY_MS);
    return false;
  }
}

export function unlock(): Promise<boolean> {
  setState({ connection: "connecting" });
  return connect();
}
