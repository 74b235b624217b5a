// Gibbs sampling: draws one of all the placements that a colour could add, each by its weight.
#pragma once
#include "rng.cuh"
#include "links.cuh"

#if TRIANGLES
using Salt = const u64 &;  // left in shared memory: beside wide rows, its registers would spill
#else
using Salt = u64;
#endif

// Where a piece may lie, and the sets of squares of which it must cover one each. The first set
// is `room.anchors`, or for an opener a start square.
struct Limits { Reach room; Row more_needs[NEEDS - 1]; int needs; bool must_open; };
struct Weighed { u64 weight; int move; };
struct Drawn { u64 total; int piece, move; };

// A random number below `limit`, for one of the items that share a salt.
DEVICE u64 uniform(u64 salt, i64 item, u64 limit) { return stream_of(salt, item) % limit; }

// What a move adds to the board's energy. The sum over a board is the same in any order.
// The colour's own squares must have been published as the marked ones.
DEVICE int energy_of(const Guide &guide, const Stage &stage, const Sites &sites, int entry, int move) {
  Place place = unpack(move);
  const Halo &halo = guide.halos[place.shape];
  int gaps = 0, links = 0;
  look_around(sites.rows, place.row, place.column, [&](u32 word, u32 empty, u32 own) {
    for (const Window &layer : halo.edges) gaps += popcount(empty & layer.words[word]);
    for (const Window &layer : halo.corners) links += popcount(own & layer.words[word]);
  });
  return stage.piece_energies[entry] + stage.gap_energy * gaps - stage.link_gain * links;
}

// The same for a move still to be made, whose seams look like gaps while its images are up.
DEVICE int added_energy(const Guide &guide, const Stage &stage, const Sites &sites, int entry, int move) {
  const int energy = energy_of(guide, stage, sites, entry, move);
  if (STRAY_KINDS != OUTLOOK) return energy;
  const Place place = unpack(move);
  return energy - stage.seam_gain * guide.seams[place.shape][place.row][place.column];
}

DEVICE void publish(SharedScratch &scratch, int colour) {
  publish(scratch.sites.rows, scratch.board.empty[lane()], scratch.board.own[colour][lane()]);
}

DEVICE u64 weight_of(const Guide &guide, int energy) {
  return guide.weights[lesser(larger(energy, 0), MAX_ENERGY)];
}

DEVICE Row corners_of(const Tables &tables, const SharedScratch &scratch, int colour, Entries pieces) {
  Row squares = scratch.board.own[colour][lane()];
  if (pieces != entries_down(scratch, colour))
    for (squares = 0; pieces; pieces &= pieces - 1)
      squares |= body(tables, move_made(scratch.board, colour * ENTRIES + lowest_bit(pieces)));
  return neighbours(squares).around;
}

DEVICE Limits limits_of(const Tables &tables, const Guide &guide, const SharedScratch &scratch,
                        int colour) {
  Row beside = neighbours(scratch.board.own[colour][lane()]).beside;
  Row open = scratch.board.empty[lane()] & tables.territory[colour][lane()] & ~beside;
  Entries down = entries_down(scratch, colour), added = down & guide.movable[colour], rooted = 0;
  const Entries openers = down & roots(scratch, colour);
  while (openers & ~rooted) rooted |= group_of(scratch, colour, openers & ~rooted, down);
  bool must_open = !(rooted & added), is_one_group = popcount(openers) == 1;
  Entries first = must_open || is_one_group ? rooted : group_of(scratch, colour, rooted & added, down);
  Limits limits = {{open, corners_of(tables, scratch, colour, first)}, {}, 1, must_open};
#pragma unroll 1
  for (Entries left = added & ~first; left && limits.needs < NEEDS; limits.needs++) {
    Entries group = group_of(scratch, colour, left, down);
    for (int need = NEEDS - 2; need; need--) limits.more_needs[need] = limits.more_needs[need - 1];
    limits.more_needs[0] = corners_of(tables, scratch, colour, group);
    left &= ~group;
  }
  return limits;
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

// Adds up the weights of a site's moves, by column, until they pass `cutoff`.
// Returns the sum and the last move.
DEVICE Weighed weigh(const Guide &guide, const Stage &stage, const Sites &sites, int entry,
                     int first_move, Row columns, u64 cutoff) {
  Weighed sum = {0, 0};
  for (; columns && sum.weight <= cutoff; columns &= columns - 1) {
    sum.move = first_move + lowest_bit(columns);
    sum.weight += weight_of(guide, added_energy(guide, stage, sites, entry, sum.move));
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
                      const SharedScratch &scratch, const Limits &limits, u32 piece, u32 first,
                      u32 count, Salt salt, Drawn &drawn) {
  const u32 index = first + lane(), entry = entry_of(piece);
  const u32 site = index < count ? scratch.sites.list[index] : 0;
  const bool ends_shape = index + 1 == count || (index + 1 < count &&
      unpack(move_at(scratch.sites.list[index + 1])).shape != unpack(move_at(site)).shape);
  const u32 ends = ballot(ends_shape), last = highest_bit(ends);
  const int move = move_at(site) + (tables.first_shape[entry] << SHAPE_SHIFT);
  Row columns = lane() <= last ? columns_of(tables, tables.first_shape[entry], site) : 0;
#pragma unroll
  for (int need = 1; need < NEEDS; need++)
    if (need < limits.needs) columns &= covering(tables, limits.more_needs[need - 1], move);
  if (!anywhere(columns)) return last + 1;

  const u64 mine = weigh(guide, stage, scratch.sites, entry, move, columns, ~0ull).weight;
  const u64 so_far = drawn.total + running_total(mine);
  const u64 before_shape = __shfl_sync(WARP, so_far - mine, highest_bit(ends & lanes_before()) + 1);
  const u64 cutoff = uniform(salt, entry << (LARGE ? 9 : 8) | unpack(move).shape, larger<u64>(so_far, 1));
  drawn.total = __shfl_sync(WARP, so_far, last);
  if (u32 winners = ballot(ends_shape && cutoff < so_far - before_shape)) {
    const u64 mark = __shfl_sync(WARP, before_shape + cutoff, highest_bit(winners));
    const u32 chosen = lowest_bit(ballot(so_far > mark));
    const Row among = lane() == chosen ? columns : 0;
    int found = weigh(guide, stage, scratch.sites, entry, move, among, mark - (so_far - mine)).move;
    drawn.piece = piece, drawn.move = __shfl_sync(WARP, found, chosen);
  }
  return last + 1;
}

// The weight of all that the colour could add, and a piece and move drawn from among that.
DEVICE Drawn draw(const Tables &tables, const Guide &guide, const Stage &stage, SharedScratch &scratch,
                  int colour, Salt salt) {
  const Limits limits = limits_of(tables, guide, scratch, colour);
  const Entries openers = limits.must_open ? guide.openers[colour] : 0;
  Drawn drawn = {0, colour * ENTRIES, 0};
  publish(scratch, colour);
  for (Entries held = guide.movable[colour] & ~entries_down(scratch, colour); held; held &= held - 1) {
    const u32 entry = lowest_bit(held), piece = colour * ENTRIES + entry;
    Reach room = limits.room;
    if (openers >> entry & 1) room.anchors |= tables.starts[colour][lane()];
    const u32 count = find_sites(tables, scratch.sites, entry, room);
    __syncwarp();
    for (u32 first = 0; first < count;)
      first += draw_among(tables, guide, stage, scratch, limits, piece, first, count, salt, drawn);
    __syncwarp();
  }
  return drawn;
}

// One of a set of entries, at random.
DEVICE int any_entry(Entries entries, Salt salt, i64 item) {
  const int skipped = uniform(salt, item, popcount(entries));
  return highest_bit(entries_where([&](int bank) {
    return popcount(entries & (only(my_entry(bank)) - 1)) == skipped;
  }));
}
