// Attaches files as soon as they are chosen, one after the other, while the student goes on writing.
// The markup is student/work/files.html.

import { announce } from "./app.js";

const CLOSE_TO_DEADLINE = 10 * 60 * 1000;
const openedAt = Date.now();
const unfinished = new Set();
let queue = Promise.resolve();
let needsLook = false; // A file was refused, or came with something that its author should read.
let waitingButton;

class Upload {
  constructor(input, file) {
    Object.assign(this, { input, file, field: input.closest(".field"), request: new XMLHttpRequest() });
    this.row = this.field.querySelector("template").content.firstElementChild.cloneNode(true);
    this.words = this.row.dataset;
    this.row.querySelector("bdi").textContent = file.name;
    this.row.querySelector("button").addEventListener("click", () => this.cancel());
    this.field.querySelector(".uploads").append(this.row);
    if (file.size > input.dataset.megabytes * 1024 ** 2) return void this.fail(this.words.tooLarge);
    this.show(this.words.sending, 0);
    unfinished.add(this);
    queue = queue.then(() => unfinished.has(this) && this.send());
  }

  show(text, share) {
    const [status, bar] = [this.row.querySelector("span"), this.row.querySelector("progress")];
    if (status.textContent !== text) status.textContent = text;
    if (share === undefined) bar.removeAttribute("value");
    else bar.value = share;
  }

  send() {
    const { request } = this;
    const body = new FormData();
    body.append("file", this.file);
    request.open("POST", this.input.dataset.upload);
    request.setRequestHeader("X-CSRFToken", this.input.form.elements.csrfmiddlewaretoken.value);
    request.setRequestHeader("Accept", "text/plain");
    request.upload.onprogress = ({ loaded, total }) => this.show(this.words.sending, loaded / total);
    request.upload.onload = () => {
      this.show(this.words.cleaning);
      this.row.querySelector("button").hidden = true;
    };
    request.send(body);
    return new Promise((done) => (request.onloadend = () => done(this.finish())));
  }

  finish() {
    const { request } = this;
    if (!unfinished.delete(this)) return;
    if (request.status === 200 && request.responseURL.endsWith(this.input.dataset.upload)) {
      const list = this.field.querySelector("[data-attached]");
      list.innerHTML = request.responseText;
      needsLook ||= Boolean(list.querySelector("li:last-child .caution"));
      this.row.remove();
    } else if (request.status === 413) this.fail(this.words.tooLarge);
    else if (request.getResponseHeader("Content-Type")?.startsWith("text/plain")) {
      this.fail(request.responseText, { namesFile: true });
    } else this.fail(this.words.failed);
  }

  fail(reason, { namesFile } = {}) {
    this.row.className = "notice error";
    this.row.textContent = namesFile ? reason : `${this.file.name}: ${reason}`;
    needsLook = true;
  }

  cancel() {
    unfinished.delete(this);
    waitingButton = null;
    this.request.abort();
    this.row.remove();
  }
}

// Close to the deadline, what is left goes with the form, whose one request counts from when it began.
function sendWithForm() {
  for (const [input, uploads] of Map.groupBy(unfinished, (upload) => upload.input)) {
    const chosen = new DataTransfer();
    for (const upload of uploads) {
      chosen.items.add(upload.file);
      upload.cancel();
    }
    input.files = chosen.files;
  }
}

async function submitting(event) {
  const [first] = unfinished;
  if (!first) return;
  if (openedAt + first.input.dataset.secondsLeft * 1000 - Date.now() < CLOSE_TO_DEADLINE) return sendWithForm();
  event.preventDefault();
  event.stopImmediatePropagation();
  announce(first.words.waiting);
  [waitingButton, needsLook] = [event.submitter, false];
  while (unfinished.size) await queue;
  const button = waitingButton;
  waitingButton = null;
  if (needsLook && button?.value.startsWith("hand-in")) announce(first.words.check);
  else if (button?.isConnected) button.form.requestSubmit(button);
}

function uploadChosen(input) {
  for (const old of input.closest(".field").querySelectorAll(".uploads .error")) old.remove();
  for (const file of input.files) new Upload(input, file);
  input.value = "";
}

for (const input of document.querySelectorAll("input[data-upload]")) {
  input.nextElementSibling.hidden = true;
  input.addEventListener("change", () => uploadChosen(input));
  uploadChosen(input); // Files may have been chosen while this script was loading.
}
// Before the form's own listeners, which would save and leave.
addEventListener("submit", (event) => event.target.id === "work" && submitting(event), { capture: true });
addEventListener("beforeunload", (event) => unfinished.size && event.preventDefault());
