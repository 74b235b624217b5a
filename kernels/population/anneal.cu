// One stage of a count, for each of a list of boards.
//
// A chain of heat-bath moves stirs the board and keeps the stage's distribution. Every few moves it
// tries adding a piece. It reports the tries' total weight, and one outcome drawn by weight.
#define SHORT_OF_REGISTERS  // see `lane`
#include "bath.cuh"
#include "flaws.cuh"
#include "restart.cuh"

// The items of a step's dice. Those of `draw` count up from 0.
constexpr int COLOUR = -1, SLOT = -2, VERDICT = -3;

// What a warp is working on. It stays in shared memory, which spares registers.
struct Task {
  Workbench bench;
  Stage stage;
  const Stage *after;
  Chain *chain;
  u64 stream;
};

DEVICE void add(const Tables &tables, const Guide &guide, Workbench &bench, int piece, int move) {
  put(tables, bench.board, piece, move);
  link(tables, guide, bench, piece / LANES, piece % LANES);
}

DEVICE void take(const Tables &tables, Workbench &bench, int piece) {
  lift(tables, bench.board, piece);
}

// Puts the chain's board on the bench. Returns how much more the stage `after` fines it.
DEVICE int lay_out(const Tables &tables, const Guide &guide, const Stage &stage, const Stage &after,
                   Workbench &bench, const Chain &chain) {
  copy_position(bench.board, tables.opening);
  int dearer = 0;
  for (int colour = 0; colour < FREE_COLOURS; colour++) {
    bench.links[colour][lane()] = 0;
    for (u32 given = slots_down(bench, colour); given; given &= given - 1)
      link(tables, guide, bench, colour, lowest_bit(given));
    int mine = chain.moves[colour][lane()];
    for (u32 slots = guide.movable[colour] & ballot(mine < BOXED); slots; slots &= slots - 1) {
      int slot = lowest_bit(slots), move = __shfl_sync(WARP, mine, slot);
      publish(bench, colour);
      dearer += fine_of(guide, after, bench.sites, slot, move);
      dearer -= fine_of(guide, stage, bench.sites, slot, move);
      __syncwarp();
      add(tables, guide, bench, colour * LANES + slot, move);
    }
  }
  return dearer;
}

// Trades a random piece for any that its colour holds. Returns the strays afterwards.
DEVICE int stir(const Tables &tables, const Guide &guide, const Stage &stage, Workbench &bench, u64 dice,
                int strays) {
  int colour = below(dice, COLOUR, FREE_COLOURS);
  u32 added = slots_down(bench, colour) & guide.movable[colour];
  if (!added) return strays;
  int old_piece = colour * LANES + any_slot(added, dice, SLOT);
  int old_move = move_made(bench.board, old_piece);
  take(tables, bench, old_piece);
  Drawn drawn = draw(tables, guide, stage, bench, colour, dice);
  if (drawn.piece == old_piece && drawn.move == old_move) {  // the links still hold
    put(tables, bench.board, old_piece, old_move);
    return strays;
  }
  add(tables, guide, bench, drawn.piece, drawn.move);
  if (is_sound(guide, bench, colour)) {
    int now = count_strays(stray_squares(tables, bench.board));
    u64 bar = weight_of(guide, stage.stray_fine * (now - strays));
    if (now <= strays || below(dice, VERDICT, weight_of(guide, 0)) < bar) return now;
  }
  take(tables, bench, drawn.piece);
  add(tables, guide, bench, old_piece, old_move);
  return strays;
}

// Adds a try's weight to the chain's. True if the chain now holds its outcome.
DEVICE bool try_growing(const Tables &tables, const Guide &guide, Task &task, u64 dice, int strays) {
  Workbench &bench = task.bench;
  const Stage &stage = task.stage;
  u64 weight = stage.last && strays ? 0 : weight_of(guide, 0);
  Drawn drawn = {0, 0, 0};
  if (stage.colour != NO_COLOUR) {
    drawn = draw(tables, guide, stage, bench, stage.colour, dice);
    if (!drawn.total) return false;
    add(tables, guide, bench, drawn.piece, drawn.move);
    // Each board is reached once for each piece that could have come last.
    bool sound = is_sound(guide, bench, stage.colour);
    weight = sound ? drawn.total / removable(guide, bench, stage.colour) : 0;
  }
  Chain &chain = *task.chain;
  once([&] { chain.weight += weight; });
  bool kept = weight && below(dice, VERDICT, chain.weight) < weight;
  if (kept && lane() < MAX_SIDE)
    for (int colour = 0; colour < FREE_COLOURS; colour++)
      chain.moves[colour][lane()] = bench.board.moves[colour][lane()];
  if (drawn.total) take(tables, bench, drawn.piece);
  return kept;
}

DEVICE void serve(const Tables &tables, const Guide &guide, Task &task) {
  auto &[bench, stage, after, chain, stream] = task;
  lay_out(tables, guide, stage, *after, bench, *chain);
  for (int colour = 0; colour < FREE_COLOURS; colour++)
    if (!is_sound(guide, bench, colour)) return;
  int strays = count_strays(stray_squares(tables, bench.board)), strays_before = strays;
  for (int step = 0; step < stage.tries * (MOVES_PER_TRY + 1); step++)
    if (step % (MOVES_PER_TRY + 1) < MOVES_PER_TRY)
      strays = stir(tables, guide, stage, bench, stream + step, strays);
    else if (try_growing(tables, guide, task, stream + step, strays))
      strays_before = strays;
  int fine = lay_out(tables, guide, stage, *after, bench, *chain);
  fine += after->stray_fine * count_strays(stray_squares(tables, bench.board)) - stage.stray_fine * strays_before;
  once([&] { task.chain->fine = fine; });
}

// The buffer of benches serves the CPU.
KERNEL anneal(const Tables *tables, const Guide *guide, const Stage *stages, Control *control,
              Bench *, Chain *chains, u32 slots) {
  __shared__ Task tasks[WARPS_PER_BLOCK];
  Task &task = tasks[warp_in_block()];
  if (slot_number() >= slots) return;
  for (u32 index; (index = take_ticket(control->claimed)) < control->queued;) {
    Chain &chain = chains[index];
    copy_words(task.stage, stages[chain.stage]);
    once([&] {
      u64 place = u64(chain.stage) << 32 | chain.index;
      task.stream = stream_of(stream_of(tables->seed, chain.number), place);
      task.after = stages + chain.stage + 1, task.chain = &chain;
      chain.weight = chain.fine = 0, chain.luck = roll(task.stream, -1);
    });
    serve(*tables, *guide, task);
  }
}
