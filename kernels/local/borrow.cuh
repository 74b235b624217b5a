// Moves a piece from elsewhere on the board into a gap that a step has opened.
// A lane takes 32 options, and weighs those of them that fit.
#pragma once
#include "fits.cuh"
#include "front.cuh"
#include "owners.cuh"

// Whether the step has left a piece alone so far, and no other piece hangs on it.
DEVICE bool may_leave(const Tables &tables, const Search &search, u32 colour, u32 entry) {
  const int move = search.board.moves[colour][entry];
  if (move >= BOXED || move != search.state.accepted.moves[colour][entry]) return false;
  const Place place = unpack(move);
  const Shape &shape = tables.shapes[place.shape];
  int contacts = 0;
  look_around(search.sites.rows, place.row, place.column, [&](u32 word, u32 empty, u32 marked) {
    contacts += popcount(shape.corners[word] & marked & ~empty);
  });
  if (contacts > 1) return false;
  u32 opens = 0;
#pragma unroll
  for (int cell = 0; cell < CELLS; cell++)
    opens |= tables.starts[colour][place.row + shape.down[cell]] >> (place.column + shape.across[cell]);
  return !(opens & 1) && !is_frozen(tables, search.state, move);
}

// A gain above a piece, above its move.
DEVICE i64 loan_key(const Tables &tables, const Search &search, u32 colour, u32 entry, int move, u32 salt) {
  int gain = tables.loan_gain[entry] + noise(salt, move, tables.weights.noise);
#pragma unroll 1
  for (int sign = 1; sign >= -1; sign -= 2) {
    const int made = sign > 0 ? move : search.board.moves[colour][entry];
    const int near = is_near(tables, search.progress.depth, made) ? tables.front_gain[entry] : 0;
    gain += sign * (score(tables, search.sites, colour, unpack(made), tables.weights) + near);
  }
  return gain < 0 ? 0 : i64(gain << PIECE_BITS | colour * ENTRIES | entry) << 32 | move;
}

// This lane's highest key on the anchors, or 0 if every one loses.
DEVICE i64 best_loan(const Tables &tables, const Search &search, u32 colour, Reach room, u32 salt) {
  i64 best = 0;
  for (u32 rows; (rows = ballot(room.anchors != 0));) {
    const int row = highest_bit(rows), bit = highest_bit(__shfl_sync(WARP, room.anchors, row));
#pragma unroll 1
    for (int first = 0; first < tables.option_count; first += 32 * LANES) {
      constexpr u32 WORDS = sizeof tables.lendable / sizeof(u32);
      const u32 word = lesser(first / 32 + lane(), WORDS - 1);
      u32 options = fitting_options(tables, room.open, word, row, bit);
      for (options &= reinterpret_cast<const u32 *>(tables.lendable)[word]; options; options &= options - 1) {
        const u32 option = 32 * word + lowest_bit(options), entry = tables.option_entries[option];
        const int move = option_move(tables, option, row, bit);
        if (move != HELD && may_leave(tables, search, colour, entry))
          best = larger(best, loan_key(tables, search, colour, entry, move, salt));
      }
      __syncwarp();
    }
    // So that a move on several anchors is found only once.
    if (lane() == row) room.anchors ^= Row(1) << bit, room.open ^= Row(1) << bit;
  }
  return best;
}

// Moves the piece that gains most to a `freed` anchor. Returns the squares that it leaves.
DEVICE Row borrow(const Tables &tables, Search &search, Row freed, Row closed, u32 salt) {
  Board &board = search.board;
  const Row empty = board.empty[lane()];
  freed &= among_three(empty);
  if (!anywhere(freed)) return 0;
  i64 best = 0;
#pragma unroll 1
  for (u32 colour = 0; colour < FREE_COLOURS; colour++) {
    Reach room = reach(tables, board, colour);
    room.open &= ~closed, room.anchors &= freed;
    if (!anywhere(room.anchors) || !anywhere(room.anchors &= among_three(room.open))) continue;
    publish_marks(tables, board, search.sites, colour, false);
    best = larger(best, best_loan(tables, search, colour, room, salt));
  }
  if (!anywhere(best != 0)) return 0;
  const int key = greatest(best >> 32), move = greatest(best >> 32 == key ? int(best) : 0);
  lift(tables, board, piece_of(key));
  put(tables, board, piece_of(key), move);
  return board.empty[lane()] & ~empty;
}
