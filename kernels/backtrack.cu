// Grow from the corner in a fixed order of pieces, and back up at a dead end. A step is a move.
#include "flaws.cuh"
#include "restart.cuh"

constexpr int UNKNOWN = ANY_KEY;  // a runner-up that must be looked for again

// Gives the next level to the colour's piece with the highest key, if it has one left.
DEVICE void schedule(Search &search, int colour) {
  int key = next_key(search.work, colour, colour + 1, ANY_KEY);
  if (!key) return;
  if (lane() == piece_of(key) % LANES) search.work.keys[colour][lane()] = 0;
  once([&] { search.state.levels[search.progress.last_depth++].piece = piece_of(key); });
}

// Gives each level its piece: round the table, an opener first and then by rank.
DEVICE void plan(const Tables &tables, Search &search) {
  Work &work = search.work;
  u32 salt = order_salt(search);
  once([&] { search.progress.depth = search.progress.last_depth = 0; });
  for (int colour = 0; colour < tables.colours; colour++) {
    bool unplanned = in_hand(work.position, colour);
    i32 &key = work.keys[colour][lane()];
    if (!anywhere(work.position.own[colour][lane()] & tables.starts[colour][lane()])) {
      key = unplanned ? piece_keys(tables, tables.opener_rank, colour, salt) : 0;
      schedule(search, colour);
      unplanned = key != 0;
    }
    key = unplanned ? piece_keys(tables, tables.rank, colour, salt) : 0;
  }
  for (int round = 0; round < MAX_SIDE; round++)
    for (int colour = 0; colour < tables.colours; colour++) schedule(search, colour);
}

DEVICE bool finished(const Tables &tables, Search &search) {
  if (search.progress.depth < search.progress.last_depth) return false;
  int flaws = find_strays(tables, search.work.position);
  for (int colour = 0; colour < tables.colours; colour++)
    flaws += loose_groups(tables, search.work.position, colour, 1);
  return !flaws;
}

// Makes the next move, backing up as far as need be. False if nothing is left to try.
DEVICE bool advance(const Tables &tables, Search &search) {
  Work &work = search.work;
  Progress &progress = search.progress;
  int depth = progress.depth, key = 0, runner_up;
  Level level = {};
  if (depth < progress.last_depth) {
    level.piece = search.state.levels[depth].piece;
    level.salt = roll(progress.stream, progress.steps), level.tries = tables.tries;
    level.key = ANY_KEY, key = UNKNOWN;
  }
  for (;;) {
    runner_up = UNKNOWN;
    if (key == UNKNOWN) {
      Reach room = reach(tables, work.position, level.piece / LANES);
      bool early = depth < tables.first_moves * tables.colours;
      const Taste &taste = early ? tables.first_taste : tables.taste;
      Keys keys = best_two(tables, work, level.piece, room, taste, level.salt, level.key, HELD);
      key = greatest(keys.best);
      if (key) runner_up = greatest(keys.best == key ? keys.runner_up : keys.best);
    }
    if (key) break;
    if (!depth) return false;
    level = search.state.levels[--depth];
    lift(tables, work.position, level.piece);
    key = level.tries ? level.runner_up : 0;
  }
  level.key = key, level.runner_up = runner_up, level.tries--;
  put(tables, work.position, level.piece, move_of(tables, level.piece, key));
  once([&] {
    search.state.levels[depth] = level;
    progress.pieces += (depth + 1 - progress.depth) * tables.images;
    progress.depth = depth + 1;
  });
  return true;
}

KERNEL backtrack(BUFFERS) {
  __shared__ Desk desks[WARPS_PER_BLOCK];
  if (slot_number() >= slots) return;
  const Tables &tables = *all_tables;
  Search search(states[slot_number()], desks[warp_in_block()]);
  u32 spent = 0;
  for (u32 left = control->allowance; left; left--) {
    int outcome = DRY;
    if (search.progress.active) {
      if (advance(tables, search)) {
        note_merit(tables, *control, search, 0);
        outcome = note_step(tables, search.progress, traces, finished(tables, search));
        spent++;
      }
    } else if (!claim(tables, *control, search, queue)) {
      break;
    } else if (place_leads(tables, search, leads)) {
      plan(tables, search);
      outcome = finished(tables, search) ? SOLVED : RUNNING;
    }
    if (outcome != RUNNING) report(tables, *control, search, leads, results, games, outcome);
  }
  search.suspend(*control, spent);
}
