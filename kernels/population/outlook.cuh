// Looking ahead on a full board: one free colour, and no square to spare.
//
// Most part-built boards of that kind cannot be finished. The *outlook* is an energy for the signs of
// that, and stands in for strays. It forbids no board, so a wrong sign cannot bias an estimate.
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
  const Neighbours near = neighbours(own);
  const Row open = bare & tables.territory[0][lane()] & ~near.beside;
  const Entries held = guide.movable[0] & ~entries_down(scratch, 0);
  // A single would fit anywhere, so each excuses one square instead.
  const Entries singles = held & guide.singles;
  int misfits = anywhere(open & near.around) ? 0 : popcount(singles);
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
          // A diagonal step from a piece must reach a square that is open or own.
          const Row upright = from_above(squares) | from_below(squares);
          if (!anywhere((upright << 1 | upright >> 1) & ~squares & (open | own))) continue;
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

DEVICE int outlook(const Tables &tables, const Guide &guide, const Stage &stage,
                   const SharedScratch &scratch) {
  const Row empty = scratch.board.empty[lane()];
  const Neighbours near = neighbours(scratch.board.own[0][lane()]);
  const int pinholes = total(popcount(empty & ~neighbours(empty).beside)) / SYMMETRIES;
  const int anchors = total(popcount(empty & near.around & ~near.beside));
  const Entries down = entries_down(scratch, 0);
  const int leaves = popcount(down & entries_where([&](int bank) {
    return popcount(scratch.links[0][my_entry(bank)] & down) < 2;
  }));
  const int snags = stage.snag_energy ? count_snags(tables, guide, scratch) : 0;
  return stage.pinhole_energy * pinholes - stage.anchor_gain * anchors + stage.leaf_energy * leaves +
         stage.snag_energy * snags;
}
