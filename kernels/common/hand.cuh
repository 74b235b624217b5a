// The order of pieces. A key is a rank above a piece, and 0 stands for none.
#pragma once
#include "rng.cuh"

template <typename Where> DEVICE bool in_hand(const Where &position, int colour) {
  return position.moves[colour][lane()] == HELD;
}

// How many pieces are on the board, images included.
template <typename Where> DEVICE int pieces_down(const Tables &tables, const Where &position) {
  int held = 0;
  for (int colour = 0; colour < FREE_COLOURS; colour++) held += in_hand(position, colour);
  return tables.game_moves - total(held) * SYMMETRIES;
}

DEVICE int piece_keys(const Tables &tables, const i32 (*ranks)[LANES], int colour, u32 salt) {
  int piece = colour * LANES + lane();
  return (ranks[colour][lane()] + noise(salt, piece, tables.order_noise)) << PIECE_BITS | piece;
}

// The keys of this lane's entry in each colour, highest first.
struct Queue {
  int keys[COLOURS] = {};

  DEVICE void add(int key) {
    for (int place = 0; place < FREE_COLOURS; place++) {
      int kept = larger(keys[place], key);
      key = lesser(keys[place], key), keys[place] = kept;
    }
  }

  // Removes the highest key of any lane, and returns it.
  DEVICE int take() {
    const int key = greatest(keys[0]);
    if (keys[0] == key)
      for (int place = 0; place < FREE_COLOURS; place++)
        keys[place] = place + 1 < FREE_COLOURS ? keys[place + 1] : 0;
    return key;
  }
};

DEVICE u32 piece_of(int key) { return key & ((1 << PIECE_BITS) - 1); }
