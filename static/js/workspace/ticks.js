// Boxes that stand for answers, and the buttons that say how many they would touch.

const boxesIn = (scope, selector = "") => [...document.querySelectorAll(`${scope} [data-count]${selector}`)];
const answersIn = (boxes) => boxes.reduce((sum, box) => sum + Number(box.dataset.count), 0);
// The box of a suggestion also has its score, and counts as one.
const idsIn = (value) => (value.includes(":") ? [value] : value.split(",").filter(Boolean));

// By answer, what the reader changed. Opening an answer, searching or paging forgets none.
const choices = new Map();

export const forgetTicks = () => choices.clear();

// Those with a score are ticked with the others only where there is nothing else.
function governedBy(master) {
  const waiting = boxesIn(master.dataset.ticks, "[name=answers]");
  return waiting.length ? waiting : boxesIn(master.dataset.ticks);
}

export function restoreTicks() {
  for (const box of boxesIn("#lines")) box.checked = choices.get(idsIn(box.value)[0]) ?? box.checked;
  countTicks();
}

function choose(box, checked) {
  box.checked = checked;
  for (const id of idsIn(box.value)) choices.set(id, checked);
}

// One box stands for what is ticked on the other pages of a long group.
function gatherOtherPages() {
  const box = document.getElementById("elsewhere");
  if (!box) return 0;
  const close = new Set(idsIn(box.dataset.close));
  const all = [...idsIn(box.dataset.before), ...idsIn(box.dataset.after)];
  const ticked = all.filter((id) => choices.get(id) ?? close.has(id));
  box.value = ticked.join();
  box.dataset.count = ticked.length;
  box.closest("[data-if-elsewhere]").hidden = !ticked.length;
  // Those that the reader unticked there are sent too, so that they stay unticked after the score.
  document.getElementById("unticked").value = [...close].filter((id) => choices.get(id) === false).join();
  return ticked.length;
}

// From the top of the group, on whichever page. What staff left out before stays out.
function tickDownTo(last) {
  const boxes = boxesIn("#lines", "[name=answers]");
  const end = boxes.indexOf(last);
  boxes.forEach((box, place) => choose(box, place === end || (place < end && !("leftOut" in box.dataset))));
  const elsewhere = document.getElementById("elsewhere");
  if (elsewhere) {
    for (const id of idsIn(elsewhere.dataset.before)) choices.set(id, true);
    for (const id of idsIn(elsewhere.dataset.after)) choices.set(id, false);
    elsewhere.checked = Boolean(elsewhere.dataset.before);
  }
  countTicks();
}

function countTicks() {
  const elsewhere = gatherOtherPages();
  const waiting = answersIn(boxesIn("#workspace", "[name=answers]:checked"));
  const scored = answersIn(boxesIn("#workspace", "[name=scored]:checked"));
  const replaces = document.querySelector("[name=replace]")?.checked;
  const counts = { ticked: waiting + scored, scored, elsewhere, given: waiting + (replaces ? scored : 0) };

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
  let changed = target.matches("#lines [data-count]") ? [target] : [];
  if (target.dataset.ticks) changed = target.checked ? governedBy(target) : boxesIn(target.dataset.ticks);
  for (const box of changed) choose(box, target.checked);
  countTicks();
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-ticks-down]")) tickDownTo(target.closest("[data-line]").querySelector("[data-count]"));
});
