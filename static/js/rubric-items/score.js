// The items in a score form, and the score that they come to. The server does the same sum when it saves.

export const panel = () => document.querySelector(".rubric-items");
export const list = () => panel().querySelector("[data-item-list]");
export const boxes = () => [...panel().querySelectorAll("[data-item] input")];
export const textOf = (box) => box.closest("[data-item]").querySelector("[data-item-text]").textContent;
export const typedScore = () => panel().closest("form").querySelector("input[name$='-value']");

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const typedOutOf = () => Number(panel().querySelector("[data-typed-out-of]").value);
const startShare = () => Number(list().dataset.startFrom === "full");

// Undefined until there is enough to go on.
function points(ticked) {
  const outOf = Number(list().dataset.outOf);
  let share = startShare();
  if (!typedScore()) {
    const shares = JSON.parse(panel().dataset.shares);
    const criteria = [...panel().closest("form").querySelectorAll("fieldset.criterion")];
    share = sum(criteria.map((each) => shares[each.querySelector(":checked")?.value]));
  } else if (!ticked.length) share = typedScore().valueAsNumber / typedOutOf();
  const total = share * outOf + sum(ticked.map((box) => Number(box.dataset.points)));
  return Number.isNaN(total) ? undefined : Math.min(Math.max(total, 0), outOf);
}

export function showScore() {
  const ticked = boxes().filter((box) => box.checked);
  const typed = typedScore();
  if (typed) typed.required = !boxes().length;
  const isAtStart = !ticked.length && typed?.valueAsNumber === startShare() * typedOutOf();
  panel().querySelector("[data-no-items]")?.setAttribute("aria-pressed", isAtStart);

  const earned = points(ticked);
  const shown = panel().querySelector("[data-live-score] b");
  // The tiny step makes 1.005 round up, as it does on the server.
  const text = earned === undefined ? "–" : (Math.round(earned * 100 + 1e-6) / 100).toLocaleString(document.documentElement.lang);
  if (shown && shown.textContent !== text) shown.textContent = text;
}

export function tickNone() {
  typedScore().value = startShare() * typedOutOf();
  typedScore().dispatchEvent(new Event("input", { bubbles: true }));
}

// A score is ticked or typed, so the one clears the other.
document.addEventListener("input", ({ target }) => {
  if (!panel()?.closest("form").contains(target)) return;
  if (target === typedScore() && target.value) for (const box of boxes()) box.checked = false;
  else if (target.matches("[data-item] input:checked") && typedScore()) typedScore().value = "";
  showScore();
});
