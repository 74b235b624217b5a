// A chain through perfect games only, from a given one. A restart yields the game where it ends.
#include "flaws.cuh"
#include "ruin.cuh"

// How much of the board matches its own quarter turn, as an energy.
DEVICE int likeness(const Tables &tables, const Board &board) {
  if (!tables.minimise) return 0;
  Row turned_empty = tables.usable[lane()], matches = 0;
  u32 openers = 0;
  for (int colour = 0; colour < FREE_COLOURS; colour++) {
    Row turned = 0;
#pragma unroll 1
    for (int entry = 0; entry < MAX_SIDE; entry++) {
      int move = move_made(board, colour * LANES + entry);
      if (move >= BOXED) continue;
      turned |= body(tables, image(tables, move, 1));
      openers |= u32(anywhere(body(tables, move) & tables.starts[colour][lane()])) << entry;
    }
    matches |= turned & board.own[tables.next_colour[colour]][lane()];
    turned_empty &= ~turned;
  }
  matches |= turned_empty & board.empty[lane()];
  return MATCH_COST * total(popcount(matches)) - OPENER_GAIN * popcount(openers);
}

DEVICE void begin(const Tables &tables, Search &search) {
  freeze(tables, search);
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    if (lane() < MAX_SIDE)
      search.state.accepted.moves[colour][lane()] = HELD;  // so that every piece gets its owner
  accept(tables, search);
  int energy = likeness(tables, search.board);
  once([&] { search.progress.deepest = search.progress.pieces, search.progress.energy = energy; });
}

DEVICE void step(const Tables &tables, Search &search) {
  Board &trial = search.board;
  Progress &progress = search.progress;
  const auto [bits, salt] = step_words(progress);
  if (!ruin(tables, search, tables.usable[lane()], bits)) return;
  if (refill_hand(tables, search, tables.weights, salt, 0)) return;
  bool changed = false;
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    if (ballot(moved(search, colour))) {
      changed = true;
      if (loose_groups(tables, trial, colour, 1)) return;
    }
  if (!changed || count_strays(stray_squares(tables, trial))) return;
  int energy = likeness(tables, trial);
  if (energy <= progress.energy + tables.thresholds[salt % THRESHOLDS]) {
    accept(tables, search);
    once([&] { progress.energy = energy; });
  }
}

KERNEL walk(BUFFERS) {
  __shared__ Workspace workspaces[WARPS_PER_BLOCK];
  if (slot_number() >= slots) return;
  const Tables &tables = *all_tables;
  Search search(states[slot_number()], workspaces[warp_in_block()]);
  u32 spent = 0;
  for (u32 left = control->allowance; left; left--) {
    if (search.progress.active) {
      step(tables, search);
      spent++;
      if (note_step(tables, search.progress, traces, false) != RUNNING) {
        copy_position(search.board, search.state.accepted);
        report(tables, *control, search, leads, results, games, SOLVED);
      }
    } else if (claim(tables, *control, search, queue)) {
      begin(tables, search);
    } else {
      break;
    }
  }
  search.suspend(*control, spent);
}
