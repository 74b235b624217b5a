// A step of the Metropolis chain over boards on which some pieces are still in hand.
// The energy counts those pieces, and the room for them: compact gaps that each colour can reach.
#pragma once
#include "flaws.cuh"
#include "ruin.cuh"

constexpr int UNLIMITED = ANY_KEY / 2;

DEVICE int gap_energy(const Tables &tables, const Board &board, int level) {
  const Row counted = ~sought_empty(tables);
  int energy = popcount(vertices(board.empty[lane()] & counted)) * tables.vertex_cost;
  energy += front_energy(tables, level, board.empty[lane()]);
  for (int colour = 0; colour < FREE_COLOURS; colour++) {
    Reach room = reach(tables, board, colour);
    energy -= popcount(room.anchors & counted) * tables.anchor_gain +
              popcount(room.open & counted) * tables.open_gain;
  }
  return total(energy);
}

// Where to ruin: mostly at a gap, and by preference at one that must go.
DEVICE Row targets(const Tables &tables, const Position &position, int level, u32 bits) {
  Row empty = position.empty[lane()] ^ sought_empty(tables);  // or a piece in the way
  const int chance = bits >> 27;
  if (chance < tables.roaming || !anywhere(empty)) return tables.usable[lane()] & ~behind(tables, level);
  if (FRONT && chance < tables.aim_at_front) return near(tables, level) & ~behind(tables, level);
  if (FRONT && chance < tables.aim_at_near_gaps && anywhere(empty & near(tables, level)))
    return empty & near(tables, level);
  if (STRAY_KINDS && (bits >> 26) & 1 && anywhere(position.strays[lane()]))
    return position.strays[lane()];
  return empty;
}

// Pieces that stay in hand grow dearer, until the search trades them for others.
DEVICE void grow_penalties(const Tables &tables, Search &search) {
  int missing = 0;
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    for (int bank = 0; bank < BANKS; bank++) {
      bool held = in_hand(search.state.accepted, colour, bank);
      i32 &penalty = search.state.penalty[colour][my_entry(bank)];
      penalty = ((penalty * 31) >> 5) + (held ? tables.frustration : 0);
      missing += held ? tables.cost[my_entry(bank)] + penalty : 0;
    }
  missing = total(missing);
  once([&] {
    search.progress.energy += missing - search.progress.missing;
    search.progress.missing = missing;
  });
}

DEVICE void advance_front(const Tables &tables, Search &search) {
  Position &accepted = search.state.accepted;
  const int level = search.progress.depth + 1;
  copy_position(search.board, accepted);
  int rise = -gap_energy(tables, search.board, level - 1);
  if (level == tables.release_level)
    accepted.empty[lane()] = search.board.empty[lane()] |= tables.reserved[lane()];
  rise += gap_energy(tables, search.board, level);
  once([&] { search.progress.energy += rise, search.progress.depth = level; });
}

// Tries one change, steered at this `strength`. True if the trial is a perfect game.
DEVICE bool step(const Tables &tables, Control &control, Search &search, const u8 *leads, int strength) {
  Board &trial = search.board;
  Progress &progress = search.progress;
  bool first = progress.steps == 0;
  const auto [bits, salt] = step_words(progress);
  int affordable = UNLIMITED, limit = UNLIMITED;
  if (first) {
    freeze(tables, search);
    if (STEERING) lay_out(tables, trial, tables.origin);
  } else {
    if (!(progress.steps & 15)) {
      grow_penalties(tables, search);
      if (may_advance(tables, search)) advance_front(tables, search);
    }
    if (!ruin(tables, search, targets(tables, search.state.accepted, progress.depth, bits), bits)) return false;
    lift_small(tables, search, salt);
    // Drawing the threshold first lets a step that is already lost stop early.
    int threshold = tables.thresholds[salt % THRESHOLDS];
    limit = progress.energy + threshold;
    affordable = progress.missing + progress.flaw_cost + threshold + tables.slack;
  }
  // A piece would rather spoil a drawn hole than stay in hand, unless it is kept out.
  const Row closed = int(salt >> (32 - STRENGTH_BITS)) < strength * 3 >> 2 ? sought_empty(tables) : 0;
  int missing = refill_hand(tables, search, first, salt, affordable, closed);
  if (missing > affordable) return false;
  bool changed = first;
  for (int colour = 0; colour < FREE_COLOURS; colour++) changed |= moved_any(search, colour);
  if (!anywhere(changed)) return false;
  if (FRONT) limit -= easy_piece_cost(tables, search);
  int energy = missing + gap_energy(tables, trial, progress.depth);
  const int steered = objective(tables, trial, search.ordering(leads, tables.rank));
  if (STEERING && !first) limit -= (steered - progress.objective) * strength >> STRENGTH_BITS;
  if (missing && energy > limit) return false;

  int loose = 0, bearable = larger(limit - energy, 0) / LOOSE_COST;
  u32 loose_bytes = 0;
  for (int colour = 0; colour < FREE_COLOURS; colour++) {
    int groups = first || anywhere(moved_any(search, colour))
                     ? loose_groups(tables, trial, colour, bearable - loose + 1)
                     : (progress.loose_bytes >> (8 * colour)) & 255;
    loose += groups, loose_bytes |= groups << (8 * colour);
    if (loose > bearable) return false;
  }
  Row outside = stray_squares(tables, trial);
  int strays = count_strays(outside), flaw_cost = LOOSE_COST * loose + tables.stray_cost * strays;
  bool solved = !(missing || loose || strays) && (!FRONT || progress.depth >= tables.release_level);
  if ((solved && !STEERING) || energy + flaw_cost <= limit) {
    accept(tables, search);
    if (STRAY_KINDS) search.state.accepted.strays[lane()] = outside;
    once([&] {
      progress.missing = missing, progress.flaw_cost = flaw_cost;
      if (STEERING) progress.objective = steered;
      progress.energy = energy + flaw_cost, progress.loose_bytes = loose_bytes;
    });
    note_merit(control, search, near_miss(search, 16 * loose + strays));
  }
  return solved;
}
