// Calls to the service, and the key that they carry.

const STORAGE_NAME = "tagloom-key";
const PATIENCE_SECONDS = 20;
const WRONG_KEY = "That key is not valid.";
const WITHDRAWN_KEY = "Tagloom no longer accepts your key, which may have been changed. Enter the current one.";

/** `role` is "admin", "api", or null while signed out, when `complaint` may say why. Fires "change". */
export const account = Object.assign(new EventTarget(), { role: null, complaint: "" });

export const isAdmin = () => account.role === "admin";
export const storedKey = () => sessionStorage.getItem(STORAGE_NAME);

export async function signIn(key) {
  if (!/^[!-~]+$/.test(key)) throw new Error(WRONG_KEY);
  // Only the API key gets a 403 from an admin route.
  const role = await send("GET", "/v1/admin/jobs?n=1", undefined, key).then(
    () => "admin",
    (error) => (error.status === 403 ? "api" : Promise.reject(error)),
  );
  become(role, key);
}

export const signOut = () => become(null);

function become(role, key, complaint = "") {
  if (role) sessionStorage.setItem(STORAGE_NAME, key);
  else sessionStorage.removeItem(STORAGE_NAME);
  Object.assign(account, { role, complaint }).dispatchEvent(new Event("change"));
}

/** A template tag that percent-encodes its values: path`/v1/users/${id}`. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export const get = (route, query = {}) => send("GET", `${route}?${new URLSearchParams(query)}`);
export const post = (route, body = {}) => send("POST", route, body);
export const patch = (route, body) => send("PATCH", route, body);
export const remove = (route) => send("DELETE", route);

/** Turns a 404 into null: `get(...).catch(ifUnknown)`. */
export const ifUnknown = (error) => (error.status === 404 ? null : Promise.reject(error));

async function send(method, route, body, key = storedKey()) {
  const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
  const url = `.${route}`; // relative, since a proxy may serve Tagloom under a path prefix
  const { ok, status, json } = await exchange(url, { method, headers, body: JSON.stringify(body) });
  if (ok) return json;
  if (status === 401 && key === storedKey()) become(null, null, WITHDRAWN_KEY);
  const message = status === 401 ? WRONG_KEY : json?.detail;
  throw Object.assign(new Error(message ?? `The server answered with status ${status}. Try again shortly.`), {
    status,
  });
}

async function exchange(url, request) {
  const signal = AbortSignal.timeout(PATIENCE_SECONDS * 1000);
  try {
    const reply = await fetch(url, { ...request, signal, cache: "no-store" });
    const { ok, status } = reply;
    if (status === 204) return { ok };
    return { ok, status, json: await (ok ? reply.json() : reply.json().catch(() => null)) }; // a proxy's error is HTML
  } catch {
    const wait = signal.aborted ? ` within ${PATIENCE_SECONDS} seconds` : "";
    throw new Error(`Tagloom did not answer${wait}. Check that it is running, and try again.`);
  }
}
