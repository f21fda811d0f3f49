// Changing an item in a dialog, so that the answer and what is ticked stay where they are.

import { panel } from "./score.js";
import { ask, refreshList } from "./server.js";

const dialog = Object.assign(document.createElement("dialog"), { className: "item-editor" });
dialog.setAttribute("aria-labelledby", "item-editor-title");
document.body.append(dialog);

async function show(response) {
  dialog.innerHTML = await response.text();
  if (!dialog.open) dialog.showModal();
  const field = dialog.querySelector("[aria-invalid]") ?? dialog.querySelector("input:not([type=hidden])");
  field.focus();
  field.select();
}

// Scores elsewhere on the page may have moved. keep-typing.js carries the form over.
async function showChange(response) {
  await refreshList();
  if (!Number(response.headers.get("Scores-Moved"))) return;
  if (panel().closest("#workspace")) htmx.ajax("GET", location.href, { source: panel() });
  else if (document.querySelector("[data-shows-scores]")) location.replace(location.pathname + location.search);
}

export async function openEditor(address) {
  const response = await ask(address);
  if (response) await show(response);
}

export async function undoChange(address) {
  const response = await ask(address, new URLSearchParams());
  await (response ? showChange(response) : refreshList());
}

dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.ariaBusy) return;
  form.ariaBusy = true;
  const response = await ask(form.action, new FormData(form, event.submitter));
  form.ariaBusy = null;
  if (response?.status === 200) return show(response);
  if (!response && event.submitter?.name !== "delete") return undefined; // What was typed stays.
  dialog.close();
  return response ? showChange(response) : refreshList();
});

dialog.addEventListener("click", (event) => {
  if (!event.target.closest("[data-item-cancel]")) return;
  event.preventDefault();
  dialog.close();
});

// The page's keys are not for here.
dialog.addEventListener("keydown", (event) => event.stopPropagation());
