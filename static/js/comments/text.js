// The characters of a block as its reader sees them, which submissions/shown_text.py counts alike.
// The server counts code points, and a JavaScript string their halves, so places are converted at the border.

const ENDS_A_LINE = "p, li, td, th, caption, h3, h4, h5, h6";
const NO_TEXT_HERE = "table, thead, tbody, tfoot, tr, ul, ol, div, blockquote";

export const textRootOf = (block) => (block.matches("[data-text]") ? block : block.querySelector("[data-text]"));

export class BlockText {
  constructor(root) {
    this.root = root;
    this.text = "";
    // A text node, or a whole formula, with where its characters begin and end.
    this.pieces = [];
    this.read(root);
  }

  read(parent) {
    for (const node of parent.childNodes) {
      if (node.nodeType === Node.TEXT_NODE || node.localName === "math") {
        this.pieces.push({ node, start: this.text.length, end: this.text.length + node.textContent.length });
        this.text += node.textContent;
      } else if (node.localName === "br") {
        if (!node.nextSibling?.textContent.startsWith("\n")) this.text += "\n";
      } else if (node.matches?.(":not(.comment, .comment-here, .regions)")) {
        this.read(node);
        if (node.matches(ENDS_A_LINE)) this.text += "\n";
      }
    }
  }

  // The part of a selection that lies here, without the spaces around it.
  spanOf(range) {
    const touched = this.pieces.filter(({ node }) => range.intersectsNode(node));
    if (!touched.length) return null;
    const [first, last] = [touched[0], touched.at(-1)];
    const start = first.start + (first.node === range.startContainer && first.node.data ? range.startOffset : 0);
    const end = last.node === range.endContainer && last.node.data ? last.start + range.endOffset : last.end;
    return this.trimmed(start, end);
  }

  trimmed(start, end) {
    const words = this.text.slice(start, end);
    if (!words.trim()) return null;
    return { start: end - words.trimStart().length, end: start + words.trimEnd().length };
  }

  anchorOf({ start, end }) {
    const [before, quote] = [[...this.text.slice(0, start)].length, this.text.slice(start, end)];
    return { kind: "words", start: before, end: before + [...quote].length, quote };
  }

  // Should this browser read the markup otherwise than the server, the quote still finds its words.
  find({ start, quote }) {
    const expected = [...this.text].slice(0, start).join("").length;
    const [after, before] = [this.text.indexOf(quote, expected), this.text.lastIndexOf(quote, expected)];
    const found = before < 0 || (after >= 0 && after - expected < expected - before) ? after : before;
    return found < 0 ? null : { start: found, end: found + quote.length };
  }

  // Sentences or words. None ends inside a formula.
  units(granularity) {
    const formulas = this.pieces.filter(({ node }) => node.localName === "math");
    const units = [];
    for (const { index, segment, isWordLike } of new Intl.Segmenter([], { granularity }).segment(this.text)) {
      const span = this.trimmed(index, index + segment.length);
      if (!span) continue;
      const touched = formulas.filter(({ start, end }) => start < span.end && span.start < end);
      if (isWordLike === false && !touched.length) continue;
      span.start = Math.min(span.start, touched[0]?.start ?? Infinity);
      span.end = Math.max(span.end, touched.at(-1)?.end ?? 0);
      if (span.start < units.at(-1)?.end) units.at(-1).end = span.end;
      else units.push(span);
    }
    return units;
  }

  rectanglesOf({ start, end }) {
    return this.within(start, end).flatMap((piece) => [...this.rangeOf(piece, start, end).getClientRects()]);
  }

  // Returns the marks. This object no longer describes the page afterwards.
  mark({ start, end }) {
    const isLayout = ({ node }) => !node.textContent.trim() && node.parentElement.matches(NO_TEXT_HERE);
    return this.within(start, end)
      .filter((piece) => !isLayout(piece))
      .map((piece) => {
        const mark = document.createElement("mark");
        this.rangeOf(piece, start, end).surroundContents(mark);
        return mark;
      });
  }

  within(start, end) {
    return this.pieces.filter((piece) => piece.start < end && start < piece.end && piece.start < piece.end);
  }

  rangeOf({ node, start: offset }, start, end) {
    const range = new Range();
    range.selectNode(node);
    if (node.data) {
      range.setStart(node, Math.max(0, start - offset));
      range.setEnd(node, Math.min(node.length, end - offset));
    }
    return range;
  }
}
