// Grow from the corner in a fixed order of pieces, and back up at a dead end. A step is a move.
#include "flaws.cuh"
#include "restart.cuh"

constexpr int UNKNOWN = ANY_KEY;  // a runner-up that must be looked for again

// Gives the next level to the piece with the highest of a colour's keys, if it has one left.
DEVICE void assign_level(Search &search, int (&keys)[BANKS], int &depth) {
  int key = greatest_of_entries([&](int bank) { return keys[bank]; });
  if (!key) return;
  for (int &mine : keys)
    if (mine == key) search.state.levels[depth].piece = piece_of(key), mine = 0;
  depth++;
}

// Gives each level its piece: round the table, an opener first and then by rank.
DEVICE void plan(const Tables &tables, Search &search) {
  const Board &board = search.board;
  u32 salt = search.order_salt();
  int keys[COLOURS][BANKS], depth = 0;
  for (int colour = 0; colour < FREE_COLOURS; colour++) {
    bool unplanned[BANKS];
    auto give_keys = [&](const ByPiece *ranks) {
      for (int bank = 0; bank < BANKS; bank++)
        keys[colour][bank] = unplanned[bank] ? piece_keys(tables, ranks, colour, bank, salt) : 0;
    };
    for (int bank = 0; bank < BANKS; bank++) unplanned[bank] = in_hand(board, colour, bank);
    if (!anywhere(board.own[colour][lane()] & tables.starts[colour][lane()])) {
      give_keys(tables.opener_rank);
      assign_level(search, keys[colour], depth);
      for (int bank = 0; bank < BANKS; bank++) unplanned[bank] = keys[colour][bank] != 0;
    }
    give_keys(tables.rank);
  }
#pragma unroll 1
  for (int round = 0; round < MAX_HAND; round++)
    for (int colour = 0; colour < FREE_COLOURS; colour++) assign_level(search, keys[colour], depth);
  once([&] { search.progress.depth = 0, search.progress.last_depth = depth; });
}

DEVICE bool finished(const Tables &tables, Search &search) {
  if (search.progress.depth < search.progress.last_depth) return false;
  int flaws = count_strays(stray_squares(tables, search.board));
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    flaws += loose_groups(tables, search.board, colour, 1);
  return !flaws;
}

// A `Level` in whole words, which need no packing in registers.
struct alignas(8) Choice {
  u32 salt;
  int key, runner_up;
  u32 piece_and_tries;

  DEVICE u32 piece() const { return piece_and_tries >> 16 & 255; }  // the last byte is padding
  DEVICE u32 tries() const { return piece_and_tries & 0xFFFF; }
};

// Makes the next move, backing up as far as need be. False if nothing is left to try.
DEVICE bool advance(const Tables &tables, Search &search, u32 &depth, u32 last_depth, u32 salt) {
  Choice *levels = reinterpret_cast<Choice *>(search.state.levels);
  Choice level = {salt, ANY_KEY, UNKNOWN, (levels[depth].piece_and_tries & 0xFF0000) + tables.tries};
  if (depth == last_depth) level.runner_up = 0;
  Keys keys;
  for (;;) {
    keys = {level.runner_up, UNKNOWN};
    if (keys.best == UNKNOWN) {
      Reach room = reach(tables, search.board, colour_of(level.piece()));
      const Weights &weights = depth < tables.first_moves * FREE_COLOURS ? tables.first_weights[0] : tables.weights;
      keys = best_two(tables, search.board, search.sites, level.piece(), room, weights, level.salt,
                      level.key);
    }
    if (keys.best) break;
    do {
      if (!depth) return false;
      level = levels[--depth];
      lift(tables, search.board, level.piece());
    } while (!level.tries() || !level.runner_up);
  }
  put(tables, search.board, level.piece(), move_of(tables, level.piece(), keys.best));
  once([&] { levels[depth] = {level.salt, keys.best, keys.runner_up, level.piece_and_tries - 1}; });
  depth++;
  return true;
}

// Takes up to `most` steps and returns how many. Unless the restart runs `dry`, the caller notes the
// last of them, so they end with any step that is traced or that goes deeper than all before.
DEVICE u32 take_steps(const Tables &tables, Search &search, u32 most, bool &dry) {
  Progress &progress = search.progress;
  const u32 salts = random_word(progress.stream, progress.steps + lane());
  const u32 last_depth = progress.last_depth;
  u32 depth = progress.depth, steps = 0;
  const int given = progress.pieces - depth * SYMMETRIES;
  const u32 usual_depth = lesser<u32>((progress.deepest - given) / SYMMETRIES, last_depth - 1);
  most = lesser<i64>(lesser<u32>(most, LANES), progress.budget - progress.steps);
  most = progress.trace == UNTRACED && progress.steps ? most : 1;
  do dry = !advance(tables, search, depth, last_depth, __shfl_sync(WARP, salts, steps));
  while (!dry && ++steps < most && depth <= usual_depth);
  once([&] {
    progress.depth = depth, progress.pieces = given + depth * SYMMETRIES;
    progress.steps += steps - !dry;
  });
  return steps;
}

KERNEL backtrack(BUFFERS(State, u8)) {
  __shared__ Workspace workspaces[WARPS_PER_BLOCK];
  if (slot_number() >= slots) return;
  const Tables &tables = *all_tables;
  Search search(states[slot_number()], workspaces[warp_in_block()]);
  u32 spent = 0;
  for (u32 left = control->allowance; left; left--) {
    int outcome = DRY;
    if (search.progress.active) {
      bool dry;
      u32 steps = take_steps(tables, search, left, dry);
      spent += steps, left -= steps - !dry;
      if (!dry) {
        note_merit(*control, search, near_miss(search, 0));
        outcome = note_step(tables, search.progress, traces, search.progress.pieces,
                            finished(tables, search));
      }
    } else if (!claim(tables, *control, search, queue)) {
      break;
    } else if (place_leads(tables, search, leads)) {
      plan(tables, search);
      outcome = finished(tables, search) ? SOLVED : RUNNING;
    }
    if (outcome != RUNNING)
      report(tables, *control, search, search.ordering(leads, tables.rank),
             {results, games, values}, outcome);
  }
  search.suspend(*control, spent);
}
