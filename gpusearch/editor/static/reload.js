// Lets the position outlive a reload of the tab, but not a restart of the editor.

import { load, state } from "./state.js";

export function keepAcrossReloads(launch) {
  const untouched = state.sheet;
  try {
    const kept = JSON.parse(sessionStorage.getItem("sheet"));
    if (kept?.launch === launch) load(kept, kept.name, kept.game);
  } catch {
    return; // the browser allows no storage
  }
  addEventListener("pagehide", () => {
    const { sheet } = state;
    const kept = sheet === untouched ? null : { ...sheet, table: sheet.table.source, launch };
    sessionStorage.setItem("sheet", JSON.stringify(kept));
  });
}
