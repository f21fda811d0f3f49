// Score, comment and go on without the mouse. Digits act only while a criterion has the focus.

import "./rubric-items.js";

// The box for a first rubric item is passed over.
const PARTS = ":is(.criterion, .field, .rubric-items:has([data-item]))";

function focusOn(part, options) {
  (part.querySelector(":checked") ?? part.querySelector("input:not([type=hidden]), textarea")).focus(options);
}

export function pickLevel(criterion, digit) {
  const level = criterion.querySelector(`[data-digit="${digit}"]`);
  if (!level) return;
  level.checked = true;
  const next = criterion.nextElementSibling;
  focusOn(next.matches(PARTS) ? next : next.nextElementSibling);
}

document.addEventListener("keydown", (event) => {
  const form = document.querySelector("form[data-scoring]");
  const criterion = event.target.closest("form[data-scoring] .criterion");
  const typedIn = event.target.closest("textarea, input[type=text], input[type=search]")?.form;
  const withControl = event.ctrlKey || event.metaKey;
  if (!form || event.target.closest("dialog")) return;
  if (event.repeat) return; // A key that is held down must not run through the queue.
  if (withControl && event.key === "Enter") (typedIn ?? form).requestSubmit();
  else if (withControl && event.key === ".") form.querySelector("[data-skip]")?.click();
  else if (criterion && !withControl && !event.altKey && /^\d$/.test(event.key)) pickLevel(criterion, event.key);
  else return;
  event.preventDefault();
});

// On a touch screen, the focus would raise a keyboard over the answer.
const firstField = document.querySelector(`[data-starts-focused] ${PARTS}`);
if (firstField && !matchMedia("(pointer: coarse)").matches) focusOn(firstField, { preventScroll: true });
