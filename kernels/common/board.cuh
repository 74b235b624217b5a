// Bitboards, and the one place that knows how squares and triangles touch.
#pragma once
#include "lanes.cuh"

constexpr int CELLS = sizeof(Shape::down);

struct Neighbours {
  Row beside;  // what shares an edge with some squares
  Row around;  // what touches them at all, they included
};

DEVICE Row pointing_up() { return Row(0x5555555555555555ull) << (lane() & 1); }

DEVICE Neighbours neighbours(Row squares) {
  Row sideways = squares << 1 | squares >> 1;
  Row above = from_above(squares), below = from_below(squares);
#if TRIANGLES
  // These are the triangles in the next rows that turn their base to this one.
  Row bases = (above & ~pointing_up()) | (below & pointing_up());
  Row near = squares | above | below, wide = squares | bases;
  return {sideways | bases, near | near << 1 | near >> 1 | wide << 2 | wide >> 2};
#else
  Row near = squares | above | below;
  return {sideways | above | below, near | near << 1 | near >> 1};
#endif
}

// Those of the squares that share an edge with at most one of the others.
DEVICE Row dead_ends(Row squares) {
  Row left = squares << 1, right = squares >> 1;
  Row above = from_above(squares), below = from_below(squares);
#if TRIANGLES
  above &= ~pointing_up(), below &= pointing_up();
#endif
  return squares & ~((left & right) | (above & below) | ((left | right) & (above | below)));
}

// A bit for each lattice point that these squares touch. Few of them means compact.
DEVICE Row vertices(Row squares) {
  Row near = squares | squares << 1 | (TRIANGLES ? squares >> 1 : 0);
  near |= from_above(near);
  return lane() >= MAX_SIDE ? 0 : TRIANGLES ? near & pointing_up() : near;
}

// Only the leftmost square of the top row, if there is any.
DEVICE Row first_square(Row squares) {
  int top = lowest_bit(ballot(squares != 0));
  return lane() == top ? squares & (0 - squares) : 0;
}

// The seed, and all of `within` that it reaches to the right in an unbroken row: a sum's carries.
DEVICE Row run_right(Row seed, Row within) { return seed | (((within + seed) ^ within) & within); }

// The squares of `within` that `seed` reaches.
DEVICE Row flood(Row seed, Row within, bool by_corners) {
  for (;;) {
    Row before = seed;
#pragma unroll
    for (int round = 0; round < 4; round++) {
      before = seed;
      Neighbours near = neighbours(seed);
      seed = (by_corners ? near.around : seed | near.beside) & within;
      // Running to the ends of rows saves rounds in a hole, but few in a colour's thin branches.
      if (!by_corners)
        seed = mirrored(run_right(mirrored(run_right(seed, within)), mirrored(within)));
    }
    if (!anywhere(seed ^ before)) return seed;
  }
}
