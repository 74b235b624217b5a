// The step that refilling and walking share: clear a patch, put the pieces back, keep the result.
// `state.accepted` is where the search stands, and `work.position` is the trial.
#pragma once
#include "restart.cuh"

DEVICE int owner_index(int row, int column) {
  return (row + OWNER_MARGIN) * OWNER_STRIDE + column + OWNER_MARGIN;
}

// The first set bit from `start` on, going round. There must be one.
template <typename Word> DEVICE int next_bit(Word word, int start) {
  Word later = word & (~Word(0) << start);
  return lowest_bit(later ? later : word);
}

// One of the targets, as an index among the owners.
DEVICE int aim(const Tables &tables, Row targets, u32 dice) {
  int row = next_bit(ballot(targets != 0), ((dice & 1023) * tables.height) >> 10);
  Row columns = __shfl_sync(WARP, targets, row) >> MARGIN;
  return owner_index(row, next_bit(columns, (((dice >> 10) & 1023) * tables.width) >> 10));
}

// Starts a trial without the pieces on a patch around a target. False if none lies there.
DEVICE bool ruin(const Tables &tables, Search &search, Row targets, u32 dice) {
  int cell = aim(tables, targets, dice) + tables.patches[(dice >> 20) % PATCHES][lane()];
  int owner = lane() < tables.patch_size ? search.state.owners[cell] : NOBODY;
  owner = owner == NOBODY ? -1 : owner;
  int piece = greatest(owner);
  if (piece < 0) return false;
  copy_position(tables, search.work.position, search.state.accepted);
  for (; piece >= 0; piece = greatest(owner < piece ? owner : -1))
    lift(tables, search.work.position, piece);
  return true;
}

// Puts each piece in hand where it scores best, and returns the cost of those that fit nowhere.
// Gives up as soon as that is more than `affordable`.
DEVICE int refill_hand(const Tables &tables, Search &search, const Taste &taste, u32 salt,
                       int affordable) {
  Work &work = search.work;
  const Position &accepted = search.state.accepted;
  Row freed = work.position.empty[lane()] & ~accepted.empty[lane()];
  for (int colour = 0; colour < tables.colours; colour++) {
    int waiting = in_hand(accepted, colour) ? tables.impatience << PIECE_BITS : 0;
    int key = piece_keys(tables, tables.rank, colour, salt) + waiting;
    work.keys[colour][lane()] = in_hand(work.position, colour) ? key : 0;
  }
  int missing = 0, key = ANY_KEY;
  while (missing <= affordable && (key = next_key(work, 0, tables.colours, key))) {
    int piece = piece_of(key), colour = piece / LANES, slot = piece % LANES;
    Reach room = reach(tables, work.position, colour);
    int stale = accepted.moves[colour][slot], best = 0;
    // A piece that did not fit before can only have gained a place where squares were freed.
    if (stale != HELD || anywhere(room.anchors & freed))
      best = greatest(best_two(tables, work, piece, room, taste, salt, ANY_KEY, stale).best);
    if (best) put(tables, work.position, piece, move_of(tables, piece, best));
    else missing += tables.cost[slot] + search.state.worry[colour][slot];
  }
  return missing;
}

// Whether the trial has changed this lane's slot.
DEVICE bool moved(const Search &search, int colour) {
  return search.state.accepted.moves[colour][lane()] != search.work.position.moves[colour][lane()];
}

// Each lane marks a move of its own, if it has one.
DEVICE void mark(const Tables &tables, State &state, int move, int owner) {
  for (int symmetry = 0; move < BOXED && symmetry < tables.images; symmetry++) {
    Place place = unpack(image(tables, move, symmetry));
    const Shape &shape = tables.shapes[place.shape];
#pragma unroll
    for (int cell = 0; cell < CELLS; cell++) {
      int column = place.column + shape.across[cell] - MARGIN;
      state.owners[owner_index(place.row + shape.down[cell], column)] = owner;
    }
  }
}

DEVICE void accept(const Tables &tables, Search &search) {
  State &state = search.state;
  const Position &trial = search.work.position;
  for (int colour = 0; colour < tables.colours; colour++)
    if (moved(search, colour)) mark(tables, state, state.accepted.moves[colour][lane()], NOBODY);
  __syncwarp();
  for (int colour = 0; colour < tables.colours; colour++)
    if (moved(search, colour))
      mark(tables, state, trial.moves[colour][lane()], colour * LANES + lane());
  copy_position(tables, state.accepted, trial);
  int pieces = pieces_down(tables, trial);
  once([&] { search.progress.pieces = pieces; });
}

// Starts a chain from the trial, whose pieces will never be lifted.
DEVICE void freeze(const Tables &tables, Search &search) {
  State &state = search.state;
  for (int index = lane(); index < int(sizeof state.owners); index += LANES)
    state.owners[index] = NOBODY;
  for (int colour = 0; colour < tables.colours; colour++) state.worry[colour][lane()] = 0;
  copy_position(tables, state.accepted, search.work.position);
  state.accepted.empty[lane()] = 0;  // so that every empty square counts as freed
  __syncwarp();
}
