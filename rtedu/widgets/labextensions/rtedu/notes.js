// Speaker notes are for the lecturer, so a lesson hides them until the View menu asks for them.
import { slideType } from "./outline.js";
import { say } from "./words.js";

export const NOTES_COMMAND = "rtedu:show-notes";
const HIDDEN = "rtedu-hidden-note";

const wanted = () => localStorage.getItem(NOTES_COMMAND) === "true";

// Notes in a notebook that is no lesson stay in sight, unless their author folded them away.
function mark({ content, context }) {
  const inLessons = /(^|\/)lessons\//.test(context.path);
  for (const cell of content.widgets) {
    const isNote = cell.model.type === "markdown" && slideType(cell) === "notes";
    const isPrivate = isNote && (inLessons || cell.model.sharedModel.getSource().startsWith("<details"));
    cell.toggleClass(HIDDEN, isPrivate && !wanted());
  }
}

// The arrow keys and Shift+Enter pass over a hidden note, so that no key can change it unseen.
function passOver(notebook) {
  let last = 0;
  function moveOn() {
    const [cells, index] = [notebook.widgets, notebook.activeCellIndex];
    if (cells[index]?.hasClass(HIDDEN) && !notebook.isSelected(cells[index])) {
      const below = cells.findIndex((cell, place) => place > index && !cell.hasClass(HIDDEN));
      const above = cells.findLastIndex((cell, place) => place < index && !cell.hasClass(HIDDEN));
      const hadFocus = notebook.node.contains(document.activeElement);
      notebook.activeCellIndex = (index < last ? [above, below] : [below, above]).find((i) => i >= 0) ?? index;
      if (hadFocus) notebook.activeCell.node.focus();
    }
    last = notebook.activeCellIndex;
  }
  notebook.activeCellChanged.connect(() => queueMicrotask(moveOn));
}

export function hideNotes({ commands }, notebooks) {
  commands.addCommand(NOTES_COMMAND, {
    label: () => say("Show Speaker Notes"),
    isToggled: wanted,
    execute() {
      localStorage.setItem(NOTES_COMMAND, !wanted());
      notebooks.forEach(mark);
    },
  });
  notebooks.widgetAdded.connect((_, panel) => {
    panel.context.model.cells.changed.connect(() => queueMicrotask(() => mark(panel)));
    panel.context.ready.then(() => mark(panel));
    passOver(panel.content);
  });
}
