// The step that refilling and walking share: clear a patch, put the pieces back, keep the result.
// `state.accepted` is where the search stands, and `search.board` is the trial.
#pragma once
#include "borrow.cuh"

// A step's two random words, which two lanes work out at once.
struct StepWords { u32 bits, salt; };

DEVICE StepWords step_words(const Progress &progress) {
  u32 mine = random_word(progress.stream, 2 * progress.steps + lane());
  return {__shfl_sync(WARP, mine, 0), __shfl_sync(WARP, mine, 1)};
}

// The first set bit from `start` on, going round. There must be one.
template <typename Word> DEVICE int next_bit(Word word, int start) {
  Word later = word & (~Word(0) << start);
  return lowest_bit(later ? later : word);
}

// One of the targets, as an index among the owners.
DEVICE int pick_target(const Tables &tables, Row targets, u32 bits) {
  int row = next_bit(ballot(targets != 0), ((bits & 1023) * tables.height) >> 10);
  Row columns = __shfl_sync(WARP, targets, row) >> MARGIN;
  return owner_index(row, next_bit(columns, (((bits >> 10) & 1023) * tables.width) >> 10));
}

// Starts a trial without the pieces on a patch around a target. False if none lies there.
DEVICE bool ruin(const Tables &tables, Search &search, Row targets, u32 bits) {
  int cell = pick_target(tables, targets, bits) + tables.patches[(bits >> 20) % PATCHES][lane()];
  int owner = lane() < tables.patch_size ? search.state.owners[cell] : NOBODY;
  owner = owner == NOBODY ? -1 : owner;
  int piece = greatest(owner);
  if (piece < 0) return false;
  copy_position(search.board, search.state.accepted);
  for (; piece >= 0; piece = greatest(owner < piece ? owner : -1))
    lift(tables, search.board, piece);
  return true;
}

// Now and then, lifts a small piece from anywhere. It can carry a gap across the board.
DEVICE void lift_small(const Tables &tables, Search &search, u32 salt) {
  if (!BORROWS || int((salt >> 15) % CHANCES) >= tables.small_lifts) return;
  const u32 entry = tables.small_entries[noise(salt, BOXED, tables.small_count)];
  const u32 piece = noise(salt, HELD, FREE_COLOURS) * ENTRIES + entry;
  const int move = move_made(search.board, piece);
  if (move < BOXED && !is_frozen(tables, search.state, move)) lift(tables, search.board, piece);
}

DEVICE Row sought_empty(const Tables &tables) { return STEERING ? tables.sought_empty[lane()] : 0; }

// Puts each piece in hand where it scores best, and returns the cost of those that fit nowhere.
// Gives up as soon as that is more than `affordable`. No piece goes on the `closed` squares.
DEVICE int refill_hand(const Tables &tables, Search &search, bool first, u32 salt, int affordable,
                       Row closed = 0) {
  const Position &accepted = search.state.accepted;
  // What an earlier step kept closed counts as freed too.
  Row freed = search.board.empty[lane()] & (~accepted.empty[lane()] | sought_empty(tables));
  const int impatience = tables.impatience << PIECE_BITS;
  Queue queue;
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    for (int bank = 0; bank < BANKS; bank++) {
      int waiting = in_hand(accepted, colour, bank) ? impatience : 0;
      int key = piece_keys(tables, tables.rank, colour, bank, salt) + waiting;
      queue.add(in_hand(search.board, colour, bank) ? key : 0);
    }
  int missing = 0;
  bool borrows = BORROWS && !first && int((salt >> 10) % CHANCES) < tables.borrowing;
  const Weights *stages = first ? tables.first_weights : &tables.weights;
  for (u32 stage = 0, pace = first ? tables.fill_pace : 0; missing <= affordable; stage += pace) {
    const int key = queue.take();
    // Small pieces would break up the gap.
    if (borrows && (!key || tables.small >> entry_of(piece_of(key)) & 1))
      borrows = false, freed |= borrow(tables, search, freed, closed, salt);
    if (!key) break;
    const u32 piece = piece_of(key), colour = colour_of(piece), entry = entry_of(piece), bank = bank_of(entry);
    Reach room = reach(tables, search.board, colour);
    room.open &= ~closed;
    // Loaded before it is known to be needed, since it shares its address with the stale move.
    const int costs = tables.cost[my_entry(bank)] + lane_entry(search.state.penalty, colour, bank);
    int stale = move_made(accepted, piece), move = HELD;
    // A piece that did not fit before can only have gained a place where squares were freed.
    if (stale != HELD || anywhere(room.anchors & freed))
      move = best_move(tables, search.board, search.sites, piece, room, stages[stage >> PACE_BITS], salt, stale);
    if (move != HELD) put(tables, search.board, piece, move);
    else missing += __shfl_sync(WARP, costs, entry);
  }
  return missing;
}

// Whether the trial has changed this lane's entry.
DEVICE bool moved(const Search &search, int colour, int bank) {
  return search.state.accepted.moves[colour][my_entry(bank)] != search.board.moves[colour][my_entry(bank)];
}

DEVICE bool moved_any(const Search &search, int colour) {
  bool any = false;
  for (int bank = 0; bank < BANKS; bank++) any |= moved(search, colour, bank);
  return any;
}

DEVICE void accept(const Tables &tables, Search &search) {
  State &state = search.state;
  const Board &trial = search.board;
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    for (int bank = 0; bank < BANKS; bank++)
      if (moved(search, colour, bank))
        mark(tables, state, state.accepted.moves[colour][my_entry(bank)], NOBODY);
  __syncwarp();
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    for (int bank = 0; bank < BANKS; bank++)
      if (moved(search, colour, bank))
        mark(tables, state, trial.moves[colour][my_entry(bank)], colour * ENTRIES + my_entry(bank));
  copy_position(state.accepted, trial);
  int pieces = pieces_down(tables, trial);
  once([&] { search.progress.pieces = pieces; });
}

// Starts a chain from the trial, whose pieces will never be lifted.
DEVICE void freeze(const Tables &tables, Search &search) {
  State &state = search.state;
  once([&] { search.progress.depth = 0; });
  for (int index = lane(); index < int(sizeof state.owners); index += LANES)
    state.owners[index] = NOBODY;
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    for (int bank = 0; bank < BANKS; bank++) state.penalty[colour][my_entry(bank)] = 0;
  copy_position(state.accepted, search.board);
  state.accepted.empty[lane()] = 0;  // so that every empty square counts as freed
  __syncwarp();
}

// Makes those of these moves whose pieces are still in hand.
DEVICE void lay_out(const Tables &tables, Board &board, const ByPiece *moves) {
#pragma unroll 1
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    for (int bank = 0; bank < BANKS; bank++) {
      const int mine = moves[colour][my_entry(bank)];
      for (u32 left = ballot(in_hand(board, colour, bank) && mine < BOXED); left; left &= left - 1) {
        const int entry = bank * LANES + lowest_bit(left);
        put(tables, board, colour * ENTRIES + entry, __shfl_sync(WARP, mine, entry));
      }
    }
}
