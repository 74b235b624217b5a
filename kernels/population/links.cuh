// Which pieces of a colour meet at corners. A set of pieces is a word with a bit for each entry.
//
// While a board is being counted, a colour is sound if the pieces added to it hang together on a
// start square. Given pieces may lie loose until its hand is empty.
//
// A lane touches only its own entry's links, and ballots stand in for the CPU's `down` and `roots`.
#pragma once
#include "sites.cuh"

constexpr u32 OPENS = 1u << 31;  // among a piece's links: it is an opener on a start square

// The CPU's `Scratch`, as it stays in shared memory.
struct SharedScratch {
  Sites sites;
  Board board;
  u32 links[COLOURS][LANES];
};

DEVICE u32 entries_down(const SharedScratch &scratch, int colour) {
  return ballot(scratch.board.moves[colour][lane()] < BOXED && lane() < MAX_SIDE);
}

DEVICE u32 roots(const SharedScratch &scratch, int colour) {
  return ballot(scratch.links[colour][lane()] & OPENS);
}

// Brings the links up to date with a piece that has just been put down.
DEVICE void link(const Tables &tables, const Guide &guide, SharedScratch &scratch, int colour,
                 int entry) {
  Row squares = body(tables, move_made(scratch.board, colour * LANES + entry));
  Row around = neighbours(squares).around;
  u32 met = 0;
  for (u32 others = entries_down(scratch, colour) & ~(1u << entry); others; others &= others - 1) {
    int other = lowest_bit(others);
    Row theirs = body(tables, move_made(scratch.board, colour * LANES + other));
    met |= u32(anywhere(theirs & around)) << other;
  }
  bool opens = anywhere(squares & tables.starts[colour][lane()]) && guide.openers[colour] >> entry & 1;
  u32 &links = scratch.links[colour][lane()];
  links = lane() == entry ? met | opens * OPENS
                          : (links & ~(1u << entry)) | (met >> lane() & 1) << entry;
}

// Those of the pieces `among` that hang together with the first of `seed`.
DEVICE u32 group_of(const SharedScratch &scratch, int colour, u32 seed, u32 among) {
  u32 links = scratch.links[colour][lane()], group = seed & (0 - seed), before = 0;
  while (group != before) {
    before = group;
    group |= ballot(links & group) & among;
  }
  return group;
}

// Whether `pieces` are joined to each other and to an opener through those `among`.
DEVICE bool is_rooted(const SharedScratch &scratch, int colour, u32 pieces, u32 among) {
  u32 group = group_of(scratch, colour, pieces, among);
  return !pieces || (!(pieces & ~group) && group & roots(scratch, colour));
}

DEVICE bool is_sound(const Guide &guide, const SharedScratch &scratch, int colour) {
  u32 down = entries_down(scratch, colour), movable = guide.movable[colour];
  if (movable & ~down) return is_rooted(scratch, colour, down & movable, down);
  bool can_end = !(down & guide.singles);
  for (u32 singles = down & guide.singles; singles; singles &= singles - 1) {
    u32 rest = down ^ (singles & (0 - singles));
    can_end |= is_rooted(scratch, colour, rest, rest);
  }
  return can_end && is_rooted(scratch, colour, down, down);
}

// How many pieces of a sound colour could have been the last to be added.
DEVICE int removable(const Guide &guide, const SharedScratch &scratch, int colour) {
  u32 down = entries_down(scratch, colour), added = down & guide.movable[colour];
  u32 links = scratch.links[colour][lane()];
  u32 leaves = added & ballot(popcount(links & down) < 2 && !(links & OPENS));
  int count = popcount(leaves);
  for (u32 left = added ^ leaves; left; left &= left - 1) {
    u32 piece = left & (0 - left);
    count += is_rooted(scratch, colour, added ^ piece, down ^ piece);
  }
  return count;
}
