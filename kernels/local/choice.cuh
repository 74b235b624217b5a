// Scores a piece's placements, and finds the best.
#pragma once
#include "rng.cuh"
#include "sites.cuh"

constexpr int NEUTRAL_SCORE = LARGE ? 3 << 13 : 1 << 14;  // keeps every score positive

struct Keys { int best, runner_up; };

// The anchors of all colours, and the empty squares that can never be one of this colour.
DEVICE Row contested_squares(const Tables &tables, const Board &board, u32 colour) {
  Row contested = 0;
#pragma unroll 1
  for (u32 each = 0; each < FREE_COLOURS; each++) {
    const Reach room = reach(tables, board, each);
    contested |= room.anchors | (each == colour ? board.empty[lane()] & ~room.open : 0);
  }
  return contested;
}

// The colour's own squares are marked. So are some empty ones: dead ends, or contested squares.
DEVICE void publish_marks(const Tables &tables, const Board &board, Sites &sites, u32 colour, bool contested) {
  const Row empty = board.empty[lane()];
  const Row marks = CONTESTED && contested ? contested_squares(tables, board, colour) : PINHOLES ? dead_ends(empty) : 0;
  publish(sites.rows, empty, lane_entry(board.own, colour) | marks);
}

// The contested squares at a placement's corners, and twice those under it.
DEVICE int count_contested(const Tables &tables, const Sites &sites, Place place) {
  int contested = 0;
  look_around(sites.rows, place.row, place.column, [&](u32 word, u32 empty, u32 marked) {
    contested += 2 * popcount(tables.cells[place.shape].words[word] & marked) +
                 popcount(tables.shapes[place.shape].corners[word] & marked & empty);
  });
  return contested;
}

DEVICE int score(const Tables &tables, const Sites &sites, u32 colour, Place place, const Weights &weights) {
  const Shape &shape = tables.shapes[place.shape];
  const u32 row = place.row, column = place.column;
  int gaps = 0, pinholes = 0, empty_corners = 0, own_corners = 0;
  look_around(sites.rows, row, column, [&](u32 word, u32 empty, u32 marked) {
    gaps += popcount(shape.edges[word] & empty);
    pinholes += PINHOLES ? popcount(shape.edges[word] & empty & marked) : 0;
    empty_corners += popcount(shape.corners[word] & empty);
    own_corners += popcount(shape.corners[word] & marked & ~empty);
  });
  const int affinity = STEERING && weights.has_affinities
                           ? tables.affinities[colour][tables.row_numbers[place.shape][row] + (column >> TRIANGLES)]
                           : 0;
  return NEUTRAL_SCORE + affinity - weights.gap * gaps - weights.pinhole * pinholes +
         weights.empty_corner * empty_corners + weights.own_corner * own_corners +
         ((weights.inward * tables.inwardness[(row << ROW_SHIFT) + column + shape.middle]) >> 3);
}

// The keys of the two best listed placements among those below a key; 0 where there is none.
// The move `stale` scores less, since putting a piece back where it was changes nothing.
DEVICE Keys score_sites(const Tables &tables, const Board &board, Sites &sites, u32 count, u32 piece,
                        const Weights &weights, u32 salt, int below, int stale) {
  const u32 first = tables.first_shape[entry_of(piece)];
  const Weights copy = weights;
  publish_marks(tables, board, sites, colour_of(piece), copy.contested);
  int best = 0, runner_up = 0;
#pragma unroll 1
  for (u32 index = lane(); index < count; index += LANES) {
    const u32 site = sites.list[index];
    const Place place = unpack(move_at(site));
    for (Row columns = columns_of(tables, first, site); columns;) {
      u32 column = highest_bit(columns), relative = move_at(site) + column;
      int move = relative + (first << SHAPE_SHIFT);
      const Place placed = {first + place.shape, place.row, column};
      int points = score(tables, sites, colour_of(piece), placed, copy);
      if (CONTESTED && copy.contested) points -= copy.contested * count_contested(tables, sites, placed);
      points += noise(salt, move, copy.noise);
      if (stale != HELD && move == stale) points -= tables.repeat_penalty;
      int key = (points << SCORE_SHIFT) + relative;
      key = key < below ? key : 0;
      runner_up = larger(runner_up, lesser(best, key)), best = larger(best, key);
      columns ^= Row(1) << column;
    }
  }
  __syncwarp();
  int top = greatest(best);
  return {top, greatest(best == top ? runner_up : best)};
}

// The keys of a piece's two best placements among those below a key; 0 where there is none.
DEVICE Keys best_two(const Tables &tables, const Board &board, Sites &sites, u32 piece, Reach room,
                     const Weights &weights, u32 salt, int below) {
  const u32 count = find_sites(tables, sites, entry_of(piece), room);
  if (!count) return {0, 0};
  return score_sites(tables, board, sites, count, piece, weights, salt, below, HELD);
}

DEVICE int move_of(const Tables &tables, u32 piece, int key) {
  return (key & ((1 << SCORE_SHIFT) - 1)) + (tables.first_shape[entry_of(piece)] << SHAPE_SHIFT);
}

// A piece's best move, or HELD if it fits nowhere.
DEVICE int best_move(const Tables &tables, const Board &board, Sites &sites, u32 piece, Reach room,
                     const Weights &weights, u32 salt, int stale) {
  const u32 count = find_sites(tables, sites, entry_of(piece), room);
  if (!count) return HELD;
  // On a crowded board a piece often has just one placement, which needs no score.
  if (count == 1) {
    __syncwarp();
    const u32 site = sites.list[0], first = tables.first_shape[entry_of(piece)];
    __syncwarp();  // before the next piece's list overwrites it
    const Row columns = columns_of(tables, first, site);
    if (popcount(columns) == 1) return (first << SHAPE_SHIFT) + move_at(site) + highest_bit(columns);
  }
  const int key = score_sites(tables, board, sites, count, piece, weights, salt, ANY_KEY, stale).best;
  return key ? move_of(tables, piece, key) : HELD;
}
