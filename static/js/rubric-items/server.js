// Asking the server about items without leaving the answer.

import { announce } from "../app.js";
import { boxes, list, panel, showScore, textOf } from "./score.js";

// Undefined if it did not go through, which the reader is told unless they did not ask.
export async function ask(address, body, { quietly = false } = {}) {
  const token = panel().closest("form").elements.csrfmiddlewaretoken.value;
  const headers = { "HX-Request": "true", "X-CSRFToken": token };
  const response = await fetch(address, { method: body ? "POST" : "GET", body, headers }).catch(() => undefined);
  if (response?.ok && !response.redirected) return response;
  const isRefusal = response?.headers.get("Content-Type")?.startsWith("text/plain");
  if (!quietly) announce(isRefusal ? await response.text() : document.getElementById("toast").dataset.failed);
}

// Ticks and the focus stay with their items.
function replaceList(html) {
  const [before, focused] = [boxes(), document.activeElement];
  list().outerHTML = html;
  const after = new Map(boxes().map((box) => [box.value, box]));
  for (const old of before) {
    const box = after.get(old.value);
    if (box) Object.assign(box, { defaultChecked: old.defaultChecked, checked: old.checked });
    else if (old.checked) announce(`${panel().dataset.gone} ${textOf(old)}`);
  }
  if (!focused.isConnected) {
    const value = focused.closest("[data-item]")?.querySelector("input").value;
    (after.get(value) ?? boxes()[0] ?? panel().querySelector("[data-item-line]")).focus({ preventScroll: true });
  }
  showScore();
}

// A reply is dropped if the list was replaced meanwhile, since it may be older than what is shown.
export async function refreshList() {
  const shown = list();
  const response = await ask(`${panel().dataset.address}?shown=${shown.dataset.shown}`, undefined, { quietly: true });
  const html = await response?.text();
  if (html && shown.isConnected) replaceList(html);
}

// Returns the new item's box, unless the marker has gone on to another answer.
export async function addItem(line) {
  const asker = panel();
  const html = await (await ask(asker.dataset.address, new URLSearchParams({ line })))?.text();
  if (!html || !asker.isConnected) return undefined;
  replaceList(html);
  return boxes().find((box) => box.value === list().dataset.added);
}
