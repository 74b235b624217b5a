// Runs one launch. Warps go one after another; a warp's lanes take turns between collectives.
//
// Standard input, in 64-bit words: blocks, threads, reverse, watchdog; the number of allocations,
// and each one's size and bytes; the number of arguments, and each one's bits, size and whether the
// bits are the number of an allocation. Standard output: three counters, then the allocations.
#include "warp.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

extern char __start_shared[] __attribute__((weak)), __stop_shared[] __attribute__((weak));

using emulator::STACK_BYTES, emulator::stacks;
alignas(64) char emulator::stacks[32][STACK_BYTES];

namespace {
constexpr int HOST = 32;
void lane_main();
}  // namespace

#if defined(__x86_64__) && defined(__linux__)
// Forty times as fast as swapcontext, which makes a system call.
extern "C" void switch_stack(void** save, void* load);
asm(".text\n.globl switch_stack\nswitch_stack:\n"
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "mov %rsp, (%rdi); mov %rsi, %rsp\n"
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n");
static void* fibers[33];
static void switch_fiber(int from, int to) { switch_stack(&fibers[from], fibers[to]); }
static void start_fiber(int lane) {
    void** top = reinterpret_cast<void**>(stacks[lane] + STACK_BYTES);
    top[-2] = reinterpret_cast<void*>(lane_main);
    fibers[lane] = top - 8;
}
#else
#include <ucontext.h>
static ucontext_t fibers[33];
static void switch_fiber(int from, int to) { swapcontext(&fibers[from], &fibers[to]); }
static void start_fiber(int lane) {
    getcontext(&fibers[lane]);
    fibers[lane].uc_stack.ss_sp = stacks[lane];
    fibers[lane].uc_stack.ss_size = STACK_BYTES;
    makecontext(&fibers[lane], lane_main, 0);
}
#endif

namespace emulator {

Dim thread, block, block_size, grid_size;
Word call_chain[32], bank_conflicts, collectives;
__attribute__((weak)) void lane_pauses() {}
__attribute__((weak)) void warp_has_met(Collective) {}

namespace {

constexpr int RETURNED = -1;  // the line at which a lane waits once it has left the kernel
struct Site { Collective kind; int line; Word chain; } site;
Word offered[2][33];  // each lane's value, and then what they combine to
Word rounds, barriers, watchdog;
bool reverse;
std::vector<Argument> arguments;

Word combined(Collective kind, const Word* values) {
    long long all = values[0];
    for (int lane = 1; lane < 32; lane++) {
        long long value = values[lane];
        all = kind == BALLOT ? all | value << lane : kind == ADD ? all + value
            : kind == MIN ? std::min(all, value) : kind == MAX ? std::max(all, value)
            : kind == OR ? all | value : kind == AND ? all & value : all ^ value;
    }
    return all;
}

}  // namespace

Word meet(Collective kind, unsigned mask, Word value, unsigned source, int line) {
    const int lane = thread.x % 32, first = reverse ? 31 : 0, last = 31 - first;
    lane_pauses();
    if (mask != ~0u) fault("line %d: a collective with the partial mask %08x", line, mask);
    if (lane == first) site = {kind, line, call_chain[lane]};
    if (site.kind != kind || site.line != line || site.chain != call_chain[lane])
        fault("divergence: lane %d is at line %d, but lane %d came to line %d (-1: it has returned)",
              lane, line, first, site.line);
    // Two sets of values, since early lanes offer the next before late ones have read this.
    Word* values = offered[rounds % 2];
    values[lane] = value;
    int next = reverse ? lane - 1 : lane + 1;
    if (lane == last) {
        if (kind > SHUFFLE) values[32] = combined(kind, values);
        if (line != RETURNED) (kind == BARRIER ? barriers : collectives)++;
        if (++rounds > watchdog) fault("watchdog: a warp ran too long");
        warp_has_met(kind);
        next = line == RETURNED ? HOST : first;
    }
    thread.x += next - lane;
    switch_fiber(lane, next);
    return kind == SHUFFLE ? values[source] : values[32];
}

void fault(const char* format, ...) {
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    _Exit(1);
}

int setting(const char* name) { return atoi(getenv(name)); }
bool is_shared(const void* address) { return address >= __start_shared && address < __stop_shared; }

}  // namespace emulator

using namespace emulator;

namespace {

void lane_main() {
    run_kernel(arguments.data(), arguments.size());
    meet(BARRIER, ~0u, 0, 0, RETURNED);
}

void receive(void* target, size_t size) {
    if (fread(target, 1, size, stdin) != size) fault("the launch's description is cut short");
}

Word next_word() {
    Word word;
    receive(&word, sizeof word);
    return word;
}

void run_block() {
    // Shared memory starts as junk, and as other junk in the other lane order.
    for (char* byte = __start_shared; byte < __stop_shared; byte++) *byte = reverse ? 0xA5 : 0x5B;
    const unsigned warps = block_size.x / 32;
    for (unsigned warp = 0; warp < warps; warp++) {
        thread.x = reverse ? block_size.x - 1 - 32 * warp : 32 * warp;
        rounds = 0;
        for (int lane = 0; lane < 32; lane++) start_fiber(lane);
        switch_fiber(HOST, thread.x % 32);
    }
}

}  // namespace

int main() {
    grid_size = {unsigned(next_word()), 1, 1};
    block_size = {unsigned(next_word()), 1, 1};
    reverse = next_word();
    watchdog = next_word();
    std::vector<std::vector<char>> allocations(next_word());
    for (auto& bytes : allocations) {
        bytes.resize(next_word());
        receive(bytes.data(), bytes.size());
    }
    arguments.resize(next_word());
    for (auto& argument : arguments) {
        argument = {next_word(), unsigned(next_word()), bool(next_word())};
        if (argument.is_pointer) argument.bits = Word(allocations[argument.bits].data());
    }
    for (unsigned n = 0; n < grid_size.x; n++) {
        block.x = reverse ? grid_size.x - 1 - n : n;
        run_block();
    }
    const Word counters[] = {collectives, barriers, bank_conflicts};
    fwrite(counters, sizeof counters, 1, stdout);
    for (auto& bytes : allocations) fwrite(bytes.data(), 1, bytes.size(), stdout);
}
