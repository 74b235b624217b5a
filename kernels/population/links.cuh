// Which pieces of a colour meet at corners. A set of pieces is a word with a bit for each entry.
//
// While a board is being counted, a colour is sound if the pieces added to it hang together on a
// start square. Given pieces may lie loose until its hand is empty.
//
// A lane touches only its own entries' links, and ballots stand in for the CPU's `down` and `roots`.
#pragma once
#include "sites.cuh"

// Among a piece's links: it is an opener on a start square.
constexpr Entries OPENS = Entries(1) << (ENTRIES - 1);

// The CPU's `Scratch`, as it stays in shared memory.
struct SharedScratch {
  Sites sites;
  Board board;
  Entries links[COLOURS][ENTRIES];
};

DEVICE Entries entries_down(const SharedScratch &scratch, int colour) {
  return entries_where([&](int bank) {
    return scratch.board.moves[colour][my_entry(bank)] < BOXED && my_entry(bank) < MAX_HAND;
  });
}

DEVICE Entries roots(const SharedScratch &scratch, int colour) {
  return entries_where([&](int bank) { return scratch.links[colour][my_entry(bank)] & OPENS; });
}

// Brings the links up to date with a piece that has just been put down.
DEVICE void link(const Tables &tables, const Guide &guide, SharedScratch &scratch, int colour,
                 int entry) {
  Row squares = body(tables, move_made(scratch.board, colour * ENTRIES + entry));
  Row around = neighbours(squares).around;
  Entries met = 0;
  for (Entries others = entries_down(scratch, colour) & ~only(entry); others; others &= others - 1) {
    int other = lowest_bit(others);
    Row theirs = body(tables, move_made(scratch.board, colour * ENTRIES + other));
    met |= Entries(anywhere(theirs & around)) << other;
  }
  bool opens = anywhere(squares & tables.starts[colour][lane()]) && guide.openers[colour] >> entry & 1;
  for (int bank = 0; bank < BANKS; bank++) {
    Entries &links = scratch.links[colour][my_entry(bank)];
    links = my_entry(bank) == entry ? met | opens * OPENS
                                    : (links & ~only(entry)) | (met >> my_entry(bank) & 1) << entry;
  }
}

// Those of the pieces `among` that hang together with the first of `seed`.
DEVICE Entries group_of(const SharedScratch &scratch, int colour, Entries seed, Entries among) {
  Entries links[BANKS], group = seed & (0 - seed), before = 0;
  for (int bank = 0; bank < BANKS; bank++) links[bank] = scratch.links[colour][my_entry(bank)];
  while (group != before) {
    before = group;
    group |= entries_where([&](int bank) { return links[bank] & group; }) & among;
  }
  return group;
}

// Whether `pieces` are joined to each other and to an opener through those `among`.
DEVICE bool is_rooted(const SharedScratch &scratch, int colour, Entries pieces, Entries among) {
  Entries group = group_of(scratch, colour, pieces, among);
  return !pieces || (!(pieces & ~group) && group & roots(scratch, colour));
}

DEVICE bool is_sound(const Guide &guide, const SharedScratch &scratch, int colour) {
  Entries down = entries_down(scratch, colour), movable = guide.movable[colour];
  if (movable & ~down) return is_rooted(scratch, colour, down & movable, down);
  bool can_end = !(down & guide.finishers);
  for (Entries singles = down & guide.finishers; singles; singles &= singles - 1) {
    Entries rest = down ^ (singles & (0 - singles));
    can_end |= is_rooted(scratch, colour, rest, rest);
  }
  return can_end && is_rooted(scratch, colour, down, down);
}

// Those pieces of a sound colour that could have been the last to be added.
DEVICE Entries removable(const Guide &guide, const SharedScratch &scratch, int colour) {
  Entries down = entries_down(scratch, colour), added = down & guide.movable[colour];
  Entries leaves = added & entries_where([&](int bank) {
    const Entries links = scratch.links[colour][my_entry(bank)];
    return popcount(links & down) < 2 && !(links & OPENS);
  });
  Entries found = leaves;
  for (Entries left = added ^ leaves; left; left &= left - 1) {
    Entries piece = left & (0 - left);
    if (is_rooted(scratch, colour, added ^ piece, down ^ piece)) found |= piece;
  }
  return found;
}
