// What the emulated kernel, the warp and the race checker ask of each other.
#pragma once

namespace emulator {

using Word = unsigned long long;
enum Collective { BARRIER, SHUFFLE, BALLOT, ADD, MIN, MAX, OR, AND, XOR };
struct Dim { unsigned x, y, z; };
struct Argument { Word bits; unsigned size; bool is_pointer; };

extern Dim thread, block, block_size, grid_size;
extern Word call_chain[32];  // a hash of each lane's callers, where the race checker keeps one
extern Word bank_conflicts, collectives;

// Waits for all 32 lanes. A shuffle gives lane `source`'s value; the rest give one result to all.
Word meet(Collective kind, unsigned mask, Word value, unsigned source, int line);
[[noreturn]] void fault(const char* format, ...);
int setting(const char* name);  // from the environment
bool is_shared(const void* address);
constexpr Word STACK_BYTES = 256 * 1024 + 192;  // not a power of two, to spread over the cache
extern char stacks[32][STACK_BYTES];
inline bool is_stack(const void* address) { return Word(address) - Word(stacks) < sizeof stacks; }
void lane_pauses();    // these two tell the race checker, if it is linked in
void warp_has_met(Collective kind);
void touches_shared(const void* address, Word size, void* code);  // and these, banks.cpp
void count_bank_conflicts();
void run_kernel(const Argument* arguments, unsigned count);

}  // namespace emulator
