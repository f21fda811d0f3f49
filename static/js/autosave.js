// Saves every <form data-autosave="URL"> as it is typed. Until the server has the text, local storage does.
// The markup is components/autosave.html, and the protocol is in web/autosave.py.

const PAUSE = 1000;
const LONGEST_PAUSE = 8000;
const RETRY = 5000;
const TIMEOUT = 15000;

const differ = (a, b) => Object.keys({ ...a, ...b }).some((name) => (a[name] ?? "") !== (b[name] ?? ""));

class Autosave {
  constructor(form) {
    this.form = form;
    this.root = form.querySelector(".autosave");
    this.status = this.root.querySelector("[role=status]");
    this.aside = this.root.querySelector("[data-aside]");
    this.revision = form.elements.revision;
    this.prefix = `autosave ${this.root.dataset.writer} ${form.dataset.autosave} `;
    // Each tab has a key of its own, so that one tab's saving never clears another's unsaved text.
    this.key = this.prefix + crypto.getRandomValues(new Uint32Array(2)).join("");
    this.saved = "unsaved" in this.root.dataset ? null : this.read();
    // What was sent without an answer. It may have been saved, and is then no reason for a conflict.
    this.unanswered = [];

    form.addEventListener("input", () => this.changed());
    form.addEventListener("submit", (event) => this.submitting(event));
    this.aside.addEventListener("click", ({ target }) => this.choose(target));
    addEventListener("online", () => this.save());
    document.addEventListener("visibilitychange", () => this.save());
    addEventListener("beforeunload", (event) => {
      if (this.isUnsaved && !this.isLeaving) event.preventDefault();
    });
    this.root.querySelector("[data-sign-in]").addEventListener("click", () => (this.isLeaving = this.keep()));

    this.show("idle");
    this.restore();
    this.save();
  }

  get fields() {
    const types = ["textarea", "text", "number", "radio", "select-one"];
    return [...this.form.elements].filter((field) => field.name && types.includes(field.type));
  }

  get isUnsaved() {
    return !this.saved || differ(this.read(), this.saved);
  }

  read() {
    const filled = this.fields.filter((field) => field.type !== "radio" || field.checked);
    return Object.fromEntries(filled.map((field) => [field.name, field.value]));
  }

  write(values) {
    for (const field of this.fields) {
      if (field.type === "radio") field.checked = values[field.name] === field.value;
      else field.value = values[field.name] ?? "";
    }
  }

  show(state, reason = "") {
    const isFault = !["idle", "saving", "saved"].includes(state);
    const text = `${this.status.dataset[state]} ${reason}`.trim();
    if (this.status.textContent !== text) this.status.textContent = text;
    this.status.parentElement.classList.toggle("error", isFault);
    this.root.querySelector("[data-sign-in]").hidden = state !== "signedOut";
    this.isFailing = isFault;
  }

  // Returns whether the browser now holds everything that the server lacks.
  keep() {
    const values = this.isUnsaved ? this.read() : null;
    const kept = { values, revision: this.revision.value, unanswered: this.unanswered, other: this.other };
    try {
      if (values || this.other) localStorage.setItem(this.key, JSON.stringify(kept));
      else localStorage.removeItem(this.key);
      return true;
    } catch {
      return false;
    }
  }

  restore() {
    let keys = [];
    try {
      keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    } catch {
      return;
    }
    for (const key of keys) {
      const { values, revision, unanswered, other } = JSON.parse(localStorage.getItem(key));
      const isNews = values && differ(values, this.read());
      if (isNews && !this.isUnsaved) {
        // Saving it under the revision that it started from lets the server judge whether it is stale.
        this.write(values);
        this.revision.value = revision;
        this.unanswered = unanswered;
      } else if (isNews) {
        this.setAside(this.textOf(values));
      }
      if (other) this.setAside(other);
      if (this.keep()) localStorage.removeItem(key);
    }
  }

  changed() {
    this.isLeaving = false;
    this.keep();
    if (this.newer) return;
    if (!this.isFailing) this.show("saving");
    this.waitingSince ??= Date.now();
    this.saveIn(Math.min(PAUSE, this.waitingSince + LONGEST_PAUSE - Date.now()));
  }

  saveIn(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), delay);
  }

  // One request at a time, so that each starts from the revision of the one before.
  save() {
    this.waitingSince = null;
    this.queue = Promise.resolve(this.queue).then(() => this.send());
    return this.queue;
  }

  async send() {
    if (this.newer) return;
    if (!this.isUnsaved && !this.unanswered.length) {
      if (this.isFailing || this.status.textContent === this.status.dataset.saving) this.show("saved");
      return;
    }
    const values = this.read();
    const earlier = this.unanswered;
    if (earlier.every((each) => differ(each, values))) this.unanswered = [...earlier.slice(-3), values];
    this.keep();
    const { status, revision, error, values: theirs } = await this.post(values);
    if (status === 200) {
      this.revision.value = revision;
      this.saved = values;
      this.unanswered = [];
      this.show(this.isUnsaved ? "saving" : "saved");
    } else if (status === 409 && this.unanswered.some((each) => !differ(each, theirs))) {
      this.revision.value = revision;
      this.saved = theirs;
      this.unanswered = [];
      this.show("saving");
      return this.send();
    } else if (status === 409) {
      this.newer = { revision, values: theirs };
      this.show("conflict");
      this.showAside();
    } else if (error) {
      this.unanswered = earlier;
      this.show("refused", error);
    } else {
      this.show(status === 403 ? "signedOut" : "offline");
      this.saveIn(RETRY);
    }
    this.keep();
  }

  async post(values) {
    // Signing in again, in any tab, changes the token.
    const token = this.form.elements.csrfmiddlewaretoken;
    token.value = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? token.value;
    const body = new URLSearchParams({ ...values, revision: this.revision.value, [token.name]: token.value });
    try {
      const response = await fetch(this.form.dataset.autosave, {
        method: "POST",
        body,
        headers: { Accept: "application/json, text/plain" },
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT),
      });
      const [{ status }, type] = [response, response.headers.get("Content-Type")];
      if (response.type === "opaqueredirect" || status === 403) return { status: 403 };
      if (type === "application/json") return { status, ...(await response.json()) };
      if (status === 400 && type.startsWith("text/plain")) return { error: await response.text() };
      const { tooLong, gone } = this.status.dataset;
      return { error: { 400: tooLong, 404: gone, 413: tooLong }[status] };
    } catch {
      return {};
    }
  }

  async submitting(event) {
    if (this.isLeaving) return;
    event.preventDefault();
    event.stopPropagation();
    await this.save();
    if (this.newer) return this.aside.focus();
    this.isLeaving = true;
    // A form ignores a request to submit while its last submit event is still being handled.
    setTimeout(() => this.form.requestSubmit(event.submitter));
  }

  textOf(values) {
    const mine = this.read();
    const areas = this.fields.filter(({ type, name }) => type === "textarea" && values[name] !== mine[name]);
    return areas.map(({ name }) => values[name]).filter(Boolean).join("\n\n");
  }

  setAside(text) {
    if (!this.other?.includes(text)) this.other = [this.other, text].filter(Boolean).join("\n\n");
    this.showAside();
  }

  showAside() {
    const text = this.newer ? this.textOf(this.newer.values) : this.other;
    this.aside.hidden = !this.newer && !text;
    this.aside.querySelector("textarea").value = text ?? "";
    for (const part of this.aside.querySelectorAll("[data-choice]")) part.hidden = !this.newer;
    this.aside.querySelector("[data-discard]").hidden = Boolean(this.newer);
  }

  choose({ dataset: { choice, discard } }) {
    if (discard !== undefined) this.other = "";
    else if (choice) this.resolve(choice);
    else return;
    this.showAside();
    this.keep();
  }

  resolve(choice) {
    const mine = this.read();
    const theirs = this.newer.values;
    this.revision.value = this.newer.revision;
    this.saved = theirs;
    this.unanswered = [];
    this.newer = null;
    this.write(choice === "both" ? this.merged(mine, theirs) : { mine, theirs }[choice]);
    if (choice !== "both") this.setAside(this.textOf(choice === "mine" ? theirs : mine));
    this.show("saving");
    this.fields[0].focus();
    this.save();
  }

  // The other text, and then the lines that only this tab has.
  merged(mine, theirs) {
    const values = { ...theirs, ...mine };
    for (const { name } of this.fields.filter((field) => field.type === "textarea")) {
      const [own, other] = [mine[name], theirs[name] ?? ""];
      const [ownLines, otherLines] = [own.split("\n"), other.split("\n")];
      const fork = ownLines.findIndex((line, place) => line !== otherLines[place]);
      if (own.includes(other)) values[name] = own;
      else if (other.includes(own)) values[name] = other;
      else values[name] = `${other}\n\n${ownLines.slice(fork).join("\n")}`;
    }
    return values;
  }
}

for (const form of document.querySelectorAll("form[data-autosave]")) new Autosave(form);
