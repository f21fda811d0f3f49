// From an anchor to what shows it on the page, and from a block of the viewer to its address.

import { BlockText, textRootOf } from "./text.js";

export function addressOf(element) {
  const number = (name) => Number(element.closest(`[data-${name}]`)?.dataset[name] ?? 1);
  const attachment = element.closest("[data-attachment]")?.dataset.attachment ?? "";
  return { attachment, file: number("file"), block: number("block") };
}

export function blockAt(answer, { attachment, file, block }) {
  const within = attachment ? `[data-attachment="${attachment}"] [data-file="${file}"] ` : "";
  return answer.querySelector(`${within}[data-block="${block}"]`);
}

export const picturesOf = (block) => [...block.querySelectorAll("img")];
export const linesOf = (block) => [...block.querySelectorAll(".lines > [data-line]")];

export function clockTime(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

// A layer over a picture that follows its place and size, whatever the zoom. It hangs from an empty element, since
// comments in the margin could not leave a paragraph that was positioned itself.
function layerOver(picture) {
  if (!picture.nextElementSibling?.matches(".regions")) {
    picture.after(Object.assign(document.createElement("span"), { className: "regions" }));
    picture.nextElementSibling.append(document.createElement("span"));
  }
  return picture.nextElementSibling.firstElementChild;
}

export function fitLayers(root) {
  for (const { previousElementSibling: image, firstElementChild: layer } of root.querySelectorAll(".regions")) {
    const [picture, own] = [image, layer].map((each) => each.getBoundingClientRect());
    const moved = (side) => `${(parseFloat(layer.style[side]) || 0) + picture[side] - own[side]}px`;
    const size = { width: `${picture.width}px`, height: `${picture.height}px` };
    Object.assign(layer.style, { left: moved("left"), top: moved("top"), ...size });
  }
}

function drawRegion(block, { picture, x, y, width, height }) {
  const image = picturesOf(block)[picture - 1];
  if (!image) return [];
  const frame = Object.assign(document.createElement("span"), { className: "region" });
  const percent = (share) => `${share * 100}%`;
  Object.assign(frame.style, { left: percent(x), top: percent(y), width: percent(width), height: percent(height) });
  layerOver(image).append(frame);
  fitLayers(block);
  return [frame];
}

function drawWords(block, anchor) {
  const text = textRootOf(block) && new BlockText(textRootOf(block));
  const span = text?.find(anchor);
  return span ? text.mark(span) : [];
}

// Returns the elements that show the passage: none if the page does not have it.
export function draw(answer, anchor) {
  const block = anchor && blockAt(answer, anchor);
  if (!block) return [];
  if (anchor.kind === "words") return drawWords(block, anchor);
  if (anchor.kind === "lines") return linesOf(block).slice(anchor.first - 1, anchor.last);
  if (anchor.kind === "region") return drawRegion(block, anchor);
  return [block.querySelector("audio, video")];
}

// Takes away what `draw` added. Lines and players were there before.
export function undraw(elements) {
  for (const element of elements) {
    const parent = element.parentNode;
    if (element.matches("mark, .region")) element.replaceWith(...element.childNodes);
    if (element.matches("mark")) parent.normalize();
  }
}

export function reveal(element) {
  for (let part = element; (part = part.parentElement?.closest("details")); ) part.open = true;
}

// What a comment follows when it stands in the text: its paragraph, list, table, line or picture.
export function endOfParagraph(element) {
  if (element.matches("[data-line]")) return element;
  const root = element.closest("[data-text]");
  if (!root) return [...element.closest("[data-block]").children].findLast((each) => !each.matches(".comment"));
  if (!root.matches("div")) return root.closest("pre") ?? root;
  // A document's paragraphs lie in one more element.
  while (!element.parentElement.matches("[data-text], .document > div:not(.table)")) element = element.parentElement;
  return element;
}
