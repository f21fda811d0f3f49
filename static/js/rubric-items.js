// Ticking, finding and making rubric items, by key or by pointer. The markup is in components/items.html.

import { openEditor, undoChange } from "./rubric-items/editor.js";
import { boxes, panel, showScore, textOf, tickNone, typedScore } from "./rubric-items/score.js";
import { addItem, refreshList } from "./rubric-items/server.js";

const KEYS_OFF = "workspace-keys-off";
const POLL_SECONDS = 15;
const HAS_POINTS = /^([-+−–]|0\s)/;

const line = () => panel().querySelector("[data-item-line]");
const isTyping = (element) => element.matches("textarea, select, input:not([type=checkbox], [type=radio])");
const isOpen = () => panel() && !line().disabled;

// Also while a new item is typed, so that one that a colleague has made is seen first.
function matches() {
  const words = line().value.toLowerCase().replace(/^\s*([-+−–][\s\d.,]*|0\s)/, "").split(/\s+/).filter(Boolean);
  return words.length ? boxes().filter((box) => words.every((word) => textOf(box).toLowerCase().includes(word))) : [];
}

function showLine() {
  const found = matches();
  for (const box of boxes()) box.closest("[data-item]").classList.toggle("found", found.includes(box));
  line().setCustomValidity(line().value.trim() ? line().dataset.unsent : "");
}

async function sendLine() {
  const typed = line().value.trim();
  if (!typed) return line().focus();
  const box = (!HAS_POINTS.test(typed) && matches()[0]) || (await addItem(typed));
  if (!box) return undefined;
  line().value = "";
  showLine();
  if (!box.checked) box.click();
  return box.focus();
}

// Where there are criteria, digits pick their levels until the focus has come to the items.
function keyedBy({ key, shiftKey, target }) {
  if (/^\d$/.test(key) && !typedScore() && !panel().contains(target)) return null;
  if (!/^\d$/.test(key) && !(shiftKey && /^[a-z]$/i.test(key))) return null;
  return panel().querySelector(`[data-item-key="${key.toUpperCase()}"]`) ?? (boxes().length ? panel() : null);
}

// Returns whether the key meant something.
function actOnKey(event) {
  const { key } = event;
  const keyed = keyedBy(event);
  if (keyed) keyed.click();
  else if (key === "=" && typedScore()) typedScore().focus();
  else if (["-", "+", "f"].includes(key)) {
    line().focus();
    if (key !== "f" && !line().value) line().value = key;
  } else return false;
  if (keyed?.closest(".item")) keyed.scrollIntoView({ block: "nearest" });
  return true;
}

// Before the page's other keys, which leave alone what was handled here.
function onKey(event) {
  const { key, target } = event;
  if (!isOpen() || event.isComposing || target.closest("dialog")) return;
  if (target === line() && key === "Enter" && (line().value.trim() || !(event.ctrlKey || event.metaKey))) sendLine();
  else if (target === line() && key === "Escape" && line().value) {
    line().value = "";
    showLine();
  } else {
    const isModified = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    const isOff = localStorage.getItem(KEYS_OFF) && !panel().contains(target);
    if (isTyping(target) || isModified || isOff || event.repeat || !actOnKey(event)) return;
  }
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("keydown", onKey, { capture: true });

document.addEventListener("input", ({ target }) => target.matches("[data-item-line]") && showLine());

document.addEventListener("click", (event) => {
  const control = event.target.closest(".rubric-items :is(a, button)");
  if (control?.matches("[data-item-add]")) sendLine();
  else if (control?.matches("[data-no-items]")) tickNone();
  else if (control?.matches("[data-item-undo]")) undoChange(control.dataset.itemUndo);
  else if (control?.matches("[data-item-editor]") && isOpen()) {
    event.preventDefault();
    openEditor(control.href);
  }
});

// Colleagues make and change items too. A refused score may have been refused for that.
const follow = () => isOpen() && !document.hidden && refreshList();
setInterval(follow, POLL_SECONDS * 1000);
document.addEventListener("visibilitychange", follow);
document.addEventListener("htmx:responseError", follow);

function prepare() {
  if (!panel()) return;
  showLine();
  showScore();
}
document.addEventListener("htmx:load", prepare);
prepare();
