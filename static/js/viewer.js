// Zooms an attachment's pages and pictures, opens the file that is chosen in an archive's tree, and on a
// phone switches between the work and the rubric. The markup is in components/viewer/.

const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3, 4];

function zoom(button) {
  const attachment = button.closest(".attachment");
  const before = Number(attachment.style.getPropertyValue("--zoom") || 1);
  const after = ZOOMS[ZOOMS.indexOf(before) + Number(button.dataset.zoom)];
  if (!after) return;
  // The first picture in view stays where it is.
  const pictures = [...attachment.querySelectorAll(".blocks > * > img")];
  const top = button.getBoundingClientRect().bottom;
  const seen = pictures.find((picture) => picture.getBoundingClientRect().bottom > top);
  const was = seen?.getBoundingClientRect();
  attachment.style.setProperty("--zoom", after);
  button.parentElement.querySelector("span").textContent = `${after * 100}%`;
  if (!was || was.top > top) return;
  const now = seen.getBoundingClientRect();
  scrollBy(0, now.top + ((top - was.top) / was.height) * now.height - top);
}

// Both panes stay on the page, so nothing in them is lost. The switch remembers how far each was scrolled.
function addSwitch(control) {
  const panes = [".viewer-work", ".viewer-side"].map((pane) => control.parentElement.querySelector(pane));
  const buttons = [...control.children];
  const places = [0, 0];
  const topOf = (index) => panes[index].getBoundingClientRect().top;
  const isAtEnd = () => panes[1].getBoundingClientRect().bottom < innerHeight;
  const current = () => Number(topOf(1) < innerHeight / 2 || isAtEnd());
  const update = () => buttons.forEach((button, index) => (button.ariaPressed = index === current()));

  buttons.forEach((button, index) =>
    button.addEventListener("click", () => {
      if (index === current()) return;
      places[current()] = -topOf(current());
      scrollBy(0, topOf(index) + places[index]);
      panes[index].tabIndex = -1;
      panes[index].focus({ preventScroll: true });
    }),
  );
  addEventListener("scroll", update, { passive: true });
  new ResizeObserver(() => {
    control.classList.toggle("needed", panes[0].offsetHeight > innerHeight * 0.75);
    update();
  }).observe(panes[0]);
}

document.querySelectorAll(".viewer-switch").forEach(addSwitch);

// Only pages with comments on passages load their script.
async function placeComments() {
  if (document.querySelector(".commented")) (await import("./comments.js")).placeComments();
}

placeComments();
document.addEventListener("htmx:load", placeComments);

// On the document, since staff pages swap answers in.
document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-zoom]");
  if (button) zoom(button);
  const link = event.target.closest(".tree a");
  if (!link) return;
  event.preventDefault();
  const file = link.closest(".attachment").querySelector(link.hash);
  file.open = true;
  file.scrollIntoView();
  file.querySelector("summary").focus({ preventScroll: true });
});
