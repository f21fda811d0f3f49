// What drafts and comments on passages share, since both save themselves as they are typed.

export const PAUSE = 1000;
export const LONGEST_PAUSE = 8000;
export const RETRY = 5000;
const TIMEOUT = 15000;

// What tabs have left in this browser without the server's word that it is safe.
export function leftovers(prefix) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    return keys.map((key) => [key, JSON.parse(localStorage.getItem(key))]);
  } catch {
    return [];
  }
}

export async function post(address, fields) {
  // Signing in again, in any tab, changes the token.
  const tokens = [...document.getElementsByName("csrfmiddlewaretoken")];
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? tokens[0].value;
  for (const field of tokens) field.value = token;
  try {
    const response = await fetch(address, {
      method: "POST",
      body: new URLSearchParams({ ...fields, csrfmiddlewaretoken: token }),
      headers: { Accept: "application/json, text/plain" },
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT),
    });
    const [{ status }, type] = [response, response.headers.get("Content-Type")];
    if (response.type === "opaqueredirect") return { status: 403 };
    if (type === "application/json") return { status, ...(await response.json()) };
    if (status === 507) return { status, fullDisk: await response.text() };
    const isRefusal = [400, 409].includes(status) && type.startsWith("text/plain");
    return isRefusal ? { error: await response.text() } : { status };
  } catch {
    return {};
  }
}

// Replaces only what differs, so that the caret stays with the words that it was at.
export function replaceText(area, text) {
  const old = area.value;
  let [head, tail] = [0, 0];
  while (head < old.length && old[head] === text[head]) head++;
  while (tail < Math.min(old.length, text.length) - head && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  area.setRangeText(text.slice(head, text.length - tail), head, old.length - tail, "preserve");
  area.dispatchEvent(new Event("change"));
}
