// The order of pieces. A key is a rank above a piece, and 0 stands for none.
#pragma once
#include "dice.cuh"

DEVICE bool in_hand(const Position &position, int colour) {
  return position.moves[colour][lane()] == HELD;
}

// How many pieces are on the board, images included.
DEVICE int pieces_down(const Tables &tables, const Position &position) {
  int held = 0;
  for (int colour = 0; colour < tables.colours; colour++) held += in_hand(position, colour);
  return tables.game_moves - total(held) * tables.images;
}

DEVICE int piece_keys(const Tables &tables, const i32 (*ranks)[LANES], int colour, u32 salt) {
  int piece = colour * LANES + lane();
  return (ranks[colour][lane()] + noise(salt, piece, tables.order_noise)) << PIECE_BITS | piece;
}

// The highest of these colours' keys that is less than `below`.
DEVICE int next_key(const Work &work, int first_colour, int end_colour, int below) {
  int best = 0;
  for (int colour = first_colour; colour < end_colour; colour++) {
    int key = work.keys[colour][lane()];
    best = larger(best, key < below ? key : 0);
  }
  return greatest(best);
}

DEVICE int piece_of(int key) { return key & ((1 << PIECE_BITS) - 1); }
