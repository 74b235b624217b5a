// The map of owners: on each square of the accepted board, the piece that a step may lift.
#pragma once
#include "moves.cuh"

constexpr int NOBODY = ENTRIES - 1;  // no piece that may be lifted

DEVICE int owner_index(int row, int column) {
  return (row + OWNER_MARGIN) * OWNER_STRIDE + column + OWNER_MARGIN;
}

// Each lane marks a move of its own, if it has one.
DEVICE void mark(const Tables &tables, State &state, int move, int owner) {
  for (int symmetry = 0; move < BOXED && symmetry < SYMMETRIES; symmetry++) {
    Place place = unpack(image(tables, move, symmetry));
    const Shape &shape = tables.shapes[place.shape];
#pragma unroll
    for (int cell = 0; cell < CELLS; cell++) {
      int column = place.column + shape.across[cell] - MARGIN;
      state.owners[owner_index(place.row + shape.down[cell], column)] = owner;
    }
  }
}

// Whether the piece that has made this move must stay.
DEVICE bool is_frozen(const Tables &tables, const State &state, int move) {
  const Place place = unpack(move);
  const Shape &shape = tables.shapes[place.shape];
  return state.owners[owner_index(place.row + shape.down[0], place.column + shape.across[0] - MARGIN)] == NOBODY;
}
