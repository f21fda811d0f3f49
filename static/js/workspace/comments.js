// Earlier comments, narrowed down to those that have what is being typed.

const field = () => document.querySelector("#score textarea");
const offers = () => [...document.querySelectorAll("[data-comment]")];

export function offerComments() {
  const typed = field()?.value.trim().toLowerCase() ?? "";
  for (const offer of offers()) offer.hidden = !offer.dataset.comment.toLowerCase().includes(typed);
  document.querySelector(".reuse")?.toggleAttribute("hidden", offers().every((offer) => offer.hidden));
}

document.addEventListener("input", ({ target }) => target === field() && offerComments());

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const first = offers().find((offer) => !offer.hidden);
  if (key !== "ArrowDown" || target !== field() || target.selectionStart < target.value.length || !first) return;
  event.preventDefault();
  first.focus();
});

document.addEventListener("click", ({ target }) => {
  const offer = target.closest("[data-comment]");
  if (!offer) return;
  field().value = offer.dataset.comment;
  field().focus();
});
