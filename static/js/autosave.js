// Saves every <form data-autosave="URL"> as it is typed. Until the server has the text, local storage does.
// The markup is components/autosave.html. The server does the merging: see web/autosave.py.

import { leftovers, LONGEST_PAUSE, PAUSE, post, replaceText, RETRY } from "./posting.js";

const PAUSE_WHEN_CLOSED = 60000;

const storagePrefix = (writer, address) => `autosave ${writer} ${address} `;

// Not its value now: on a slow connection, people type before this script has arrived.
function asServed(field) {
  if (field.options) return ([...field].find((option) => option.defaultSelected) ?? field[0]).value;
  if (field.type && field.type !== "radio") return field.defaultValue;
  return (field.type ? [field] : [...field]).find((radio) => radio.defaultChecked)?.value ?? "";
}

class Autosave {
  constructor(form) {
    this.form = form;
    this.root = form.querySelector(".autosave");
    this.status = this.root.querySelector("[role=status]");
    this.aside = this.root.querySelector("[data-aside]");
    this.prefix = storagePrefix(this.root.dataset.writer, form.dataset.autosave);
    // Each tab has a key of its own, so that one tab's saving never clears another's unsaved text.
    this.key = this.prefix + crypto.getRandomValues(new Uint32Array(2)).join("");
    // For each field, the text that the server last confirmed, and then any sent since without an answer.
    this.bases = Object.fromEntries(this.fields.map(({ name }) => [name, [asServed(form.elements[name])]]));
    Object.assign(this.bases, JSON.parse(form.elements.base.value || "{}"));
    // The notice beside each field that is in conflict. Such a field waits, while the others are saved.
    this.conflicts = new Map();

    form.addEventListener("input", ({ target }) => target.closest(".comment") || this.changed());
    form.addEventListener("submit", (event) => this.submitting(event));
    this.aside.querySelector("button").addEventListener("click", () => this.setAside(""));
    addEventListener("online", () => this.save());
    document.addEventListener("visibilitychange", () => this.save());
    addEventListener("beforeunload", (event) => {
      if (this.unsaved.length && !this.isLeaving) event.preventDefault();
    });
    this.root.querySelector("[data-sign-in]").addEventListener("click", () => (this.isLeaving = this.keep()));
    this.root.querySelector("[data-show-conflict]").addEventListener("click", () => this.showConflict());

    this.show("idle");
    this.restore();
    this.save();
  }

  get fields() {
    const types = ["textarea", "text", "number", "radio", "select-one"];
    return [...this.form.elements].filter((field) => field.name && types.includes(field.type));
  }

  // The names of the fields whose text the server may lack.
  get unsaved() {
    const values = this.read();
    return Object.keys(values).filter((name) => this.bases[name].some((text) => text !== values[name]));
  }

  read() {
    return Object.fromEntries(this.fields.map(({ name }) => [name, this.form.elements[name].value]));
  }

  write(name, value) {
    for (const field of this.fields.filter((field) => field.name === name)) {
      if (field.type === "radio") field.checked = field.value === value;
      else if (field.type === "textarea") replaceText(field, value);
      else field.value = value;
    }
  }

  baseOf(names) {
    return JSON.stringify(Object.fromEntries(names.map((name) => [name, this.bases[name]])));
  }

  show(state, reason = "") {
    if (this.conflicts.size && ["saving", "saved"].includes(state)) state = "conflict";
    const text = `${this.status.dataset[state]} ${reason}`.trim();
    if (this.status.textContent !== text) this.status.textContent = text;
    this.isFailing = !["idle", "saving", "saved"].includes(state);
    this.status.parentElement.classList.toggle("error", this.isFailing);
    this.root.querySelector("[data-sign-in]").hidden = state !== "signedOut";
    this.root.querySelector("[data-show-conflict]").hidden = state !== "conflict";
  }

  // Returns whether the browser now holds everything that the server lacks.
  keep() {
    const { unsaved, other } = this;
    const values = unsaved.length ? this.read() : null;
    const kept = { values, base: this.baseOf(unsaved), revision: this.form.elements.revision.value, other };
    try {
      if (values || other) localStorage.setItem(this.key, JSON.stringify(kept));
      else localStorage.removeItem(this.key);
      return true;
    } catch {
      return false;
    }
  }

  restore() {
    for (const [key, { values, base, other }] of leftovers(this.prefix)) {
      const [shown, unsaved, bases] = [this.read(), this.unsaved, base && JSON.parse(base)];
      for (const [name, value] of Object.entries(values ?? {})) {
        if (value === shown[name] || (bases && !bases[name])) continue;
        if (name in shown && !unsaved.includes(name)) {
          this.write(name, value);
          this.bases[name] = bases ? bases[name] : [""];
        } else if (value) this.setAside(value);
      }
      if (other) this.setAside(other);
      if (this.keep()) localStorage.removeItem(key);
    }
  }

  // For unsaved text that has no place in the form. An empty text discards it.
  setAside(text) {
    if (!text) this.other = "";
    else if (!this.other?.includes(text)) this.other = [this.other, text].filter(Boolean).join("\n\n");
    this.aside.hidden = !this.other;
    this.aside.querySelector("textarea").value = this.other;
    this.keep();
  }

  changed() {
    this.isLeaving = false;
    this.keep();
    if (!this.isFailing) this.show("saving");
    this.waitingSince ??= Date.now();
    const waited = Date.now() - this.waitingSince;
    this.saveIn(this.isClosed ? PAUSE_WHEN_CLOSED - waited : Math.min(PAUSE, LONGEST_PAUSE - waited));
  }

  saveIn(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), delay);
  }

  // One request at a time, so that each starts from the text of the one before.
  save(options = {}) {
    this.waitingSince = null;
    this.queue = Promise.resolve(this.queue).then(() => this.send(options));
    return this.queue;
  }

  async send({ keepBoth }) {
    const names = this.unsaved.filter((name) => name === keepBoth || !this.conflicts.has(name));
    if (this.isLeaving) return;
    if (!names.length && !keepBoth) {
      if (this.isFailing || this.status.textContent === this.status.dataset.saving) this.show("saved");
      return;
    }
    const [sent, earlier] = [this.read(), { ...this.bases }];
    const fields = { ...sent, revision: this.form.elements.revision.value, base: this.baseOf(names) };
    for (const name of names) {
      const [confirmed, ...unanswered] = this.bases[name];
      this.bases[name] = [confirmed, ...new Set([...unanswered.slice(-3), sent[name]])];
    }
    this.keep();
    const answer = await post(this.form.dataset.autosave, { ...fields, ...(keepBoth && { keep_both: "yes" }) });
    const { tooLong, gone } = this.status.dataset;
    const error = answer.error ?? { 400: tooLong, 404: gone, 413: tooLong }[answer.status];
    this.isClosed = answer.is_kept;
    if (answer.status === 200) {
      this.conflicts.get(keepBoth)?.remove();
      this.conflicts.delete(keepBoth);
      this.takeSaved(answer, sent, names);
    } else if (answer.status === 409) {
      this.bases = earlier;
      for (const name of answer.conflicts) this.addConflict(name, answer.values[name] ?? "");
      this.show("saving");
      this.saveIn(answer.conflicts.length ? 0 : PAUSE);
    } else if (error) {
      this.bases = earlier;
      this.show("refused", error);
    } else {
      if (answer.fullDisk) this.show("refused", answer.fullDisk);
      else this.show(answer.status === 403 ? "signedOut" : "offline");
      this.saveIn(RETRY);
    }
    this.keep();
  }

  // Takes in what others have saved. A field that was typed in meanwhile gets that with its next save.
  takeSaved({ revision, values }, sent, savedNames) {
    const current = this.read();
    for (const name of Object.keys(sent).filter((name) => !this.conflicts.has(name))) {
      if (current[name] === sent[name]) {
        const value = values?.[name] ?? sent[name];
        if (value !== sent[name]) this.write(name, value);
        this.bases[name] = [value];
      } else if (savedNames.includes(name)) this.bases[name] = [sent[name]];
    }
    this.form.elements.revision.value = revision;
    this.show(this.unsaved.length ? "saving" : "saved");
  }

  addConflict(name, theirs) {
    const field = this.form.elements[name];
    const notice = this.root.querySelector("template").content.firstElementChild.cloneNode(true);
    notice.querySelector("textarea").value = theirs;
    notice.querySelector("button").addEventListener("click", () => {
      field.focus();
      this.save({ keepBoth: name });
    });
    this.conflicts.get(name)?.remove();
    this.conflicts.set(name, notice);
    field.after(notice);
  }

  showConflict() {
    const [notice] = this.conflicts.values();
    notice.focus();
    notice.scrollIntoView({ block: "center" });
  }

  async submitting(event) {
    // At a deadline a hand-in cannot wait for a save, and the server merges it as it would a save.
    if (this.isLeaving || ("atOnce" in (event.submitter?.dataset ?? {}) && !this.conflicts.size)) {
      this.form.elements.base.value = this.baseOf(this.unsaved);
      // The question that a late hand-in asks may still stop it.
      setTimeout(() => (this.isLeaving = !event.defaultPrevented));
      return;
    }
    event.preventDefault();
    event.stopPropagation();
    await this.save();
    // Files go ahead despite a conflict, which the next page shows again.
    const hasFiles = [...this.form.elements].some((field) => field.files?.length);
    if (this.conflicts.size && !hasFiles) return this.showConflict();
    this.isLeaving = true;
    // A form ignores a request to submit while its last submit event is still being handled.
    setTimeout(() => this.form.requestSubmit(event.submitter));
  }
}

// On a page whose editor has closed, the server keeps what this browser still holds.
async function sendLeftovers({ dataset: { writer, autosaveClosed: address } }) {
  for (const [key, { values, base, revision }] of leftovers(storagePrefix(writer, address))) {
    const answer = values && (await post(address, { ...values, revision, base: base ?? "" }));
    if (answer?.status === 200 || answer?.is_kept) localStorage.removeItem(key);
  }
}

for (const form of document.querySelectorAll("form[data-autosave]")) new Autosave(form);
document.querySelectorAll("[data-autosave-closed]").forEach(sendLeftovers);
