// A chain through perfect games only, from a given one. A restart yields the game where it ends.
#include "flaws.cuh"
#include "ruin.cuh"

DEVICE void begin(const Tables &tables, Search &search, const u8 *leads) {
  freeze(tables, search);
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    for (int bank = 0; bank < BANKS; bank++)
      if (my_entry(bank) < MAX_HAND)
        search.state.accepted.moves[colour][my_entry(bank)] = HELD;  // so that every piece gets its owner
  accept(tables, search);
  int energy = objective(tables, search.board, search.ordering(leads, tables.rank));
  once([&] { search.progress.deepest = search.progress.pieces, search.progress.energy = energy; });
}

DEVICE void step(const Tables &tables, Search &search, const u8 *leads) {
  Board &trial = search.board;
  Progress &progress = search.progress;
  const auto [bits, salt] = step_words(progress);
  if (!ruin(tables, search, tables.usable[lane()], bits)) return;
  if (refill_hand(tables, search, false, salt, 0)) return;
  bool changed = false;
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    if (ballot(moved_any(search, colour))) {
      changed = true;
      if (loose_groups(tables, trial, colour, 1)) return;
    }
  if (!changed || count_strays(stray_squares(tables, trial))) return;
  int energy = objective(tables, trial, search.ordering(leads, tables.rank));
  if (energy <= progress.energy + tables.thresholds[salt % THRESHOLDS]) {
    accept(tables, search);
    once([&] { progress.energy = energy; });
  }
}

KERNEL walk(BUFFERS(State, u8)) {
  __shared__ Workspace workspaces[WARPS_PER_BLOCK];
  if (slot_number() >= slots) return;
  const Tables &tables = *all_tables;
  Search search(states[slot_number()], workspaces[warp_in_block()]);
  u32 spent = 0;
  for (u32 left = control->allowance; left; left--) {
    if (search.progress.active) {
      step(tables, search, leads);
      spent++;
      if (note_step(tables, search.progress, traces, search.progress.pieces, false) != RUNNING) {
        copy_position(search.board, search.state.accepted);
        report(tables, *control, search, search.ordering(leads, tables.rank),
               {results, games, values}, SOLVED);
      }
    } else if (claim(tables, *control, search, queue)) {
      begin(tables, search, leads);
    } else {
      break;
    }
  }
  search.suspend(*control, spent);
}
