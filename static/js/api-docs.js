const reference = document.getElementById("reference");

document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);
SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  deepLinking: true,
  defaultModelsExpandDepth: -1,
  validatorUrl: null,
  // A link inside a button confuses screen readers. Opening an operation still puts it in the address.
  plugins: [() => ({ components: { DeepLink: ({ text }) => text } })],
});

// Swagger UI draws these without a name, or out of the keyboard's reach.
new MutationObserver(() => {
  for (const button of reference.querySelectorAll(".close-modal")) button.ariaLabel = reference.dataset.close;
  for (const field of reference.querySelectorAll(".body-param__text")) field.ariaLabel = reference.dataset.body;
  for (const code of reference.querySelectorAll("pre.microlight")) code.tabIndex = 0;
}).observe(reference, { childList: true, subtree: true });
