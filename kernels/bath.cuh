// The heat bath: draws one of all the placements that a colour could add, each by its weight.
// Lanes read each other's rows only between the two barriers of `draw`.
#pragma once
#include "links.cuh"

constexpr int CELLS_AT_ONCE = TRIANGLES ? 3 : CELLS;  // more wide rows would spill

struct Aim { int needs; bool must_open; };
struct Weighed { u64 weight; int move; };
struct Drawn { u64 total; int piece, move; };

// A random number below `limit`, for one of the items that share a throw of the dice.
DEVICE u64 below(u64 dice, i64 item, u64 limit) { return stream_of(dice, item) % limit; }

// What a move adds to the board's fine. The sum over a board is the same in any order.
DEVICE int fine_of(const Guide &guide, const Stage &stage, const Position &position, int colour,
                   int slot, int move) {
  Place place = unpack(move);
  const Halo &halo = guide.halos[place.shape];
  const Row *empty = position.empty, *own = position.own[colour];
  int top = place.row - 1, column = place.column;
  int gaps = window_count(empty, top, column, halo.edges) +
             window_count(empty, top, column, halo.double_edges) +
             window_count(empty, top, column, halo.triple_edges);
  int links = window_count(own, top, column, halo.corners) +
              window_count(own, top, column, halo.double_corners);
  return stage.piece_fines[slot] + stage.gap_fine * gaps - stage.link_rebate * links;
}

DEVICE u64 weight_of(const Guide &guide, int fine) {
  return guide.weights[lesser(larger(fine, 0), MAX_FINE)];
}

DEVICE Row corners_of(const Tables &tables, const Bench &bench, int colour, u32 pieces) {
  Row squares = bench.position.own[colour][lane()];
  if (pieces != slots_down(bench, colour))
    for (squares = 0; pieces; pieces &= pieces - 1)
      squares |= body(tables, move_made(bench.position, colour * LANES + lowest_bit(pieces)));
  return neighbours(squares).around;
}

// Marks where a piece may lie, and the sets of squares of which it must cover one each.
// Returns how many sets there are, and whether an opener meets the first on a start square too.
DEVICE Aim aim(const Tables &tables, const Guide &guide, Bench &bench, int colour) {
  const Position &position = bench.position;
  Row beside = neighbours(position.own[colour][lane()]).beside;
  bench.open[lane()] = position.empty[lane()] & tables.territory[colour][lane()] & ~beside;
  u32 down = slots_down(bench, colour), added = down & guide.movable[colour], rooted = 0;
  for (u32 openers = down & roots(bench, colour); openers & ~rooted;)
    rooted |= group_of(bench, colour, openers & ~rooted, down);
  bool must_open = !(rooted & added);
  u32 first = must_open ? rooted : group_of(bench, colour, rooted & added, down);
  bench.needs[0][lane()] = corners_of(tables, bench, colour, first);
  int needs = 1;
  for (u32 left = added & ~first; left && needs < NEEDS; needs++) {
    u32 group = group_of(bench, colour, left, down);
    bench.needs[needs][lane()] = corners_of(tables, bench, colour, group);
    left &= ~group;
  }
  return {needs, must_open};
}

// The places where a shape covers any square of a board.
DEVICE Row covering(const Shape &shape, const Row *rows) {
  Row places = 0;
#pragma unroll CELLS_AT_ONCE
  for (int cell = 0; cell < CELLS; cell++)
    places |= rows[(lane() + shape.down[cell]) % LANES] >> shape.across[cell];
  return places;
}

DEVICE Row places_of(const Tables &tables, const Bench &bench, int colour, int number, int needs,
                     bool opens) {
  const Shape &shape = tables.shapes[number];
  Row places = tables.origins[number][lane()];
#pragma unroll CELLS_AT_ONCE
  for (int cell = 0; cell < CELLS; cell++)
    places &= bench.open[(lane() + shape.down[cell]) % LANES] >> shape.across[cell];
  if (anywhere(places)) {
    places &= covering(shape, bench.needs[0]) | (opens ? covering(shape, tables.starts[colour]) : 0);
#pragma unroll 1
    for (int need = 1; need < needs; need++) places &= covering(shape, bench.needs[need]);
  }
  return places;
}

// Adds up the weights in this lane's row, by column, until they pass `lot`.
// Returns the sum and the last move.
DEVICE Weighed weigh(const Guide &guide, const Stage &stage, const Bench &bench, int piece,
                     int shape, Row places, u64 lot) {
  Weighed sum = {0, 0};
  for (; places && sum.weight <= lot; places &= places - 1) {
    sum.move = shape << SHAPE_SHIFT | lane() << ROW_SHIFT | lowest_bit(places);
    int fine = fine_of(guide, stage, bench.position, piece / LANES, piece % LANES, sum.move);
    sum.weight += weight_of(guide, fine);
  }
  return sum;
}

// The sum of a value over this lane and those before it.
DEVICE u64 running_total(u64 value) {
#pragma unroll
  for (int step = 1; step < LANES; step *= 2) {
    u64 earlier = __shfl_up_sync(WARP, value, step);
    if (lane() >= step) value += earlier;
  }
  return value;
}

// The weight of all that the colour could add, and a piece and move drawn from among that.
DEVICE Drawn draw(const Tables &tables, const Guide &guide, const Stage &stage, Bench &bench,
                  int colour, u64 dice) {
  Aim aimed = aim(tables, guide, bench, colour);
  u32 openers = aimed.must_open ? guide.openers[colour] : 0;
  Drawn drawn = {0, colour * LANES, 0};
  __syncwarp();
  for (u32 held = guide.movable[colour] & ~slots_down(bench, colour); held; held &= held - 1) {
    int slot = lowest_bit(held), piece = colour * LANES + slot;
    for (int shape = tables.first_shape[slot]; shape < tables.end_shape[slot]; shape++) {
      Row places = places_of(tables, bench, colour, shape, aimed.needs, openers >> slot & 1);
      if (!anywhere(places)) continue;
      u64 mine = weigh(guide, stage, bench, piece, shape, places, ~0ull).weight;
      u64 so_far = running_total(mine), weight = __shfl_sync(WARP, so_far, LANES - 1);
      drawn.total += weight;
      u64 lot = below(dice, slot << 8 | shape, drawn.total);
      if (lot >= weight) continue;
      int row = lowest_bit(ballot(so_far > lot));
      if (lane() != row) places = 0;
      int move = weigh(guide, stage, bench, piece, shape, places, lot - (so_far - mine)).move;
      drawn.piece = piece, drawn.move = __shfl_sync(WARP, move, row);
    }
  }
  __syncwarp();
  return drawn;
}

// One of a set of slots, at random.
DEVICE int any_slot(u32 slots, u64 dice, i64 item) {
  for (int skip = below(dice, item, popcount(slots)); skip; skip--) slots &= slots - 1;
  return lowest_bit(slots);
}
