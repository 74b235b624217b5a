// Runs one warp to its end. Lanes that part ways go on in groups, one at a time, and meet again
// only where the machine code says so: at a BSYNC or a WARPSYNC.
#include <algorithm>
#include <bit>
#include <vector>

#include "warp.h"

namespace {

constexpr int INSTRUCTION_BYTES = 16, BARRIERS = 16, WHOLE_WARP = BARRIERS;
struct Group { int next; u32 lanes; int barrier; };

struct Groups {
    Group running = {0, ALL_LANES, 0};
    std::vector<Group> ready, waiting;
    u32 alive = ALL_LANES, expected[BARRIERS + 1] = {};

    Groups() { expected[WHOLE_WARP] = ALL_LANES; }

    void jump(u32 lanes, int target) {
        if (lanes == running.lanes) running.next = target;
        else if (lanes) ready.push_back({target, lanes, 0}), running.lanes ^= lanes;
    }

    // Each lane has a target of its own, in bytes.
    template <class Target> void jump_each(u32 lanes, Target target) {
        while (lanes) {
            u32 alike = 0, first = target(std::countr_zero(lanes));
            for (int lane = 0; lane < LANES; lane++) alike |= u32(target(lane) == first) << lane;
            jump(lanes & alike, first / INSTRUCTION_BYTES);
            lanes &= ~alike;
        }
    }

    void wait(u32 lanes, int barrier) {
        if (expected[barrier] & alive & ~lanes) waiting.push_back({running.next, lanes, barrier}), running.lanes ^= lanes;
    }

    void release(int barrier) {
        u32 arrived = 0;
        for (Group group : waiting) arrived |= group.barrier == barrier ? group.lanes : 0;
        if (expected[barrier] & alive & ~arrived) return;
        const size_t first = ready.size();
        std::erase_if(waiting, [&](Group group) {
            if (group.barrier != barrier) return false;
            auto same = std::find_if(ready.begin() + first, ready.end(), [&](Group other) { return other.next == group.next; });
            same == ready.end() ? ready.push_back(group) : void(same->lanes |= group.lanes);
            return true;
        });
    }

    // False once every lane has left.
    bool resume() {
        for (int barrier = 0; barrier <= BARRIERS && !waiting.empty(); barrier++) release(barrier);
        if (ready.empty() && alive) throw Fault{"a deadlock"};
        if (alive) running = ready.back(), ready.pop_back();
        return alive;
    }
};

void steer(const Instruction& it, const Warp& warp, Groups& groups, u32 lanes) {
    lanes &= warp.ballot(it.flags_in[0]);
    const bool diverged = groups.running.lanes != groups.alive;
    const int after = groups.running.next * INSTRUCTION_BYTES;
    switch (it.opcode) {
    case BRA: return groups.jump((it.has(DIV) && !diverged) || (it.has(CONV) && diverged) ? 0 : lanes, it.target);
    case BRX: return groups.jump_each(lanes, [&](int l) { return after + warp.word(it.sources[0], l) + warp.word(it.sources[1], l); });
    case CALL: return groups.jump(lanes, it.target);
    case RET: return groups.jump_each(lanes, [&](int l) { return warp.word(it.sources[0], l); });
    case EXIT: groups.alive &= ~lanes, groups.running.lanes ^= lanes; return;
    case BSSY: groups.expected[it.offset] = lanes; return;
    case BREAK: groups.expected[it.offset] &= ~lanes; return;
    case BSYNC: return groups.wait(lanes, it.offset);
    case WARPSYNC: return groups.wait(lanes, WHOLE_WARP);
    }
}

}  // namespace

// Returns what went wrong, or null. `last` is left at the instruction that was executed last.
extern "C" const char* run_warp(const Instruction* code, Count* counts, Warp* warp, u64 limit, i32* last) try {
    for (Groups groups; groups.running.lanes || groups.resume();) {
        if (!limit--) throw Fault{"watchdog: a warp ran too long"};
        *last = groups.running.next++;
        const Instruction& it = code[*last];
        Count& count = counts[*last];
        count.issued++, count.lanes += std::popcount(groups.running.lanes);
        const u32 enabled = groups.running.lanes & warp->ballot(it.guard);
        if (!enabled) continue;
        if (it.opcode == UNKNOWN) throw Fault{"an unknown instruction"};
        if (it.opcode >= BRA) steer(it, *warp, groups, enabled);
        else if (it.opcode >= LDG) count.passes += access(it, *warp, enabled);
        else compute(it, *warp, enabled);
    }
    return nullptr;
} catch (Fault fault) {
    return fault.what;
}
