// Watches each load and store, through the hooks that g++ calls under -fsanitize=thread.
//
// In CUDA only __syncwarp orders memory between lanes: a shuffle does not. So between two barriers
// no lane may read what only others wrote, or write what another has read. Lanes may store the
// same value to one place. Warps share memory only through atomics, which come past no hook.
#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <vector>

#include "warp.h"

using namespace emulator;

namespace {

struct Byte { Word epoch; unsigned readers, writers, reading_warp, writing_warp; };
struct Page { Byte bytes[256]; };
std::unordered_map<Word, Page> pages;
Word epoch = 1;
struct { const void* address; size_t size; char before[16]; void* code; } rewrite;
std::vector<Word> callers[32];

// Nearly every access goes to one of a few pages, and the map is slow.
Page* page_of(Word number) {
    static struct { Word number; Page* page; } recent[1024];
    auto& known = recent[number % 1024];
    if (known.number != number) known = {number, &pages[number]};
    return known.page;
}

[[noreturn]] void race(const char* what, void* code) {
    fault("race: lane %u %s, at code address %p", thread.x % 32, what, code);
}

// A hook comes before its store, so the value can be compared only at the next one.
void check_rewrite() {
    if (rewrite.address && memcmp(rewrite.address, rewrite.before, rewrite.size))
        race("overwrites another lane's value with no __syncwarp between", rewrite.code);
    rewrite.address = nullptr;
}

// Inlined, so that each hook has its own code for its size and direction.
[[gnu::always_inline]] inline void access(const void* address, size_t size, bool writing, void* code) {
    if (!block_size.x || is_stack(address) || address == &thread) return;  // no launch yet, or private
    check_rewrite();
    const unsigned lane = thread.x % 32, me = 1u << lane;
    const unsigned warp = 1 + (block.x * block_size.x + thread.x) / 32;
    const bool shared = is_shared(address);
    const auto is_rival = [&](unsigned other) {  // blocks take turns with one shared memory
        const unsigned warps = block_size.x / 32;
        return other && other != warp && (!shared || (other - 1) / warps == block.x);
    };
    if (shared) touches_shared(address, size, code);
    bool others_wrote = false;
    Page* page = nullptr;
    for (Word at = Word(address); at < Word(address) + size; at++) {
        if (!page || at % 256 == 0) page = page_of(at / 256);
        Byte& byte = page->bytes[at % 256];
        if (byte.epoch != epoch) byte.epoch = epoch, byte.readers = byte.writers = 0;
        if (is_rival(byte.writing_warp) || (writing && is_rival(byte.reading_warp)))
            race("shares memory with another warp", code);
        if (writing) {
            if (byte.readers & ~me) race("writes what another has read with no __syncwarp between", code);
            others_wrote |= byte.writers & ~me;
            byte.writers |= me, byte.writing_warp = warp;
        } else {
            if (byte.writers && !(byte.writers & me))
                race("reads what another has written with no __syncwarp between", code);
            byte.readers |= me & ~byte.writers;  // check_rewrite guards a lane's own value
            if (!is_rival(byte.reading_warp)) byte.reading_warp = warp;
        }
    }
    if (others_wrote) {
        rewrite = {address, std::min(size, sizeof rewrite.before), {}, code};
        memcpy(rewrite.before, address, rewrite.size);
    }
}

}  // namespace

__attribute__((weak)) void emulator::touches_shared(const void*, Word, void*) {}
__attribute__((weak)) void emulator::count_bank_conflicts() {}

void emulator::lane_pauses() { check_rewrite(); }

void emulator::warp_has_met(Collective kind) {
    count_bank_conflicts();
    epoch += kind == BARRIER;
}

#define HERE __builtin_return_address(0)
#define HOOKS(size) \
    void __tsan_read##size(void* at) { access(at, size, false, HERE); } \
    void __tsan_write##size(void* at) { access(at, size, true, HERE); } \
    void __tsan_unaligned_read##size(void*) { fault("a misaligned load at code address %p", HERE); } \
    void __tsan_unaligned_write##size(void*) { fault("a misaligned store at code address %p", HERE); }

extern "C" {
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
void __tsan_read_range(void* at, size_t size) { access(at, size, false, HERE); }
void __tsan_write_range(void* at, size_t size) { access(at, size, true, HERE); }
void __tsan_init() {}

// Two branches that call one helper reach the same line by different chains of callers.
void __tsan_func_entry(void* caller) {
    Word& chain = call_chain[thread.x % 32];
    callers[thread.x % 32].push_back(chain);
    chain = chain * 0x9E3779B97F4A7C15 + Word(caller);
}
void __tsan_func_exit() {
    call_chain[thread.x % 32] = callers[thread.x % 32].back();
    callers[thread.x % 32].pop_back();
}
}
