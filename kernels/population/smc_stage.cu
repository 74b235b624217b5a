// One stage of sequential Monte Carlo, for each of a list of boards.
//
// A chain of Gibbs moves changes the board and keeps the stage's distribution. Every few moves it
// tries adding a piece. It reports the tries' total weight, and one outcome drawn by weight.
#define SHORT_OF_REGISTERS  // see `lane`
#include "flaws.cuh"
#include "gibbs.cuh"
#include "outlook.cuh"

// What a step draws with its salt. The items of `draw` count up from 0.
constexpr int COLOUR = -1, ENTRY = -2, ACCEPT = -3, SURVIVE = -4;
constexpr int SHARE_BITS = 28;  // so that a share times the sum of all shares fits 63 bits

// What a warp is working on. It stays in shared memory, which spares registers.
struct Workspace {
  SharedScratch scratch;
  Stage stage;
  const Stage *after;
  Chain *chain;
  u64 salt;  // of this step
  int step;
};

DEVICE void add(const Tables &tables, const Guide &guide, SharedScratch &scratch, int piece, int move) {
  put(tables, scratch.board, piece, move);
  link(tables, guide, scratch, piece / ENTRIES, piece % ENTRIES);
}

DEVICE void take(const Tables &tables, SharedScratch &scratch, int piece) {
  lift(tables, scratch.board, piece);
}

// Sets up the chain's board. Returns how much higher its energy is in the stage `after`.
DEVICE int load_board(const Tables &tables, const Guide &guide, const Stage &stage, const Stage &after,
                      SharedScratch &scratch, const Chain &chain) {
  copy_position(scratch.board, tables.opening);
  int rise = 0;
  for (int colour = 0; colour < FREE_COLOURS; colour++) {
    for (int bank = 0; bank < BANKS; bank++) scratch.links[colour][my_entry(bank)] = 0;
    for (Entries given = entries_down(scratch, colour); given; given &= given - 1)
      link(tables, guide, scratch, colour, lowest_bit(given));
    for (int bank = 0; bank < BANKS; bank++) {
      const int mine = chain.moves[colour][my_entry(bank)];
      for (u32 left = guide.movable[colour] >> bank * LANES & ballot(mine < BOXED); left; left &= left - 1) {
        int entry = bank * LANES + lowest_bit(left), move = __shfl_sync(WARP, mine, entry);
        publish(scratch, colour);
        rise += added_energy(guide, after, scratch.sites, entry, move);
        rise -= added_energy(guide, stage, scratch.sites, entry, move);
        __syncwarp();
        add(tables, guide, scratch, colour * ENTRIES + entry, move);
      }
    }
  }
  return rise;
}

// The board's strays, or on a full board its outlook in this stage.
DEVICE int strays_in(const Tables &tables, const Guide &guide, const Stage &stage,
                     const SharedScratch &scratch) {
  if (STRAY_KINDS == OUTLOOK) return outlook(tables, guide, stage, scratch);
  return count_strays(stray_squares(tables, scratch.board));
}

// True with the chance that a rise in energy leaves.
DEVICE bool survives(const Guide &guide, Salt salt, int item, int rise) {
  return rise <= 0 || uniform(salt, item, weight_of(guide, 0)) < weight_of(guide, rise);
}

// Trades a random piece for any that its colour holds. Returns the strays afterwards.
DEVICE int mutate(const Tables &tables, const Guide &guide, const Stage &stage, SharedScratch &scratch,
                  Salt salt, int strays) {
  int colour = uniform(salt, COLOUR, FREE_COLOURS);
  Entries added = entries_down(scratch, colour) & guide.movable[colour];
  if (!added) return strays;
  int old_piece = colour * ENTRIES + any_entry(added, salt, ENTRY);
  int old_move = move_made(scratch.board, old_piece);
  take(tables, scratch, old_piece);
  Drawn drawn = draw(tables, guide, stage, scratch, colour, salt);
  if (drawn.piece == old_piece && drawn.move == old_move) {  // the links still hold
    put(tables, scratch.board, old_piece, old_move);
    return strays;
  }
  add(tables, guide, scratch, drawn.piece, drawn.move);
  if (is_sound(guide, scratch, colour)) {
    int now = strays_in(tables, guide, stage, scratch);
    if (survives(guide, salt, ACCEPT, stage.stray_energy * (now - strays))) return now;
  }
  take(tables, scratch, drawn.piece);
  add(tables, guide, scratch, old_piece, old_move);
  return strays;
}

// A board is reached once for each piece that could have come last, so these share its weight.
//
// On a full board a piece's share follows the guide's weight of the board without it. Equal
// shares would let the rarest ways of reaching a board carry most of the count.
DEVICE u64 share_of(const Guide &guide, const Stage &stage, SharedScratch &scratch, int piece, u64 weight) {
  Entries left = removable(guide, scratch, stage.colour);
  if (STRAY_KINDS != OUTLOOK) return weight / popcount(left);
  u64 shares = 0, own = 0;
  publish(scratch, stage.colour);
  for (; left; left &= left - 1) {
    const int entry = lowest_bit(left), move = move_made(scratch.board, stage.colour * ENTRIES + entry);
    const int energy = energy_of(guide, stage, scratch.sites, entry, move);
    const u64 share = 1ull << lesser(energy / ENERGY_PER_BIT, SHARE_BITS);
    shares += share;
    if (entry == entry_of(piece)) own = share;
  }
  __syncwarp();
  return weight / shares * own + weight % shares * own / shares;
}

// Adds a try's weight to the chain's. True if the chain now holds its outcome.
DEVICE bool try_growing(const Tables &tables, const Guide &guide, Workspace &hot,
                        Salt salt, int strays) {
  SharedScratch &scratch = hot.scratch;
  const Stage &stage = hot.stage;
  u64 weight = stage.last && strays ? 0 : weight_of(guide, 0);
  Drawn drawn = {0, 0, 0};
  if (stage.colour != NO_COLOUR) {
    drawn = draw(tables, guide, stage, scratch, stage.colour, salt);
    if (!drawn.total) return false;
    add(tables, guide, scratch, drawn.piece, drawn.move);
    bool lives = is_sound(guide, scratch, stage.colour);
    // Judged now, so that the chain's one outcome is not wasted on a hopeless board.
    if (STRAY_KINDS == OUTLOOK && lives)
      lives = survives(guide, salt, SURVIVE, outlook(tables, guide, *hot.after, scratch) - strays);
    weight = lives ? share_of(guide, stage, scratch, drawn.piece, drawn.total) : 0;
  }
  Chain &chain = *hot.chain;
  once([&] { chain.weight += weight; });
  bool kept = weight && uniform(salt, ACCEPT, chain.weight) < weight;
  for (int bank = 0; bank < BANKS; bank++)
    if (kept && my_entry(bank) < MAX_HAND)
      for (int colour = 0; colour < FREE_COLOURS; colour++)
        chain.moves[colour][my_entry(bank)] = scratch.board.moves[colour][my_entry(bank)];
  if (drawn.total) take(tables, scratch, drawn.piece);
  return kept;
}

DEVICE void run_chain(const Tables &tables, const Guide &guide, Workspace &hot) {
  auto &[scratch, stage, after, chain, salt, step] = hot;
  load_board(tables, guide, stage, *after, scratch, *chain);
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    if (!is_sound(guide, scratch, colour)) return;
  int strays = strays_in(tables, guide, stage, scratch), strays_before = strays;
  once([&] { hot.step = 0; });
  for (; step < stage.tries * (MOVES_PER_TRY + 1); once([&] { hot.step++, hot.salt++; }))
    if (step % (MOVES_PER_TRY + 1) < MOVES_PER_TRY)
      strays = mutate(tables, guide, stage, scratch, salt, strays);
    else if (try_growing(tables, guide, hot, salt, strays))
      strays_before = strays;
  int energy = load_board(tables, guide, stage, *after, scratch, *chain);
  const int rise = after->stray_energy * strays_in(tables, guide, *after, scratch) -
                   stage.stray_energy * strays_before;
  energy += STRAY_KINDS == OUTLOOK ? lesser(rise, 0) : rise;  // the try bore the rest
  once([&] { hot.chain->energy = energy; });
}

// Only the CPU uses the buffer of `Scratch`.
KERNEL smc_stage(const Tables *tables, const Guide *guide, const Stage *stages, Control *control,
                 Scratch *, Chain *chains, u32 slots) {
  __shared__ Workspace workspaces[WARPS_PER_BLOCK];
  Workspace &hot = workspaces[warp_in_block()];
  if (slot_number() >= slots) return;
  for (u32 index; (index = take_ticket(control->claimed)) < control->queued;) {
    Chain &chain = chains[index];
    copy_words(hot.stage, stages[chain.stage]);
    once([&] {
      u64 place = u64(chain.stage) << 32 | chain.index;
      hot.salt = stream_of(stream_of(tables->seed, chain.number), place);
      hot.after = stages + chain.stage + 1, hot.chain = &chain;
      chain.weight = chain.energy = 0, chain.random = random_word(hot.salt, -1);
    });
    run_chain(*tables, *guide, hot);
  }
}
