// Putting pieces down, taking them up, and finding the best place for one.
// A lane writes only its own row and slot; `best_two` alone reads the rows of others.
#pragma once
#include "board.cuh"
#include "dice.cuh"

constexpr int NEUTRAL_SCORE = 1 << 14;  // keeps every score positive

struct Place { int shape, row, column; };
struct Reach { Row open, anchors; };
struct Keys { int best, runner_up; };

DEVICE Place unpack(int move) { return {move >> SHAPE_SHIFT, (move >> ROW_SHIFT) & 31, move & 63}; }
DEVICE int spot(int move) { return move & ((1 << SHAPE_SHIFT) - 1); }

// The move that a piece has made, or HELD or BOXED.
DEVICE int move_made(const Position &position, int piece) {
  return __shfl_sync(WARP, position.moves[piece / LANES][lane()], piece % LANES);
}

DEVICE Row body(const Tables &tables, int move) {
  Place place = unpack(move);
  return tables.bodies[place.shape * LANES + MAX_SIDE - place.row + lane()] << place.column;
}

DEVICE int image(const Tables &tables, int move, int symmetry) {
  const Shape &shape = tables.shapes[unpack(move).shape];
  return tables.spot_images[symmetry][spot(move) + shape.first] + shape.image_offset[symmetry];
}

DEVICE void toggle(const Tables &tables, Position &position, int colour, int move) {
  Row squares = body(tables, move);
  position.own[colour][lane()] ^= squares;
  for (int symmetry = 1; symmetry < tables.images; symmetry++)
    squares |= body(tables, image(tables, move, symmetry));
  position.empty[lane()] ^= squares;
}

DEVICE void put(const Tables &tables, Position &position, int piece, int move) {
  toggle(tables, position, piece / LANES, move);
  if (lane() == piece % LANES) position.moves[piece / LANES][lane()] = move;
}

DEVICE void lift(const Tables &tables, Position &position, int piece) {
  toggle(tables, position, piece / LANES, move_made(position, piece));
  if (lane() == piece % LANES) position.moves[piece / LANES][lane()] = HELD;
}

// The squares from which a colour may grow: all its own, but for a piece that comes last.
DEVICE Row trunk(const Tables &tables, const Position &position, int colour) {
  Row own = position.own[colour][lane()];
  if (tables.last_slot < 0) return own;
  int last = move_made(position, colour * LANES + tables.last_slot);
  return last < BOXED ? own ^ body(tables, last) : own;
}

// The squares that a colour may cover, and those of them on which a new piece is attached.
DEVICE Reach reach(const Tables &tables, const Position &position, int colour) {
  Row own = position.own[colour][lane()];
  Neighbours near = neighbours(own);
  if (tables.last_slot >= 0) {
    own = trunk(tables, position, colour);
    near.around = neighbours(own).around;
  }
  Row starts = tables.starts[colour][lane()];
  if (!(tables.shared_starts && anywhere(own & starts))) near.around |= starts;
  Row open = position.empty[lane()] & tables.territory[colour][lane()] & ~near.beside;
  return {open, near.around & open};
}

// Every place where one shape lies on `work.open` and covers some of `work.anchors`.
// Lanes read consecutive rows, so no two of them meet in a bank.
DEVICE Row origins(const Tables &tables, const Work &work, int number) {
  const Shape &shape = tables.shapes[number];
  Row fits = tables.origins[number][lane()], attached = 0;
#pragma unroll
  for (int cell = 0; cell < CELLS; cell++) {
    int row = (lane() + shape.down[cell]) % LANES;
    fits &= work.open[row] >> shape.across[cell];
    attached |= work.anchors[row] >> shape.across[cell];
  }
  return fits & attached;
}

DEVICE int score(const Tables &tables, const Work &work, int colour, int move, const Taste &taste) {
  Place place = unpack(move);
  const Shape &shape = tables.shapes[place.shape];
  const Row *empty = work.position.empty, *own = work.position.own[colour];
  int top = place.row - 1, column = place.column;
  int points = NEUTRAL_SCORE - taste.gap * window_count(empty, top, column, shape.edges) +
               taste.empty_corner * window_count(empty, top, column, shape.corners) +
               taste.own_corner * window_count(own, top, column, shape.corners) +
               ((taste.inward * tables.inwardness[spot(move) + shape.middle]) >> 3);
  if (taste.pinhole) points -= taste.pinhole * window_count(work.dead_ends, top, column, shape.edges);
  return points;
}

// The keys of a piece's two best placements in this lane's row, among those below a key, or 0.
// The move `stale` scores less, since putting a piece back where it was changes nothing.
DEVICE Keys best_two(const Tables &tables, Work &work, int piece, Reach room, const Taste &taste,
                     u32 salt, int below, int stale) {
  work.open[lane()] = room.open, work.anchors[lane()] = room.anchors;
  if (taste.pinhole) work.dead_ends[lane()] = dead_ends(work.position.empty[lane()]);
  __syncwarp();
  int first = tables.first_shape[piece % LANES], end = tables.end_shape[piece % LANES];
  int best = 0, runner_up = 0;
  for (int shape = first; shape < end; shape++)
    for (Row columns = origins(tables, work, shape); columns; columns &= columns - 1) {
      int move = shape << SHAPE_SHIFT | lane() << ROW_SHIFT | lowest_bit(columns);
      int points = score(tables, work, piece / LANES, move, taste);
      points += noise(salt, move, taste.noise) - tables.repeat_penalty * (move == stale);
      int key = (points << SCORE_SHIFT) + move - (first << SHAPE_SHIFT);
      key = key < below ? key : 0;
      runner_up = larger(runner_up, lesser(best, key)), best = larger(best, key);
    }
  __syncwarp();
  return {best, runner_up};
}

DEVICE int move_of(const Tables &tables, int piece, int key) {
  return (key & ((1 << SCORE_SHIFT) - 1)) + (tables.first_shape[piece % LANES] << SHAPE_SHIFT);
}
