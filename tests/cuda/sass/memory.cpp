// Loads, stores and atomics. A misaligned or stray address is a fault, as on a GPU.
#include <algorithm>
#include <bit>
#include <cstring>

#include "warp.h"

namespace {

constexpr int LINE_BYTES = 128, BANKS = 32;

int size_of(const Instruction& it) {
    return it.has(U8) || it.has(S8) ? 1 : it.has(U16) || it.has(S16) ? 2 : it.has(B64) ? 8 : it.has(B128) ? 16 : 4;
}

u64 address_of(const Instruction& it, const Warp& warp, int lane) {
    u64 address = i64(it.offset);
    for (Term term : it.terms)
        address += term.scale * (term.wide ? warp.pair({term.row, PLAIN}, lane) : warp.word({term.row, PLAIN}, lane));
    return it.opcode >= LDS ? u32(address) : address;
}

bool holds(const Allocation& space, u64 address, int size) {
    return address >= space.address && address - space.address + size <= space.size;
}

char* bytes_at(const Instruction& it, const Warp& warp, u64 address, int size, int lane) {
    if (address % size) throw Fault{"a misaligned address"};
    const Allocation *space = it.opcode >= LDL ? &warp.local : it.opcode >= LDS ? &warp.shared : warp.global;
    for (const Allocation* end = space + (it.opcode >= LDS ? 1 : warp.allocations); space < end; space++)
        if (holds(*space, address, size))
            return space->bytes + (address - space->address) + (it.opcode >= LDL ? lane * space->size : 0);
    throw Fault{"an illegal address"};
}

u64 combined(const Instruction& it, u64 old, u64 given) {
    const bool less = it.has(S32) ? i32(old) < i32(given) : old < given;
    return it.has(POPC_INC) ? old + 1 : it.has(ADD) ? old + given : it.has(MAX) ? (less ? given : old)
        : it.has(MIN) ? (less ? old : given) : it.has(XOR) ? old ^ given : it.has(OR) ? old | given
        : it.has(AND) ? old & given : given;
}

// Global memory takes a pass for each line. Shared memory takes as many as its busiest bank.
u64 passes(const Instruction& it, u64* addresses, int count, int size) {
    if (it.opcode >= LDL) return (size + 3) / 4;
    const int unit = it.opcode >= LDS ? std::max(size, 4) : LINE_BYTES;
    for (int n = 0; n < count; n++) addresses[n] >>= std::countr_zero(u32(unit));
    if (!std::is_sorted(addresses, addresses + count)) std::sort(addresses, addresses + count);
    if (it.opcode != ATOMS) count = std::unique(addresses, addresses + count) - addresses;
    if (it.opcode < LDS) return count;
    int in_bank[BANKS] = {}, most = 0;
    for (int n = 0; n < count; n++) most = std::max(most, ++in_bank[addresses[n] * (unit / 4) % BANKS]);
    return most;
}

}  // namespace

u64 access(const Instruction& it, Warp& warp, u32 enabled) {
    const int size = size_of(it), words = (size + 3) / 4;
    const bool loads = it.opcode == LDG || it.opcode == LDS || it.opcode == LDL;
    const bool stores = it.opcode == STG || it.opcode == STS || it.opcode == STL;
    u64 addresses[LANES];
    int count = 0;
    char* bytes = nullptr;
    for (; enabled; enabled &= enabled - 1, count++) {
        const int lane = std::countr_zero(enabled);
        addresses[count] = address_of(it, warp, lane);
        if (!count || addresses[count] != addresses[count - 1] || it.opcode >= LDL)
            bytes = bytes_at(it, warp, addresses[count], size, lane);
        u32 old[4] = {}, given[4] = {};
        size == 4 ? memcpy(old, bytes, 4) : memcpy(old, bytes, size);
        if (!loads) {
            for (int n = 0; n < words; n++) given[n] = warp.rows[it.sources[0].row + n].lanes[lane];
            u64 value = combined(it, old[0] | u64(old[1]) << 32, given[0] | u64(given[1]) << 32);
            memcpy(bytes, stores ? (void*)given : &value, size);
        }
        old[0] = it.has(S8) ? int8_t(old[0]) : it.has(S16) ? int16_t(old[0]) : old[0];
        for (int n = 0; n < words; n++) warp.rows[it.result + n].lanes[lane] = old[n];
    }
    return passes(it, addresses, count, size);
}
