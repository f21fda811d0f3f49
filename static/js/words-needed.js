// Counts the different words in a review's comments as they are typed, as word_count.py does.

import { filled } from "./editor/text.js";

const note = document.getElementById("words-needed");
const { pattern, needed, short, enough } = note.dataset;
const word = new RegExp(pattern, "gu");
const form = note.closest("form");

function plainWords(text) {
  const found = (text.normalize("NFC").match(word) ?? []).map((each) => each.normalize("NFKC").toLowerCase());
  return found.filter((each) => /[\p{L}\p{N}]/u.test(each)).map((each) => each.replace(/[^\p{L}\p{M}\p{N}]/gu, ""));
}

function show() {
  const words = new Set([...form.querySelectorAll("textarea")].flatMap((area) => plainWords(area.value))).size;
  note.querySelector("strong").textContent = words >= Number(needed) ? enough : filled(short, { words });
}

// Comments on passages come and go without being typed in.
for (const event of ["input", "change", "focusin", "click"]) form.addEventListener(event, show);
window.addEventListener("load", show);
show();
