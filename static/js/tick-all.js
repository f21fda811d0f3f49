// The box at the head of a list ticks every row's.

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-tick-all]")) return;
  for (const box of target.form.querySelectorAll("input[name=member]")) box.checked = target.checked;
});
