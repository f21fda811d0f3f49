// The map and the list of groups point at each other, and a dot shows the start of its answer.

function pointAt({ target }) {
  const pile = target.closest("[data-pile]")?.dataset.pile;
  for (const each of document.querySelectorAll("[data-pile]")) each.classList.toggle("pointed", each.dataset.pile === pile);
  const glimpse = document.querySelector(".glimpse");
  if (!glimpse) return;
  glimpse.textContent = target.dataset.says ?? "";
  glimpse.hidden = !glimpse.textContent;
}

document.addEventListener("pointerover", pointAt);
document.addEventListener("focusin", pointAt);

document.addEventListener("click", ({ target }) => {
  const pile = target.closest(".map [data-pile]")?.dataset.pile;
  if (pile) document.getElementById(`pile-${pile}`).click();
});
