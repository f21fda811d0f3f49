// The comments of one answer. In the document each follows its passage, which is the order for a keyboard, a
// screen reader and a phone. Where the answer is wide enough, it is shown in the margin beside it instead.

import { draw, endOfParagraph, fitLayers, reveal, undraw } from "./passages.js";

const WIDE_ENOUGH = 44; // In rem.
const GAP = 8;

const orderOf = (anchor) => [anchor.start ?? anchor.last ?? anchor.seconds ?? anchor.picture, anchor.y ?? 0];

export class Margin {
  constructor(root) {
    this.root = root;
    this.answer = root.querySelector(".answer");
    // For each comment's element: its anchor, and the elements that show its passage.
    this.comments = new Map();
    this.sizes = new ResizeObserver(() => requestAnimationFrame(() => this.arrange()));
    for (const part of [root, this.answer, ...root.querySelectorAll("img")]) this.sizes.observe(part);
    for (const card of root.querySelectorAll(".comment")) this.add(card, JSON.parse(card.dataset.anchor));

    root.addEventListener("click", (event) => this.clicked(event));
    root.addEventListener("mousedown", ({ button }) => button || this.pressed());
    for (const type of ["focusin", "input"]) root.addEventListener(type, (event) => this.entered(event));
    root.addEventListener("mouseover", ({ target }) => this.pointAt(target));
    root.addEventListener("mouseleave", () => this.pointAt(root));
    root.addEventListener("timeupdate", ({ target }) => target.paused || this.follow(target), { capture: true });
    this.arrange();
  }

  add(card, anchor) {
    this.comments.set(card, { anchor, shown: [] });
    this.sizes.observe(card);
    this.show(card, true);
    const last = this.comments.get(card).shown.at(-1);
    if (!last) return this.root.querySelector(".comment-list").append(card);
    reveal(last);
    let before = endOfParagraph(last);
    while (this.comesBefore(before.nextElementSibling, anchor)) before = before.nextElementSibling;
    before.after(card);
  }

  comesBefore(card, anchor) {
    if (!this.comments.get(card)?.anchor) return false;
    const [its, own] = [orderOf(this.comments.get(card).anchor), orderOf(anchor)];
    return its[0] < own[0] || (its[0] === own[0] && its[1] <= own[1]);
  }

  remove(card) {
    this.show(card, false);
    this.comments.delete(card);
    this.sizes.unobserve(card);
    card.remove();
    this.paint();
    this.arrange();
  }

  show(card, isWanted) {
    const comment = this.comments.get(card);
    if (card.hidden === !isWanted && Boolean(comment.shown.length) === isWanted) return;
    card.hidden = !isWanted;
    undraw(comment.shown);
    for (const element of comment.shown) element.classList.remove("passage", "current", "pointed");
    comment.shown = isWanted ? draw(this.answer, comment.anchor) : [];
  }

  // With no writer's number, everybody's.
  showOnly(writer) {
    for (const card of this.comments.keys()) this.show(card, !writer || card.dataset.by === writer);
    this.arrange();
  }

  // Several comments can share a line of code, so the current one is painted last.
  paint() {
    const cards = [...this.comments.keys()];
    for (const card of [...cards, ...cards.filter((each) => each === this.current)]) {
      card.classList.toggle("current", card === this.current);
      for (const element of this.comments.get(card).shown.filter((each) => !each.matches("audio, video"))) {
        element.classList.add("passage");
        element.classList.toggle("current", card === this.current);
        element.dataset.colour = card.dataset.colour;
      }
    }
  }

  choose(card) {
    this.current = card;
    this.arrange();
  }

  // Choosing a comment moves it, so a mouse chooses only as it lets go. Otherwise its click would miss.
  pressed() {
    this.isPressed = true;
    addEventListener("mouseup", () => (this.isPressed = false), { once: true });
  }

  entered({ type, target }) {
    const card = target.closest(".comment");
    if (card && card !== this.current && (type === "input" || !this.isPressed)) this.choose(card);
  }

  // A comment and its passage light up together.
  pointAt(target) {
    for (const element of this.root.querySelectorAll(".pointed")) element.classList.remove("pointed");
    const own = target.closest(".comment");
    for (const [card, { shown }] of this.comments) {
      if (own ? card !== own : !shown.some((element) => element.contains(target))) continue;
      for (const element of [card, ...shown]) element.classList.add("pointed");
    }
  }

  clicked({ target, clientX: x, clientY: y }) {
    const card = target.closest(".comment");
    if (target.closest("[data-done], [data-delete]")) return;
    if (target.closest("[data-play]")) {
      const { anchor, shown } = this.comments.get(card);
      shown[0].currentTime = anchor.seconds;
      shown[0].scrollIntoView({ block: "nearest" });
      shown[0].play();
    }
    if (card) return this.choose(this.comments.has(card) ? card : null);
    if (target.closest("button, a, summary") || !getSelection().isCollapsed || this.root.matches(".choosing")) return;
    const isHit = (element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      return element.matches(".region") ? left <= x && x <= right && top <= y && y <= bottom : element.contains(target);
    };
    // Each click on a passage goes to the next of its comments.
    const hit = [...this.comments.keys()].filter((each) => this.comments.get(each).shown.some(isHit));
    this.choose(hit[(hit.indexOf(this.current) + 1) % hit.length]);
    this.current?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  // While a recording plays, the comment on the moment just past is the current one.
  follow(player) {
    if (this.current?.contains(document.activeElement) && document.activeElement.matches("textarea")) return;
    const isPast = ({ anchor, shown } = {}) => shown?.[0] === player && anchor.seconds <= player.currentTime;
    const card = [...this.root.querySelectorAll(".comment")].findLast((each) => isPast(this.comments.get(each)));
    if (card !== this.current) this.choose(card);
  }

  arrange() {
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    const hasMargin = this.comments.size > 0 && this.root.offsetWidth >= WIDE_ENOUGH * rem;
    if (hasMargin !== this.root.matches(".has-margin")) this.toggleMargin();
    this.paint();
    fitLayers(this.root);
    this.root.style.minHeight = hasMargin ? `${this.stack()}px` : "";
  }

  // The text wraps anew, and the passage in hand stays at its height in the window.
  toggleMargin() {
    const passage = this.comments.get(this.current)?.shown[0];
    const before = passage?.getBoundingClientRect().top;
    this.root.classList.toggle("has-margin");
    if (passage) scrollBy(0, passage.getBoundingClientRect().top - before);
  }

  // Each beside its passage, or as near as the others allow. The current one has its way. Returns their end.
  stack() {
    const origin = this.root.getBoundingClientRect().top;
    const cards = [...this.root.querySelectorAll(".comment")].filter((each) => each.checkVisibility());
    const places = cards.map((card) => {
      const passage = this.comments.get(card).shown[0]?.getBoundingClientRect();
      const top = passage?.top ?? this.answer.getBoundingClientRect().bottom;
      return { card, top: top - origin, height: card.offsetHeight + GAP };
    });
    places.sort((one, other) => one.top - other.top);
    for (let index = places.findIndex(({ card }) => card === this.current) - 1; index >= 0; index--) {
      places[index].top = Math.min(places[index].top, places[index + 1].top - places[index].height);
    }
    let end = 0;
    for (const { card, top, height } of places) {
      card.style.top = `${Math.max(top, end)}px`;
      end = Math.max(top, end) + height;
    }
    return end;
  }
}
