// What can still be wrong with a board on which every piece lies legally.
#pragma once
#include "moves.cuh"

// Groups of a colour's pieces that do not hang on its start square, counted up to `enough`.
DEVICE int loose_groups(const Tables &tables, const Position &position, int colour, int enough) {
  Row left = trunk(tables, position, colour), starts = tables.starts[colour][lane()];
  Row last = position.own[colour][lane()] ^ left;
  int groups = 0;
  if (tables.last_slot >= 0 && anywhere(last))
    groups += !anywhere(last & (anywhere(left) ? neighbours(left).around : starts));
  Row root = left & starts;
  left ^= flood(tables.shared_starts ? first_square(root) : root, left, true);
  while (groups < enough && anywhere(left))
    if (++groups < enough) left ^= flood(first_square(left), left, true);
  return groups;
}

// Marks and counts the empty squares outside the central hole, where the problem asks for one.
DEVICE int find_strays(const Tables &tables, Position &position) {
  if (!tables.central_hole) return 0;
  Row empty = position.empty[lane()] | tables.kept_empty[lane()];
  Row inland = empty & tables.inland[lane()];
  Row strays = empty ^ flood(first_square(inland & tables.centre[lane()]), inland, false);
  position.strays[lane()] = strays;
  return total(popcount(strays));
}
