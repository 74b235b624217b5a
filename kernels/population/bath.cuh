// The heat bath: draws one of all the placements that a colour could add, each by its weight.
#pragma once
#include "dice.cuh"
#include "links.cuh"

// Where a piece may lie, and the sets of squares of which it must cover one each. The first set
// is `room.anchors`, or for an opener a start square.
struct Aim { Reach room; Row more_needs[NEEDS - 1]; int needs; bool must_open; };
struct Weighed { u64 weight; int move; };
struct Drawn { u64 total; int piece, move; };

// A random number below `limit`, for one of the items that share a throw of the dice.
DEVICE u64 below(u64 dice, i64 item, u64 limit) { return stream_of(dice, item) % limit; }

// What a move adds to the board's fine. The sum over a board is the same in any order.
// The colour's own squares must have been published as the marked ones.
DEVICE int fine_of(const Guide &guide, const Stage &stage, const Sites &sites, int slot, int move) {
  Place place = unpack(move);
  const Halo &halo = guide.halos[place.shape];
  int gaps = 0, links = 0;
  look_around(sites, place.row, place.column, [&](u32 word, u32 empty, u32 own) {
    gaps += popcount(empty & halo.edges[word]) + popcount(empty & halo.double_edges[word]) +
            popcount(empty & halo.triple_edges[word]);
    links += popcount(own & halo.corners[word]) + popcount(own & halo.double_corners[word]);
  });
  return stage.piece_fines[slot] + stage.gap_fine * gaps - stage.link_rebate * links;
}

DEVICE void publish(Workbench &bench, int colour) {
  publish(bench.sites, bench.board.empty[lane()], bench.board.own[colour][lane()]);
}

DEVICE u64 weight_of(const Guide &guide, int fine) {
  return guide.weights[lesser(larger(fine, 0), MAX_FINE)];
}

DEVICE Row corners_of(const Tables &tables, const Workbench &bench, int colour, u32 pieces) {
  Row squares = bench.board.own[colour][lane()];
  if (pieces != slots_down(bench, colour))
    for (squares = 0; pieces; pieces &= pieces - 1)
      squares |= body(tables, move_made(bench.board, colour * LANES + lowest_bit(pieces)));
  return neighbours(squares).around;
}

DEVICE Aim aim(const Tables &tables, const Guide &guide, const Workbench &bench, int colour) {
  Row beside = neighbours(bench.board.own[colour][lane()]).beside;
  Row open = bench.board.empty[lane()] & tables.territory[colour][lane()] & ~beside;
  u32 down = slots_down(bench, colour), added = down & guide.movable[colour], rooted = 0;
  const u32 openers = down & roots(bench, colour);
  while (openers & ~rooted) rooted |= group_of(bench, colour, openers & ~rooted, down);
  bool must_open = !(rooted & added), is_one_group = popcount(openers) == 1;
  u32 first = must_open || is_one_group ? rooted : group_of(bench, colour, rooted & added, down);
  Aim aimed = {{open, corners_of(tables, bench, colour, first)}, {}, 1, must_open};
#pragma unroll 1
  for (u32 left = added & ~first; left && aimed.needs < NEEDS; aimed.needs++) {
    u32 group = group_of(bench, colour, left, down);
    for (int need = NEEDS - 2; need; need--) aimed.more_needs[need] = aimed.more_needs[need - 1];
    aimed.more_needs[0] = corners_of(tables, bench, colour, group);
    left &= ~group;
  }
  return aimed;
}

// The columns at which a move's shape, in the move's row, covers any of some squares.
DEVICE Row covering(const Tables &tables, Row squares, int move) {
  Place place = unpack(move);
  const Shape &shape = tables.shapes[place.shape];
  Row columns = 0;
#pragma unroll(TRIANGLES ? 1 : CELLS)  // all the wide rows at once would spill
  for (int cell = 0; cell < CELLS; cell++)
    columns |= __shfl_sync(WARP, squares, place.row + shape.down[cell]) >> shape.across[cell];
  return columns;
}

// Adds up the weights of a site's moves, by column, until they pass `lot`.
// Returns the sum and the last move.
DEVICE Weighed weigh(const Guide &guide, const Stage &stage, const Sites &sites, int slot,
                     int first_move, Row columns, u64 lot) {
  Weighed sum = {0, 0};
  for (; columns && sum.weight <= lot; columns &= columns - 1) {
    sum.move = first_move + lowest_bit(columns);
    sum.weight += weight_of(guide, fine_of(guide, stage, sites, slot, sum.move));
  }
  return sum;
}

// The sum of a value over this lane and those before it.
DEVICE u64 running_total(u64 value) {
#pragma unroll
  for (u32 step = 1; step < LANES; step *= 2) {
    u64 earlier = __shfl_up_sync(WARP, value, step);
    if (lane() >= step) value += earlier;
  }
  return value;
}

// Gives each shape among the sites from `first` on its chance to be the one drawn: its weight,
// over the total with it. Takes as many whole shapes as the lanes hold, and returns their sites.
DEVICE u32 draw_among(const Tables &tables, const Guide &guide, const Stage &stage,
                      const Workbench &bench, const Aim &aimed, u32 piece, u32 first, u32 count, u64 dice,
                      Drawn &drawn) {
  const u32 index = first + lane(), slot = slot_of(piece);
  const u32 site = index < count ? bench.sites.list[index] : 0;
  const bool ends_shape = index + 1 == count || (index + 1 < count &&
      unpack(move_at(bench.sites.list[index + 1])).shape != unpack(move_at(site)).shape);
  const u32 ends = ballot(ends_shape), last = highest_bit(ends);
  const int move = move_at(site) + (tables.first_shape[slot] << SHAPE_SHIFT);
  Row columns = lane() <= last ? columns_of(tables, tables.first_shape[slot], site) : 0;
#pragma unroll
  for (int need = 1; need < NEEDS; need++)
    if (need < aimed.needs) columns &= covering(tables, aimed.more_needs[need - 1], move);
  if (!anywhere(columns)) return last + 1;

  const u64 mine = weigh(guide, stage, bench.sites, slot, move, columns, ~0ull).weight;
  const u64 so_far = drawn.total + running_total(mine);
  const u64 before_shape = __shfl_sync(WARP, so_far - mine, highest_bit(ends & lanes_before()) + 1);
  const u64 lot = below(dice, slot << 8 | unpack(move).shape, larger<u64>(so_far, 1));
  drawn.total = __shfl_sync(WARP, so_far, last);
  if (u32 winners = ballot(ends_shape && lot < so_far - before_shape)) {
    const u64 mark = __shfl_sync(WARP, before_shape + lot, highest_bit(winners));
    const u32 chosen = lowest_bit(ballot(so_far > mark));
    const Row among = lane() == chosen ? columns : 0;
    int found = weigh(guide, stage, bench.sites, slot, move, among, mark - (so_far - mine)).move;
    drawn.piece = piece, drawn.move = __shfl_sync(WARP, found, chosen);
  }
  return last + 1;
}

// The weight of all that the colour could add, and a piece and move drawn from among that.
DEVICE Drawn draw(const Tables &tables, const Guide &guide, const Stage &stage, Workbench &bench,
                  int colour, u64 dice) {
  const Aim aimed = aim(tables, guide, bench, colour);
  const u32 openers = aimed.must_open ? guide.openers[colour] : 0;
  Drawn drawn = {0, colour * LANES, 0};
  publish(bench, colour);
  for (u32 held = guide.movable[colour] & ~slots_down(bench, colour); held; held &= held - 1) {
    const u32 slot = lowest_bit(held), piece = colour * LANES + slot;
    Reach room = aimed.room;
    if (openers >> slot & 1) room.anchors |= tables.starts[colour][lane()];
    const u32 count = find_sites(tables, bench.sites, slot, room);
    __syncwarp();
    for (u32 first = 0; first < count;)
      first += draw_among(tables, guide, stage, bench, aimed, piece, first, count, dice, drawn);
    __syncwarp();
  }
  return drawn;
}

// One of a set of slots, at random.
DEVICE int any_slot(u32 slots, u64 dice, i64 item) {
  const int skipped = below(dice, item, popcount(slots));
  return highest_bit(ballot(popcount(slots & lanes_before()) == skipped));
}
