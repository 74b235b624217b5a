// The verdict on the position, its counts, and the rules that it breaks.

import { $, html, write } from "./dom.js";
import { onChange, state } from "./state.js";

const TONES = { perfect: "good", solved: "good", legal: "", loose: "doubt", illegal: "bad" };

function holes({ holes, largest_hole: largest, central_hole: central }) {
  if (holes > 1) return `${holes}, largest ${largest}`;
  return central ? "1, central" : `${holes}`;
}

onChange(() => {
  const { review, sheet } = state;
  write("title", [sheet.name, sheet.table.title].filter(Boolean).join(" · "));
  $("undo").disabled = !state.past.length;
  $("redo").disabled = !state.future.length;
  if (!review) return write("verdict", "Not checked", "");
  const placed = review.colours.reduce((sum, colour) => sum + colour.pieces, 0);
  write("verdict", review.summary, TONES[review.verdict]);
  write("placed", `${placed} of ${sheet.table.hands.flat().length}`);
  write("empty", `${review.empty}`);
  write("holes", holes(review));
  write("symmetry", review.symmetry);
  const item = ({ curable, message }) => html("li", { class: curable ? "doubt" : "bad" }, message);
  $("faults").replaceChildren(...review.faults.map(item));
});
