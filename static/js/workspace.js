// The workspace's keys and focus. What a key does is in the page: it presses the element with that `data-key`.

import { pickLevel } from "./scoring-keys.js";
import { offerComments } from "./workspace/comments.js";
import "./workspace/map.js";
import { forgetTicks, restoreTicks } from "./workspace/ticks.js";

const KEYS_OFF = "workspace-keys-off";
const STEPS = { ArrowDown: 1, ArrowUp: -1, j: 1, k: -1 };
const workspace = document.getElementById("workspace");
const find = (selector) => workspace.querySelector(selector);
const cursors = () => [...workspace.querySelectorAll("[data-cursor]")];
let place = 0; // The line that last had the focus.

const isTyping = (element) => element.matches("textarea, select, input:not([type=checkbox], [type=radio])");

function goTo(index) {
  const all = cursors();
  const cursor = all[Math.max(0, Math.min(index, all.length - 1))];
  cursor?.focus({ preventScroll: true });
  cursor?.closest("[data-line]").scrollIntoView({ block: "nearest" });
  return cursor;
}

function beginScore(digit) {
  const criterion = find("#score .criterion");
  const value = find("#score input[type=number]");
  if (criterion) pickLevel(criterion, digit);
  else if (value) {
    value.focus();
    value.value = digit;
  }
}

// Returns whether the key meant something.
function actOnKey({ key, target, repeat }) {
  const line = target.closest("[data-line]");
  const options = target.closest(".options");
  if (key in STEPS && (options || line || key.length === 1)) {
    const all = options ? [...options.querySelectorAll("a, button:not([hidden])")] : [];
    if (options) all.at((all.indexOf(target) + STEPS[key]) % all.length).focus();
    else goTo(line ? place + STEPS[key] : place);
    return true;
  }
  if (repeat) return false;
  if (target.closest("dialog")) {
    const choice = options?.querySelector(`[data-sign="${CSS.escape(key)}"]`);
    choice?.focus();
    return Boolean(choice);
  }
  const onLine = line?.querySelector(`[data-line-key="${CSS.escape(key)}"]`);
  if (onLine && target.matches("input")) onLine.click();
  else if (key === "x" && line && target.matches("input")) {
    target.click();
    goTo(place + 1);
  } else if (key === "b" && line) line.parentElement.querySelector("[data-ticks]")?.click();
  else if (key === "c" && find("#score textarea")) find("#score textarea").focus();
  else if (key === "/" && find("[type=search]")) find("[type=search]").focus();
  else if (/^\d$/.test(key) && find("[data-scoring]")) beginScore(key);
  else if (find(`[data-key="${CSS.escape(key)}"]`)) find(`[data-key="${CSS.escape(key)}"]`).click();
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.defaultPrevented || event.isComposing) return;
  const withControl = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  if (withControl) {
    // A form with a rubric has this from scoring-keys.js.
    if (key === "Enter" && !event.repeat) find("#score:not([data-scoring]) .primary")?.click();
  } else if (key === "Escape" && !find("dialog[open]")) {
    if (!goTo(place)) find("[data-start]")?.focus();
  } else if (!isTyping(target) && !(key.length === 1 && localStorage.getItem(KEYS_OFF))) {
    if (actOnKey(event)) event.preventDefault();
  }
});

document.addEventListener("focusin", ({ target }) => {
  const cursor = target.closest("[data-line]")?.querySelector("[data-cursor]");
  if (cursor) place = cursors().indexOf(cursor);
});

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  if (target.closest("[data-closes]")) target.closest("dialog").close();
});

document.addEventListener("change", ({ target }) => {
  if (target.id === "single-keys") localStorage.setItem(KEYS_OFF, target.checked ? "" : "yes");
});

// A page where nothing is half done follows its colleagues and the workers. The others only say so.
document.addEventListener("workspace-changed", () => {
  if (find("[data-live]") && !find("dialog[open]")) htmx.trigger(find("[data-live]"), "refresh");
  find("[data-until-changed]")?.remove();
  find("[data-once-changed]")?.removeAttribute("hidden");
});

// A refusal is shown on the page, which a dialog would cover.
document.addEventListener("htmx:responseError", ({ detail }) => detail.elt.closest("dialog")?.close());

// Whoever was signed out meanwhile gets the sign-in page, and then comes back here.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target !== workspace || !detail.shouldSwap || detail.serverResponse.includes('id="workspace"')) return;
  detail.shouldSwap = false;
  location.reload();
});

function prepare() {
  find("#single-keys").checked = !localStorage.getItem(KEYS_OFF);
  restoreTicks();
  offerComments();
}

function start() {
  if (find("[data-cursor]")) place = 0;
  (find("[data-start]") ?? find("[data-cursor]"))?.focus({ preventScroll: true });
}

document.addEventListener("htmx:afterSettle", ({ target, detail }) => {
  if (target !== workspace) return;
  const source = detail.requestConfig?.elt;
  if (source?.matches("[data-uses-ticks]")) forgetTicks();
  prepare();
  if (source?.matches("[data-live]")) return;
  if (source?.matches("[data-stays]") && goTo(place)) return;
  workspace.scrollIntoView();
  start();
});

prepare();
start();
