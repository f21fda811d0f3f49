// Comments on passages, for components/commented_answer.html, and the choice of whose feedback to read.

import { Margin } from "./comments/margin.js";
import { Writing } from "./comments/writing.js";

const margins = new WeakMap();

export function placeComments() {
  for (const root of [...document.querySelectorAll(".commented")].filter((each) => !margins.has(each))) {
    margins.set(root, new Margin(root));
    if (root.dataset.address) new Writing(margins.get(root));
  }
}

document.addEventListener("click", ({ target }) => {
  const chosen = target.closest("[data-only]");
  if (!chosen) return;
  const [feedback, writer] = [chosen.closest(".feedback"), chosen.dataset.only];
  for (const button of chosen.parentElement.children) button.ariaPressed = button === chosen;
  for (const card of feedback.querySelectorAll(".overall > *")) card.hidden = writer && card.dataset.by !== writer;
  for (const root of feedback.querySelectorAll(".commented")) margins.get(root).showOnly(writer);
});
