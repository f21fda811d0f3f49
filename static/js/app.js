// What every page can do. A page's own behaviour lives in a module of its own.

import "./keep-typing.js";

const toast = document.getElementById("toast");
let hiding;

export function announce(text) {
  toast.textContent = text;
  clearTimeout(hiding);
  hiding = setTimeout(() => (toast.textContent = ""), 8000);
}

// A refusal arrives as plain text; anything else is a fault that the reader can only retry.
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const refused = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  announce(refused ? xhr.responseText : toast.dataset.failed);
});
document.addEventListener("htmx:sendError", () => announce(toast.dataset.failed));

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  // The clipboard API needs TLS, which a site on a classroom's network may not have.
  getSelection().selectAllChildren(button.previousElementSibling);
  if (document.execCommand("copy")) announce(toast.dataset.copied);
});

// Without room beside the text, these would stand between it and the button that sends it.
if (matchMedia("(width < 56rem)").matches) {
  for (const details of document.querySelectorAll("[data-folds-when-narrow]")) details.open = false;
}

// A long form may come back with its error out of view.
const mistake = document.querySelector("main .notice.error, main .errorlist");
if (mistake && !location.hash) mistake.scrollIntoView({ block: "nearest" });

// After going back to a page, sending its form again is meant, and must not be taken for a double tap.
addEventListener("pageshow", () => {
  for (const input of document.getElementsByName("form-id")) {
    input.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
  }
});

// In an archived course, forms only show their values, but for the few that say that they still work.
document.addEventListener("htmx:load", () => {
  for (const form of document.querySelectorAll("[data-archived] form[method=post]:not([data-even-if-archived])")) {
    for (const control of form.elements) control.disabled = true;
  }
});
