// Beginning a comment without first asking to choose a passage: by selecting words or lines, by dragging over a
// picture with the mouse, and with the button under each picture and recording.

import { filled } from "../editor/text.js";
import { addressOf, clockTime, linesOf } from "./passages.js";
import { BlockText, textRootOf } from "./text.js";

const BELOW_HANDLES = 28; // A touch screen has handles under a selection, and its own menu above.

// In the first block that the selection has anything of.
function anchorOf(range, answer) {
  for (const block of [...answer.querySelectorAll("[data-block]")].filter((each) => range.intersectsNode(each))) {
    const lines = linesOf(block).filter((line) => range.intersectsNode(line) && hasTextOf(range, line));
    const [first, last] = [lines[0], lines.at(-1)].map((line) => Number(line?.dataset.line));
    if (lines.length) return { kind: "lines", ...addressOf(block), first, last };
    const text = textRootOf(block)?.checkVisibility() && new BlockText(textRootOf(block));
    const span = text && text.spanOf(range);
    if (span) return { ...text.anchorOf(span), ...addressOf(block) };
  }
  return null;
}

// A selection of whole lines ends at the very start of the next.
function hasTextOf(range, line) {
  if (!line.contains(range.endContainer)) return true;
  const part = range.cloneRange();
  part.setStart(line, 0);
  return part.toString() !== "";
}

function offerForSelection(writing) {
  const { root, margin } = writing;
  const offer = root.querySelector("[data-offer]");
  const listening = new AbortController();
  let anchor;

  function update() {
    if (!root.isConnected) return listening.abort();
    const selection = getSelection();
    const range = selection.isCollapsed ? null : selection.getRangeAt(0);
    const isInComment = range?.startContainer.parentElement?.closest(".comment");
    const found = range && !isInComment && anchorOf(range, margin.answer);
    offer.hidden = !found;
    if (!found) return;
    anchor = found;
    const [end, box] = [[...range.getClientRects()].at(-1), root.getBoundingClientRect()];
    const below = matchMedia("(pointer: coarse)").matches ? BELOW_HANDLES : 6;
    offer.style.top = `${Math.min(end.bottom, box.bottom) - box.top + below}px`;
    offer.style.left = `${Math.max(0, Math.min(end.right - box.left, box.width) - offer.offsetWidth)}px`;
  }

  // A touch screen drops the selection before it tells of the tap that did so.
  let timer;
  const later = () => {
    clearTimeout(timer);
    timer = setTimeout(update, 150);
  };
  document.addEventListener("selectionchange", later, { signal: listening.signal });
  later(); // Words may have been selected while this script was loading.
  offer.addEventListener("mousedown", (event) => event.preventDefault());
  offer.addEventListener("click", () => {
    update();
    offer.hidden = true;
    writing.begin(anchor);
  });
}

function buttonThat(act) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "small comment-here" });
  button.addEventListener("click", () => act(button));
  return button;
}

function offerForRecording(writing, player) {
  const button = buttonThat(() => {
    player.pause();
    writing.begin({ kind: "moment", ...addressOf(player), seconds: Math.floor(player.currentTime * 10) / 10 }, button);
  });
  const label = () => (button.textContent = filled(writing.words.atMoment, { time: clockTime(player.currentTime) }));
  player.addEventListener("timeupdate", label);
  label();
  player.after(button);
}

function offerForPicture(writing, picture) {
  picture.draggable = false;
  const caption = picture.closest("[data-block]").querySelector(".caption");
  if (!caption) return;
  const button = buttonThat(() => writing.chooser.frame(picture, button));
  button.textContent = writing.words.onRegion;
  caption.prepend(button);
}

export function offerToComment(writing) {
  const { answer } = writing.margin;
  offerForSelection(writing);
  for (const player of answer.querySelectorAll("audio, video")) offerForRecording(writing, player);
  for (const picture of answer.querySelectorAll("img")) offerForPicture(writing, picture);
}
