// Looking ahead on a full board: one free colour, and no square to spare.
//
// Most part-built boards of that kind cannot be finished. Their *snags* tell so early, and stand in
// for strays. The guide only discourages them, so a miscount here could not bias an estimate.
#pragma once
#include "links.cuh"

// The columns of this lane's row at which a shape lies on open squares only.
DEVICE Row fitting_places(const Tables &tables, Row open, u32 number) {
  const Shape &shape = tables.shapes[number];
  Row places = tables.origins[number][lane()];
  for (int cell = 0; cell < CELLS; cell++)
    places &= __shfl_sync(WARP, open, lane() + shape.down[cell]) >> shape.across[cell];
  return places;
}

// One for each square that no held piece could cover, and two for each that fits nowhere.
DEVICE int count_snags(const Tables &tables, const Guide &guide, const SharedScratch &scratch) {
  const Row own = scratch.board.own[0][lane()];
  Row bare = scratch.board.empty[lane()];
  const Row open = bare & tables.territory[0][lane()] & ~neighbours(own).beside;
  const Entries held = guide.movable[0] & ~entries_down(scratch, 0);
  const Entries singles = held & guide.singles;  // which would fit anywhere, so each excuses one square instead
  int misfits = 0;
  for (Entries left = held ^ singles; left; left &= left - 1) {
    const u32 entry = lowest_bit(left);
    bool fits = false;
    for (int shape = tables.first_shape[entry]; shape < tables.end_shape[entry]; shape++) {
      if (fits && !anywhere(bare)) break;
      const Row places = fitting_places(tables, open, shape);
      for (u32 rows = ballot(places != 0); rows; rows &= rows - 1) {
        const int row = lowest_bit(rows);
        for (Row columns = __shfl_sync(WARP, places, row); columns; columns &= columns - 1) {
          const int move = shape << SHAPE_SHIFT | row << ROW_SHIFT | lowest_bit(columns);
          const Row squares = body(tables, move);
          if (fits && !anywhere(squares & bare)) continue;
          // A corner must touch what is, or may become, own.
          const Neighbours near = neighbours(squares);
          if (!anywhere(near.around & ~near.beside & ~squares & (open | own))) continue;
          fits = true;
          for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
            bare &= ~body(tables, image(tables, move, symmetry));
        }
      }
    }
    misfits += !fits;
  }
  return larger(int(total(popcount(bare))) / SYMMETRIES - int(popcount(singles)), 0) + 2 * misfits;
}
