const TOKEN_KEY = "cutline-token";

/** A refusal in the server's own words. `code` is "unauthorized" at a 401, and "unreachable" if nothing answered. */
export class RequestError extends Error {
  readonly code: string;
  /** Seconds, where the server says that the same request may work later. */
  readonly retryAfter?: number;

  constructor(code: string, message: string, retryAfter?: number) {
    super(message);
    this.code = code;
    this.retryAfter = retryAfter;
  }
}

export function unreachable(): RequestError {
  return new RequestError("unreachable", "The server does not answer. Check that it is still running.");
}

function storedToken(): string | null {
  try {
    return sessionStorage.getItem(TOKEN_KEY);
  } catch {
    return null;
  }
}

let token = storedToken();

export function hasToken(): boolean {
  return token !== null;
}

/** Keeps the token until the tab is closed. */
export function setToken(value: string): void {
  token = value;
  try {
    sessionStorage.setItem(TOKEN_KEY, value);
  } catch {
    // With storage blocked, it is asked for again after a reload.
  }
}

async function refusalOf(response: Response): Promise<RequestError> {
  const { error } = (await response.json().catch(() => null)) ?? {};
  const wait = response.headers.get("Retry-After");
  return new RequestError(
    error?.code ?? "server_error",
    error?.message ?? `The server answered with status ${response.status}.`,
    wait === null ? undefined : Number(wait) || 1,
  );
}

/** `fetch` with the token. Anything but a 2xx throws a RequestError, and an abort throws the signal's reason. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  if (token !== null) headers.set("Authorization", `Bearer ${token}`);
  const response = await fetch(path, { ...init, headers }).catch(() => {
    init.signal?.throwIfAborted();
    throw unreachable();
  });
  if (!response.ok) throw await refusalOf(response);
  return response;
}
