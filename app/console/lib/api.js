// Calls to the service, and the key that they carry.

const STORAGE_NAME = "tagloom-key";
const WRONG_KEY = "That key is not valid.";

/** `role` is "admin", "api", or null while signed out. Fires "change". */
export const account = Object.assign(new EventTarget(), { role: null });

export const storedKey = () => sessionStorage.getItem(STORAGE_NAME);

export async function signIn(key) {
  if (!/^[!-~]+$/.test(key)) throw new Error(WRONG_KEY);
  // Only the API key gets a 403 from an admin route.
  const role = await send(key, "GET", "/v1/admin/jobs?n=1").then(
    () => "admin",
    (error) => (error.status === 403 ? "api" : Promise.reject(error)),
  );
  become(role, key);
}

export const signOut = () => become(null);

function become(role, key) {
  if (role) sessionStorage.setItem(STORAGE_NAME, key);
  else sessionStorage.removeItem(STORAGE_NAME);
  account.role = role;
  account.dispatchEvent(new Event("change"));
}

/** A template tag that percent-encodes its values: path`/v1/users/${id}`. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export const get = (route, query = {}) => call("GET", `${route}?${new URLSearchParams(query)}`);
export const post = (route, body = {}) => call("POST", route, body);

/** Turns a 404 into null: `get(...).catch(ifUnknown)`. */
export const ifUnknown = (error) => (error.status === 404 ? null : Promise.reject(error));

async function call(method, route, body) {
  try {
    return await send(storedKey(), method, route, body);
  } catch (error) {
    if (error.status === 401 && account.role) signOut();
    throw error;
  }
}

async function send(key, method, route, body) {
  const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
  const url = `.${route}`; // relative, since a proxy may serve Tagloom under a path prefix
  const reply = await fetch(url, { method, headers, body: JSON.stringify(body), cache: "no-store" }).catch(() => {
    throw new Error("Tagloom did not answer. Check that it is running.");
  });
  if (reply.ok) return reply.json();
  const { status } = reply;
  const problem = await reply.json().catch(() => ({}));
  const message = status === 401 ? WRONG_KEY : (problem.detail ?? `The server answered with status ${status}.`);
  throw Object.assign(new Error(message), { status });
}
