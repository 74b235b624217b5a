// Which options fit on an anchor, by looking up the squares around it, a strip at a time.
#pragma once
#include "moves.cuh"

constexpr int PAGE_WORDS = PAGE_BYTES / sizeof(u32);

// Those of the squares that hang together with at least two others.
DEVICE Row among_three(Row squares) {
  const Row inner = squares ^ dead_ends(squares);
  return squares & (inner | neighbours(inner).beside);
}

// 1 for a triangle that points down.
DEVICE u32 anchor_kind(int row, int bit) { return (row + bit) & TRIANGLES; }

// Which of the 32 options of a word lie on the `open` squares. Each lane asks for its own word.
DEVICE u32 fitting_options(const Tables &tables, Row open, u32 word, int row, int bit) {
  constexpr int RADIUS = CELLS - 1;
  const u32 *pages = reinterpret_cast<const u32 *>(tables.fits[anchor_kind(row, bit)][word / PAGE_WORDS]);
  const int above = row - int(lane()), reach = larger(RADIUS - larger(above, -above), 0);
  const u32 squares = (u64(open) << reach >> bit) & ((2 << 2 * reach) - 1);
  u32 options = ~0u;
  pages += word % PAGE_WORDS;
#pragma unroll
  for (int skipped = 0; skipped <= 2 * RADIUS; skipped += STRIP_WIDTH)
#pragma unroll
    for (int down = -RADIUS; down <= RADIUS; down++) {
      const u32 pattern = (squares >> skipped) % (1 << STRIP_WIDTH);
      options &= pages[__shfl_sync(WARP, pattern, (row + down) & (LANES - 1)) * PAGE_WORDS];
      const int sideways = RADIUS - larger(down, -down);
      pages += PAGE_WORDS << lesser(larger(2 * sideways + 1 - skipped, 0), STRIP_WIDTH);
    }
  return options;
}

// Its move, or HELD if it would meet its own image.
DEVICE int option_move(const Tables &tables, u32 option, int row, int bit) {
  const int move = tables.option_moves[anchor_kind(row, bit)][option] + (row << ROW_SHIFT) + bit - MARGIN;
  const Place place = unpack(move);
  return SYMMETRIES == 1 || tables.origins[place.shape][place.row] >> place.column & 1 ? move : HELD;
}
