// A warp runs one search, and a lane holds one row of a board or one slot of a hand.
// Every lane calls every function here together; all branches outside `best_two` are warp-uniform.
#pragma once
#include "layout.cuh"

#define DEVICE __device__ __forceinline__

#if TRIANGLES
using Row = u64;
#else
using Row = u32;
#endif

constexpr u32 WARP = 0xFFFFFFFFu;

DEVICE int lane() { return threadIdx.x % LANES; }
DEVICE int warp_in_block() { return threadIdx.x / LANES; }
DEVICE u32 slot_number() { return blockIdx.x * WARPS_PER_BLOCK + warp_in_block(); }

// The last lane's row is always empty, so the board may wrap round.
DEVICE Row from_above(Row rows) { return __shfl_sync(WARP, rows, (lane() + LANES - 1) % LANES); }
DEVICE Row from_below(Row rows) { return __shfl_sync(WARP, rows, (lane() + 1) % LANES); }

DEVICE u32 ballot(bool flag) { return __ballot_sync(WARP, flag); }
DEVICE bool anywhere(Row rows) { return __any_sync(WARP, rows != 0); }

DEVICE int popcount(u32 word) { return __popc(word); }
DEVICE int popcount(u64 word) { return __popcll(word); }
DEVICE int lowest_bit(u32 word) { return __ffs(word) - 1; }
DEVICE int lowest_bit(u64 word) { return __ffsll(word) - 1; }
DEVICE int larger(int left, int right) { return left > right ? left : right; }
DEVICE int lesser(int left, int right) { return left < right ? left : right; }

DEVICE int total(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(WARP, value);
#else
  for (int step = LANES / 2; step; step /= 2) value += __shfl_xor_sync(WARP, value, step);
  return value;
#endif
}

DEVICE int greatest(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(WARP, value);
#else
  for (int step = LANES / 2; step; step /= 2)
    value = larger(value, __shfl_xor_sync(WARP, value, step));
  return value;
#endif
}

// Draws a number from a counter that all warps share.
DEVICE u32 take_ticket(u32 &counter) {
  return __shfl_sync(WARP, lane() == 0 ? atomicAdd(&counter, 1u) : 0u, 0);
}

// The rows round a placement, cut out and packed like a shape's `edges` and `corners`.
struct Window {
  static constexpr int WORDS = sizeof(Shape::edges) / sizeof(u32);
  static constexpr int ROWS_PER_WORD = WINDOW_ROWS / WORDS, ROW_BITS = 32 / ROWS_PER_WORD;
  u32 words[WORDS] = {};

  DEVICE Window(const Row *rows, int first, int column) {
#pragma unroll
    for (int row = 0; row < WINDOW_ROWS - 1; row++) {  // no piece reaches the last row
      u32 bits = u32(rows[(first + row + LANES) % LANES] >> column) & ((1u << ROW_BITS) - 1);
      words[row / ROWS_PER_WORD] |= bits << (row % ROWS_PER_WORD * ROW_BITS);
    }
  }

  DEVICE int count(const u32 *mask) const {
    int bits = 0;
#pragma unroll
    for (int word = 0; word < WORDS; word++) bits += popcount(words[word] & mask[word]);
    return bits;
  }
};
