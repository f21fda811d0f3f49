// Choosing a passage step by step, by keys, taps or clicks. It needs neither a caret nor a steady finger.
//
// A place is a sentence, a word, a line, a picture or a recording, as `{ block, start, end, element }`. The choice
// runs `from` one place `to` another of the same block. On a picture it then becomes a region.

import { filled } from "../editor/text.js";
import { addressOf, draw, linesOf, picturesOf, reveal, undraw } from "./passages.js";
import { BlockText, textRootOf } from "./text.js";

const STEPS = { ArrowDown: 1, ArrowUp: -1, ArrowRight: 1, ArrowLeft: -1, PageDown: 10, PageUp: -10 };
const FRAME_STEP = 0.02;
const SHORTEST_DRAG = 6; // In pixels.
const GUTTER = 54; // Where a line's number is, in pixels.

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const rounded = (share) => Math.round(share * 10000) / 10000;
const textOf = (block) => new BlockText(textRootOf(block));
// Chrome takes a quick drag for a flick even where nothing may scroll, and then ignores the next tap.
const preventFlick = (event) => event.preventDefault();

function placesIn(block, granularity) {
  const elements = [...linesOf(block), ...block.querySelectorAll("img, audio, video")];
  if (!textRootOf(block)?.checkVisibility()) return elements.map((element) => ({ block, element }));
  const text = textOf(block);
  const after = (element) => text.pieces.find(({ node }) => element.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING);
  const pictures = elements.map((element) => ({ block, element, start: after(element)?.start ?? Infinity }));
  return [...pictures, ...text.units(granularity).map((span) => ({ block, ...span }))].sort((one, other) => one.start - other.start);
}

export class Chooser {
  constructor(writing) {
    const { root, margin, tools } = writing;
    Object.assign(this, { writing, root, answer: margin.answer, shown: [] });
    this.button = tools.querySelector("[data-choose]");
    this.bar = tools.querySelector(".comment-bar");
    this.take = this.bar.querySelector("[data-take]");

    // A click by key has no detail, and begins at a place. A pointer will say where.
    this.button.addEventListener("click", ({ detail }) => (this.isOpen ? this.cancel() : this.open(this.button, !detail)));
    this.take.addEventListener("click", () => this.accept());
    this.bar.querySelector("[data-cancel]").addEventListener("click", () => this.cancel());
    this.answer.addEventListener("click", (event) => this.clicked(event));
    this.answer.addEventListener("pointerdown", (event) => this.pressed(event));
    this.onKey = (event) => this.keyed(event);
  }

  get isOpen() {
    return !this.bar.hidden;
  }

  get blocks() {
    return [...this.answer.querySelectorAll("[data-block]")];
  }

  open(opener, atFirstPlace) {
    if (Chooser.inUse !== this) Chooser.inUse?.close();
    Chooser.inUse = this;
    this.opener = opener;
    this.bar.hidden = false;
    this.button.ariaPressed = true;
    this.root.classList.add("choosing");
    addEventListener("keydown", this.onKey, { capture: true });
    this.take.focus({ preventScroll: true });
    if (atFirstPlace) this.select(this.lastPlace ?? this.firstInView());
    else this.show();
  }

  close() {
    removeEventListener("keydown", this.onKey, { capture: true });
    this.picture?.classList.remove("framing");
    this.picture?.removeEventListener("touchmove", preventFlick);
    this.from = this.to = this.picture = this.region = null;
    this.show();
    this.bar.hidden = true;
    this.button.ariaPressed = false;
    this.root.classList.remove("choosing");
  }

  cancel() {
    this.close();
    this.opener.focus({ preventScroll: true });
  }

  accept() {
    if (!this.to && !this.picture) return this.select(this.firstInView());
    if (!this.picture && this.to.element?.matches("img")) return this.frame(this.to.element, this.opener);
    const anchor = this.anchor;
    this.lastPlace = this.to ?? this.lastPlace;
    this.close();
    this.writing.begin(anchor, this.opener);
  }

  get anchor() {
    const { from, to, picture, region } = this;
    if (picture) {
      const number = picturesOf(picture.closest("[data-block]")).indexOf(picture) + 1;
      return { kind: "region", ...addressOf(picture), picture: number, ...region };
    }
    if (!to || to.element?.matches("img")) return null;
    if (!to.element) {
      const span = { start: Math.min(from.start, to.start), end: Math.max(from.end, to.end) };
      return { ...textOf(to.block).anchorOf(span), ...addressOf(to.block) };
    }
    if (to.element.matches("audio, video")) return { kind: "moment", ...addressOf(to.block), seconds: to.element.currentTime };
    const numbers = [from, to].map(({ element }) => Number(element.dataset.line));
    return { kind: "lines", ...addressOf(to.block), first: Math.min(...numbers), last: Math.max(...numbers) };
  }

  show() {
    for (const element of this.shown) element.classList.remove("choice");
    undraw(this.shown);
    const { anchor, region } = this;
    this.shown = anchor ? draw(this.answer, anchor) : [this.to?.element].filter(Boolean);
    for (const element of this.shown) element.classList.add("choice");
    this.bar.classList.toggle("for-region", Boolean(region));
    const percents = Object.entries(region ?? {}).map(([name, share]) => [name, Math.round(share * 100)]);
    const described = anchor?.quote ?? this.shown.map((each) => each.alt ?? each.ariaLabel ?? each.textContent).join("");
    this.bar.querySelector("[role=status]").textContent = region ? filled(this.writing.words.frame, Object.fromEntries(percents)) : described;
  }

  // Sentences go with sentences and lines with lines, within one block.
  select(place, isExtending = false) {
    if (!place) return;
    const isAlike = (other) => other?.block === place.block && (place.element ? place.element.dataset.line : !other.element);
    if (!isExtending || !isAlike(this.from)) this.from = place;
    this.to = place;
    reveal(place.block);
    this.show();
    const isBackwards = (place.start ?? Number(place.element.dataset.line)) < (this.from.start ?? Number(this.from.element.dataset.line));
    this.shown.at(isBackwards ? 0 : -1)?.scrollIntoView({ block: "nearest" });
  }

  // The first place of the block that has a rectangle which passes the test.
  placeAt(block, test) {
    const text = textRootOf(block) && textOf(block);
    const rectanglesOf = (place) => (place.element ? [place.element.getBoundingClientRect()] : text.rectanglesOf(place));
    return placesIn(block, "sentence").find((place) => rectanglesOf(place).some(test));
  }

  firstInView() {
    const isInView = ({ bottom }) => bottom > 0;
    for (const block of this.blocks.filter((each) => isInView(each.getBoundingClientRect()))) {
      const place = this.placeAt(block, isInView);
      if (place) return place;
    }
    return this.blocks.flatMap((block) => placesIn(block, "sentence")).at(-1);
  }

  // The place so many steps on, also in another block unless the choice is being extended.
  step(steps, granularity, isExtending) {
    const { block, element, start, end } = this.to;
    const places = placesIn(block, granularity);
    const isHere = (place) => (element ? place.element === element : !place.element && place.start < end && start < place.end);
    const [first, last] = [places.findIndex(isHere), places.findLastIndex(isHere)];
    // From a sentence, a step by word goes to its own first or last word.
    if (first < last && !isExtending) return places[steps > 0 ? first : last];
    const index = (steps > 0 ? last : first) + steps;
    const isAtEnd = steps > 0 ? last === places.length - 1 : first === 0;
    if (!isAtEnd || isExtending) return places[clamp(index, 0, places.length - 1)];
    const others = steps > 0 ? this.blocks : this.blocks.reverse();
    const next = others.slice(others.indexOf(block) + 1).find((each) => placesIn(each, granularity).length);
    return next && placesIn(next, granularity).at(steps > 0 ? 0 : -1);
  }

  keyed(event) {
    const { key, target, shiftKey } = event;
    if (!this.root.isConnected) return this.close();
    if (target.matches("textarea, input, select, audio, video") || event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation();
    if (key === "Escape") return this.cancel();
    if (!(key in STEPS)) return;
    event.preventDefault();
    this.take.focus({ preventScroll: true });
    const isSideways = key === "ArrowLeft" || key === "ArrowRight";
    if (this.picture) this.moveFrame(isSideways, STEPS[key] * FRAME_STEP, shiftKey);
    else if (!this.to) this.select(this.firstInView());
    else this.select(this.step(STEPS[key], isSideways ? "word" : "sentence", shiftKey), shiftKey);
  }

  clicked(event) {
    const { target, clientX: x, clientY: y } = event;
    const block = target.closest("[data-block]");
    if (!block || target.closest(".comment, button, summary, img, audio, video") || !getSelection().isCollapsed) return;
    const isOnNumber = target.matches(".lines > [data-line]") && x - target.getBoundingClientRect().left < GUTTER;
    if (!this.isOpen && !isOnNumber) return;
    event.preventDefault();
    const place = this.placeAt(block, ({ left, right, top, bottom }) => left - 4 <= x && x <= right + 4 && top - 6 <= y && y <= bottom + 6);
    if (!place) return;
    if (!this.isOpen || this.picture) {
      this.close();
      this.open(this.button, false);
    }
    // The first tap begins the choice, the second ends it, and a third begins anew.
    this.select(place, this.from === this.to);
    this.take.focus({ preventScroll: true });
  }

  // Begins with a frame in the middle of what is in view of the picture.
  frame(picture, opener) {
    this.close();
    this.open(opener, false);
    this.picture = picture;
    this.lastPlace = { block: picture.closest("[data-block]"), element: picture };
    picture.classList.add("framing");
    picture.addEventListener("touchmove", preventFlick, { passive: false });
    const { top, bottom, height } = picture.getBoundingClientRect();
    this.frameAround(0.5, ((Math.max(0, top) + Math.min(innerHeight, bottom)) / 2 - top) / height);
  }

  frameAround(x, y) {
    this.setFrame({ x: x - 0.15, y: y - 0.05, width: 0.3, height: 0.1 });
  }

  setFrame({ x, y, width, height }) {
    [width, height] = [width, height].map((size) => rounded(clamp(size, FRAME_STEP / 2, 1)));
    this.region = { x: rounded(clamp(x, 0, 1 - width)), y: rounded(clamp(y, 0, 1 - height)), width, height };
    this.show();
  }

  moveFrame(isSideways, by, isResizing) {
    const name = isResizing ? (isSideways ? "width" : "height") : isSideways ? "x" : "y";
    this.setFrame({ ...this.region, [name]: this.region[name] + by });
    this.shown[0].scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  // A mouse can drag over a picture at any time. A finger scrolls, until its picture has been chosen.
  pressed(down) {
    const picture = down.target;
    const isMouse = down.pointerType === "mouse";
    if (!picture.matches("img") || down.button || !(isMouse || this.isOpen)) return;
    const sharesOf = ({ clientX, clientY }) => {
      const { left, top, width, height } = picture.getBoundingClientRect();
      return [clamp((clientX - left) / width, 0, 1), clamp((clientY - top) / height, 0, 1)];
    };
    const [[x, y], listening] = [sharesOf(down), new AbortController()];
    const on = (type, act) => addEventListener(type, act, { signal: listening.signal });
    const choose = () => this.picture === picture || this.frame(picture, this.button);
    let isDragged = false;
    if (isMouse) down.preventDefault();

    on("pointermove", (move) => {
      isDragged ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) >= SHORTEST_DRAG;
      if (!isDragged || !(isMouse || this.picture === picture)) return;
      choose();
      const [toX, toY] = sharesOf(move);
      this.setFrame({ x: Math.min(x, toX), y: Math.min(y, toY), width: Math.abs(toX - x), height: Math.abs(toY - y) });
    });
    on("pointercancel", () => listening.abort());
    on("pointerup", () => {
      listening.abort();
      // After the click that follows, which would take the focus from the comment.
      if (isDragged && isMouse) setTimeout(() => this.accept());
      if (isDragged || !this.isOpen) return;
      choose();
      this.frameAround(x, y);
    });
  }
}
