// The front, which closes in on the centre and leaves the board behind it tightly packed.
// Its level is `progress.depth`. The squares near it are those behind it and of the next few levels.
#pragma once
#include "owners.cuh"
#include "restart.cuh"

DEVICE Row behind(const Tables &tables, int level) { return FRONT ? tables.fronts[level][lane()] : 0; }
DEVICE Row near(const Tables &tables, int level) { return behind(tables, level + tables.front_width); }

// By the piece's middle cell. A piece in hand is not.
DEVICE bool is_behind(const Tables &tables, int level, int move) {
  if (move >= BOXED) return false;
  return tables.levels[move % (1 << SHAPE_SHIFT) + tables.shapes[unpack(move).shape].middle] < level;
}

DEVICE bool is_near(const Tables &tables, int level, int move) {
  return FRONT && is_behind(tables, level + tables.front_width, move);
}

// Of the gaps in this lane's row.
DEVICE int front_energy(const Tables &tables, int level, Row empty) {
  return popcount(empty & behind(tables, level)) * tables.behind_cost +
         popcount(empty & near(tables, level)) * tables.near_cost;
}

// What the trial costs more, since easy pieces are used up near the front.
DEVICE int easy_piece_cost(const Tables &tables, const Search &search) {
  const int level = search.progress.depth;
  int cost = 0;
#pragma unroll 1
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    for (int bank = 0; bank < BANKS; bank++) {
      const int now = lane_entry(search.board.moves, colour, bank);
      const int before = lane_entry(search.state.accepted.moves, colour, bank);
      if (now != before)
        cost += tables.spent_cost[my_entry(bank)] * (is_near(tables, level, now) - is_near(tables, level, before));
    }
  return total(cost);
}

// Whether the next level would leave few enough gaps and small pieces behind.
// Openers and given pieces do not count: no step can move them, so the front would wait for ever.
DEVICE bool may_advance(const Tables &tables, const Search &search) {
  const Position &accepted = search.state.accepted;
  const int level = search.progress.depth + 1;
  if (!FRONT || level > tables.last_level) return false;
  if (total(popcount(accepted.empty[lane()] & behind(tables, level))) > tables.most_gaps[level]) return false;
  int small = 0;
#pragma unroll 1
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    for (int bank = 0; bank < BANKS; bank++) {
      const int move = lane_entry(accepted.moves, colour, bank);
      if (tables.small >> my_entry(bank) & 1 && is_behind(tables, level, move) &&
          !is_frozen(tables, search.state, move))
        small += tables.sizes[my_entry(bank)];
    }
  return total(small) <= tables.most_small[level];
}
