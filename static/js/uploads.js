// Attaches files as soon as they are chosen, and refuses one that is too large before it is sent.

import { announce } from "./app.js";

for (const input of document.querySelectorAll("input[type=file][data-megabytes]")) {
  const button = input.nextElementSibling;
  button.hidden = true;
  input.addEventListener("change", () => {
    const isTooLarge = [...input.files].some((file) => file.size > input.dataset.megabytes * 1024 ** 2);
    if (isTooLarge) {
      input.value = "";
      announce(input.dataset.tooLarge);
    } else if (input.files.length) {
      announce(input.dataset.working);
      input.form.requestSubmit(button);
    }
  });
}
