// One comment of the reader's own, which saves itself as it is typed. Until the server has it, local storage does.
// The protocol is in web/passage_comments.py.

import { LONGEST_PAUSE, PAUSE, post, replaceText, RETRY } from "../posting.js";

export const newKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

export class OwnComment {
  // `writing` has the `address` to save to, the `words` to say, the storage's `prefix` and the `margin`.
  constructor(writing, card, key, anchor) {
    Object.assign(this, { writing, card, key, anchor });
    this.area = card.querySelector("textarea");
    this.status = card.querySelector(".comment-end [role=status]");
    // The text that the server last confirmed, and then any sent since without an answer.
    this.bases = [this.area.defaultValue];
    // Each tab has a place of its own, so that one tab's saving never clears another's unsaved text.
    this.place = writing.prefix + newKey();

    this.area.addEventListener("input", () => this.changed());
    card.addEventListener("focusout", ({ relatedTarget }) => card.contains(relatedTarget) || this.left());
    card.querySelector("[data-delete]").addEventListener("click", () => {
      if (this.text.trim() && !confirm(writing.words.confirmDeleting)) return;
      this.delete();
      writing.done(this);
    });
  }

  get text() {
    return this.isDeleting ? "" : this.area.value;
  }

  get isUnsaved() {
    return this.bases.some((text) => text !== this.text);
  }

  show(state, reason = "") {
    const text = `${this.writing.words[state]} ${reason}`.trim();
    if (this.status.textContent !== text) this.status.textContent = text;
    this.card.classList.toggle("unsaved", !["saving", "saved"].includes(state));
  }

  // Returns whether the browser holds all that the server lacks.
  keep() {
    const { key, text, anchor, bases } = this;
    try {
      if (this.isUnsaved) localStorage.setItem(this.place, JSON.stringify({ key, text, anchor, bases }));
      else localStorage.removeItem(this.place);
      return true;
    } catch {
      return !this.isUnsaved;
    }
  }

  restore({ text, bases }) {
    this.bases = bases;
    if (text.trim()) this.area.value = text;
    else this.isDeleting = true;
    this.show("saving");
  }

  changed() {
    this.isDeleting = false;
    this.keep();
    if (!this.card.matches(".unsaved")) this.show("saving");
    this.waitingSince ??= Date.now();
    this.saveIn(Math.min(PAUSE, LONGEST_PAUSE - (Date.now() - this.waitingSince)));
  }

  left() {
    if (this.text.trim()) this.save();
    // Not at once, or the page would move under the click that left it.
    else if (document.hasFocus()) this.saveIn(PAUSE / 2);
  }

  delete() {
    this.isDeleting = true;
    this.keep();
    return this.save();
  }

  saveIn(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), delay);
  }

  // One request at a time, so that each starts from the text of the one before.
  save() {
    this.waitingSince = null;
    this.queue = Promise.resolve(this.queue).then(() => this.send());
    return this.queue;
  }

  async send() {
    const [sent, earlier] = [this.text, this.bases];
    // An empty comment is deleted only once its writer has left it.
    if (!sent.trim() && !this.isDeleting && this.card.contains(document.activeElement)) return;
    if (!this.isUnsaved) return this.settle(sent);
    this.bases = [earlier[0], ...new Set([...earlier.slice(1).slice(-3), sent])];
    this.keep();
    const fields = { key: this.key, text: sent, anchor: JSON.stringify(this.anchor), base: JSON.stringify(earlier) };
    const answer = await post(this.writing.address, fields);
    const { tooLong, gone } = this.writing.words;
    const error = answer.error ?? { 400: tooLong, 404: gone, 413: tooLong }[answer.status];
    if (answer.status === 200) {
      this.card.querySelector(".comment-warning").textContent = answer.warning;
      // If it was typed in meanwhile, another tab's words come with its next save.
      if (this.text !== sent) this.bases = [sent];
      else this.settle(answer.text);
    } else if (error) {
      [this.bases, this.isDeleting] = [earlier, false];
      this.show("refused", error);
    } else {
      if (answer.fullDisk) this.show("refused", answer.fullDisk);
      else this.show(answer.status === 403 ? "signedOut" : "offline");
      this.saveIn(RETRY);
    }
    this.keep();
  }

  settle(text) {
    this.bases = [text];
    if (!text) {
      this.isDeleting = true;
      return this.writing.forget(this);
    }
    this.isDeleting = false;
    if (this.area.value !== text) replaceText(this.area, text);
    if (this.status.textContent) this.show("saved");
  }
}
