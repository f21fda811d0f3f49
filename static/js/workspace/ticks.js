// Boxes that stand for answers, and the buttons that say how many they would touch.

const boxesIn = (scope, selector = "") => [...document.querySelectorAll(`${scope} [data-count]${selector}`)];
const answersIn = (boxes) => boxes.reduce((sum, box) => sum + Number(box.dataset.count), 0);

// Those with a score are ticked with the others only where there is nothing else.
function governedBy(master) {
  const waiting = boxesIn(master.dataset.ticks, "[name=answers]");
  return waiting.length ? waiting : boxesIn(master.dataset.ticks);
}

export function countTicks() {
  const waiting = answersIn(boxesIn("#workspace", "[name=answers]:checked"));
  const scored = answersIn(boxesIn("#workspace", "[name=scored]:checked"));
  const replaces = document.querySelector("[name=replace]")?.checked;
  const counts = { ticked: waiting + scored, scored, given: waiting + (replaces ? scored : 0) };

  for (const label of document.querySelectorAll("[data-counts]")) {
    const count = counts[label.dataset.counts];
    label.textContent = count === 1 ? label.dataset.one : label.dataset.other.replace("#", count);
  }
  for (const button of document.querySelectorAll("[data-needs-ticks]")) {
    button.disabled = !counts[button.dataset.needsTicks || "ticked"];
  }
  document.querySelector("[data-if-scored]")?.toggleAttribute("hidden", !scored);
  for (const master of document.querySelectorAll("[data-ticks]")) {
    const states = new Set(governedBy(master).map((box) => box.checked));
    master.checked = states.has(true);
    master.indeterminate = states.size > 1;
  }
}

document.addEventListener("change", ({ target }) => {
  if (target.dataset.ticks) {
    for (const box of target.checked ? governedBy(target) : boxesIn(target.dataset.ticks)) box.checked = target.checked;
  }
  countTicks();
});
