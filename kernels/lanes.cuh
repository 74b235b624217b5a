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

// Read afresh each time. Otherwise the compiler keeps every address that depends on it, and spills.
DEVICE int lane() {
  u32 number = threadIdx.x;
#ifdef __CUDACC_RTC__
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(number));
#endif
  return number % LANES;
}

// The shuffle shows the compiler that all lanes agree, so addresses can stay in uniform registers.
DEVICE u32 warp_in_block() { return __shfl_sync(WARP, threadIdx.x / LANES, 0); }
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
DEVICE u32 mirrored(u32 word) { return __brev(word); }
DEVICE u64 mirrored(u64 word) { return __brevll(word); }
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

// One lane writes what all lanes read.
template <typename Write> DEVICE void once(Write write) {
  __syncwarp();
  if (lane() == 0) write();
  __syncwarp();
}

template <typename Record> DEVICE void copy_words(Record &target, const Record &source) {
  __syncwarp();
#pragma unroll 1
  for (int word = lane(); word < int(sizeof(Record) / sizeof(u32)); word += LANES)
    reinterpret_cast<u32 *>(&target)[word] = reinterpret_cast<const u32 *>(&source)[word];
  __syncwarp();
}

// Draws a number from a counter that all warps share.
DEVICE u32 take_ticket(u32 &counter) {
  return __shfl_sync(WARP, lane() == 0 ? atomicAdd(&counter, 1u) : 0u, 0);
}

// How many of the bits of `mask` are set in the rows from `first`, seen from `column` on.
template <int WORDS>
DEVICE int window_count(const Row *rows, int first, int column, const u32 (&mask)[WORDS]) {
  constexpr int ROWS_PER_WORD = WINDOW_ROWS / WORDS, ROW_BITS = 32 / ROWS_PER_WORD;
  int bits = 0;
#pragma unroll(TRIANGLES ? 1 : WORDS)  // all the wide rows at once would spill
  for (int word = 0; word < WORDS; word++) {
    u32 window = 0;
#pragma unroll
    for (int row = 0; row < ROWS_PER_WORD; row++) {
      u32 cut = rows[u32(first + word * ROWS_PER_WORD + row) % LANES] >> column;
      window |= (cut & ((1u << ROW_BITS) - 1)) << (row * ROW_BITS);
    }
    bits += popcount(window & mask[word]);
  }
  return bits;
}
