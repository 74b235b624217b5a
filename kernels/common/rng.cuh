// Random numbers as pure functions, so that no result depends on who asks first.
#pragma once
#include "lanes.cuh"

constexpr u64 GOLDEN = 0x9E3779B97F4A7C15ull;

// The finaliser of SplitMix64: a bijection on 64 bits.
DEVICE u64 mix(u64 word) {
  word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9ull;
  word = (word ^ (word >> 27)) * 0x94D049BB133111EBull;
  return word ^ (word >> 31);
}

DEVICE u64 stream_of(u64 seed, u64 number) { return mix(mix(seed + GOLDEN) + number); }

// The 32 random bits at this place in a restart's stream.
DEVICE u32 random_word(u64 stream, i64 counter) { return mix(stream + u64(counter) * GOLDEN) >> 32; }

// A number below `size`, which is at most 65,536.
DEVICE int noise(u32 salt, u32 item, u32 size) {
  u32 word = (item ^ salt) * 0x7FEB352Du;
  word = (word ^ (word >> 15)) * 0x2C1B3C6Du;
  return ((word >> 16) * size) >> 16;
}
