// The reader's own comments on one answer: beginning one, and keeping track of those that are not saved yet.

import { announce } from "../app.js";
import { filled } from "../editor/text.js";
import { leftovers } from "../posting.js";
import { Chooser } from "./choosing.js";
import { clockTime } from "./passages.js";
import { offerToComment } from "./pointing.js";
import { newKey, OwnComment } from "./saving.js";

// Also those of answers that htmx has taken off the page, which go on trying.
const everyComment = new Set();
const unsaved = () => [...everyComment].filter((comment) => comment.isUnsaved);
const saveAll = () => Promise.all(unsaved().map((comment) => comment.save()));

export class Writing {
  constructor(margin) {
    const { root } = margin;
    Object.assign(this, { margin, root, address: root.dataset.address, tools: root.querySelector(".comment-tools") });
    this.words = this.tools.dataset;
    this.prefix = `comments ${root.dataset.writer} ${this.address} `;
    this.comments = new Map();
    for (const [card, { anchor }] of margin.comments) {
      if (card.dataset.keyOfComment) this.adopt(card, card.dataset.keyOfComment, anchor);
    }
    this.restore();
    this.chooser = new Chooser(this);
    offerToComment(this);
    this.tools.hidden = false;
  }

  adopt(card, key, anchor) {
    const comment = new OwnComment(this, card, key, anchor);
    this.comments.set(key, comment);
    everyComment.add(comment);
    const finish = () => {
      this.done(comment);
      comment.save();
    };
    card.querySelector("[data-done]").addEventListener("click", finish);
    // The page's own keys and its draft have nothing to do with a comment.
    card.addEventListener("keydown", (event) => {
      event.stopPropagation();
      const isDone = event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey));
      if (isDone && !event.isComposing) finish();
    });
    return comment;
  }

  add(key, anchor) {
    const card = this.root.querySelector(":scope > template").content.firstElementChild.cloneNode(true);
    card.querySelector(".comment-place").textContent = anchor ? this.describe(anchor) : "";
    this.margin.add(card, anchor);
    return this.adopt(card, key, anchor);
  }

  describe(anchor) {
    if (anchor.kind === "words") return `“${anchor.quote.slice(0, 120)}”`;
    if (anchor.kind === "lines") return filled(anchor.first === anchor.last ? this.words.lineOfCode : this.words.lines, anchor);
    return anchor.kind === "region" ? this.words.region : filled(this.words.moment, { time: clockTime(anchor.seconds) });
  }

  // `opener` gets the focus back afterwards.
  begin(anchor, opener = this.chooser.button) {
    getSelection().removeAllRanges();
    const comment = this.add(newKey(), anchor);
    comment.opener = opener;
    this.margin.choose(comment.card);
    comment.area.focus({ preventScroll: true });
    comment.card.scrollIntoView({ block: "nearest" });
  }

  done({ opener = this.chooser.button }) {
    opener.focus({ preventScroll: true });
    this.margin.choose(null);
  }

  forget(comment) {
    if (!everyComment.delete(comment)) return;
    this.comments.delete(comment.key);
    this.margin.remove(comment.card);
    this.root.dispatchEvent(new Event("change", { bubbles: true }));
  }

  // What a closed tab left unsaved. Where two of them left the same comment, the other waits for the next visit.
  restore() {
    for (const [place, kept] of leftovers(this.prefix)) {
      const comment = this.comments.get(kept.key) ?? this.add(kept.key, kept.anchor);
      if (comment.isUnsaved) continue;
      comment.restore(kept);
      if (comment.keep()) localStorage.removeItem(place);
      comment.save();
    }
    this.margin.arrange();
  }
}

addEventListener("online", saveAll);
document.addEventListener("visibilitychange", saveAll);
document.addEventListener("htmx:beforeRequest", saveAll);
addEventListener("beforeunload", (event) => unsaved().length && event.preventDefault());

// A review is finished, and a score is saved, only once the comments beside it are safe.
async function saveFirst(event) {
  const { target: form, submitter } = event;
  const waiting = () => unsaved().filter((comment) => comment.card.isConnected);
  if (!waiting().length || !form.matches("[data-autosave], [data-scoring]")) return;
  event.preventDefault();
  event.stopPropagation();
  await Promise.all(waiting().map((comment) => (comment.text.trim() ? comment.save() : comment.delete())));
  const [failed] = waiting();
  if (!failed) return setTimeout(() => form.requestSubmit(submitter));
  announce(failed.writing.words.unsaved);
  failed.area.focus();
}

addEventListener("submit", saveFirst, { capture: true });
