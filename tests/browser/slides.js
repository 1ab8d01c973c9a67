// What is wrong with the slide on the screen, as a list of sentences. It knows nothing of how the
// slide was laid out: it reads the boxes of the text and of the pictures.
() => {
  const faults = new Set();
  const cells = [...document.querySelectorAll(".rtedu-show :is(.rtedu-slide > header, .rtedu-cell)")];
  const least = 0.02 * innerHeight;
  const describe = (node) => (node.alt || node.ariaLabel || node.textContent).trim().slice(0, 40);
  const isBroken = (part) => [...part.getClientRects()].some((box, _, [first]) => box.top > first.bottom - 2);

  // "hidden" for rows that a list scrolls to, else "cut" or "whole".
  function visibility(box, element) {
    const inside = (outer) =>
      box.left >= outer.left - 2 && box.right <= outer.right + 2 &&
      box.top >= outer.top - 3 && box.bottom <= outer.bottom + 3;
    for (let node = element; node; node = node.parentElement) {
      const style = getComputedStyle(node);
      const outer = node.getBoundingClientRect();
      if (style.overflow !== "visible" && style.display !== "inline") {
        if (outer.height < 2) return "hidden"; // as text for screen readers is
        if (!inside(outer)) return node.matches(".rtedu-inspector .tree") ? "hidden" : "cut";
      }
      if (style.position === "fixed") break;
    }
    return inside({ left: 0, top: 0, right: innerWidth, bottom: innerHeight }) ? "whole" : "cut";
  }

  const boxes = { text: [], picture: [] };
  function check(kind, box, element, size, name) {
    if (!box.width || !element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return;
    const seen = visibility(box, element);
    if (seen === "hidden") return;
    if (seen === "cut") faults.add(`cut off: ${name}`);
    if (size < least) faults.add(`text of ${(100 * size / innerHeight).toFixed(2)}%: ${name}`);
    boxes[kind].push({ box, name, element });
  }
  const fontSize = (element) =>
    parseFloat(getComputedStyle(element).fontSize) * (element.getScreenCTM?.().a ?? 1);

  for (const cell of cells) {
    const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const [node, range] = [walker.currentNode, document.createRange()];
      const element = node.parentElement;
      if (!node.data.trim() || element.closest("mjx-container")) continue;
      range.selectNode(node);
      for (const box of range.getClientRects()) check("text", box, element, fontSize(element), describe(node));
      for (const word of node.data.matchAll(/\w+/g)) {
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        if (isBroken(range)) faults.add(`a broken word: ${word[0]}`);
      }
    }
    for (const element of cell.querySelectorAll("mjx-c, input:not([type=color], [type=checkbox]), select")) {
      const name = describe(element.closest("mjx-container") ?? element);
      check("text", element.getBoundingClientRect(), element, fontSize(element), name);
    }
    for (const element of cell.querySelectorAll(".jp-OutputArea :is(img, canvas)")) {
      const box = element.getBoundingClientRect();
      const { lettering, width = element.getAttribute("width") } = element.dataset;
      const size = Number(lettering) ? (lettering * box.width) / width : Infinity;
      check("picture", box, element, size, describe(element));
    }
    for (const formula of [...cell.querySelectorAll("mjx-container mjx-math")].filter(isBroken)) {
      faults.add(`a broken formula: ${describe(formula)}`);
    }
    for (const formula of cell.querySelectorAll("mjx-container:not([display])")) {
      const [next, mark] = [formula.nextSibling, document.createRange()];
      if (!/^[.,:;?、。]/.test(next?.data ?? "")) continue;
      mark.setStart(next, 0);
      mark.setEnd(next, 1);
      if (mark.getBoundingClientRect().left < formula.getBoundingClientRect().right - 2) {
        faults.add(`punctuation starts a line: ${describe(formula)}`);
      }
    }
    for (const line of cell.querySelectorAll(".cm-line")) {
      if (line.offsetHeight > 2 * fontSize(line)) faults.add(`a broken line of code: ${describe(line)}`);
    }
    for (const caption of cell.querySelectorAll("figcaption, option, .widget-label, .rtedu-status")) {
      if (/[a-z]{2}_[a-z]|\^|\*\*/.test(caption.textContent)) faults.add(`code in a caption: ${describe(caption)}`);
    }
    for (const error of cell.querySelectorAll("mjx-merror, .rtedu-failed")) {
      faults.add(`an error: ${describe(error)}`);
    }
  }

  const area = ({ box }) => box.width * box.height;
  const total = (parts) => parts.reduce((sum, part) => sum + area(part), 0);
  const prose = boxes.text.filter(({ element }) => !element.closest(".rtedu-answer"));
  const drawings = [...document.querySelectorAll(".rtedu-show svg[role=img]")].map((svg) => ({ box: svg.getBoundingClientRect() }));
  if (boxes.picture.length && total([...boxes.picture, ...drawings]) < total(prose)) {
    faults.add("the text is larger than the picture");
  }
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 3 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  const labels = boxes.text.filter(({ element }) => element.matches("svg text"));
  for (const [parts, others] of [[boxes.text, boxes.picture], [labels, labels]]) {
    for (const part of parts) {
      if (others.some((other) => other !== part && overlap(part.box, other.box))) {
        faults.add(`overlaps: ${part.name}`);
      }
    }
  }
  if (!boxes.text.length && !boxes.picture.length) faults.add("the slide is empty");
  return [...faults];
}
