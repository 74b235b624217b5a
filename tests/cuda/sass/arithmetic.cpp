// The instructions that work on registers alone.
#include <algorithm>
#include <bit>
#include <cmath>

#include "warp.h"

namespace {

u32 look_up(u32 table, u32 a, u32 b, u32 c) {
    u32 result = 0;
    for (int entry = 0; entry < 8; entry++)
        result |= -(table >> entry & 1) & (entry & 4 ? a : ~a) & (entry & 2 ? b : ~b) & (entry & 1 ? c : ~c);
    return result;
}

u32 permuted(u64 bytes, u32 selectors) {
    u32 result = 0;
    for (int place = 0; place < 4; place++, selectors >>= 4) {
        u32 byte = bytes >> 8 * (selectors & 7) & 255;
        result |= (selectors & 8 ? 255 * (byte >> 7) : byte) << 8 * place;
    }
    return result;
}

u32 reversed(u32 word) {
    u32 result = 0;
    for (int bit = 0; bit < 32; bit++) result |= (word >> bit & 1) << (31 - bit);
    return result;
}

u32 low_bits(u32 count) { return count < 32 ? (1u << count) - 1 : ~0u; }

// Works out every lane before it writes any, since a result may be a source too.
struct Step {
    const Instruction& it;
    Warp& warp;
    const u32 enabled;
    const bool is_signed = !it.has(U32);

    u32 word(int source, int lane) const { return warp.word(it.sources[source], lane); }
    i64 number(int source, int lane) const { return is_signed ? i64(i32(word(source, lane))) : word(source, lane); }
    u32 flag(int source, int lane) const { return warp.flag(it.flags_in[source], lane); }
    // In a sum, -x is ~x + 1 in 33 bits, so that -0 carries.
    static u64 addend(u32 word, Operand like) { return like.prefix == NEGATED ? u64(~-word) + 1 : word; }
    u64 addend(int source, int lane) const { return addend(word(source, lane), it.sources[source]); }
    u32 carries(int lane) const { return it.has(X) ? flag(0, lane) + flag(1, lane) : 0; }

    // `value` gives the low word for the first row, and the high word for the second.
    template <class Value> void write(int first, int second, Value value) const {
        Row low, high;
        for (int lane = 0; lane < LANES; lane++) {
            u64 both = value(lane);
            low.lanes[lane] = both, high.lanes[lane] = both >> 32;
        }
        keep(first, low);
        if (second >= 0) keep(second, high);
    }
    void keep(int row, const Row& values) const {
        if (enabled == ALL_LANES || it.uniform) warp.rows[row] = values;
        else for (int lane = 0; lane < LANES; lane++)
            if (enabled >> lane & 1) warp.rows[row].lanes[lane] = values.lanes[lane];
    }
    template <class Value> void result(Value value) const { write(it.result, -1, value); }
    template <class Value> void result_pair(Value value) const { write(it.result, it.result + 1, value); }
    template <class Value> void result_and_flag(Value value) const { write(it.result, it.flags_out[0], value); }
    template <class Value> void flags(Value value) const { write(it.flags_out[0], it.flags_out[1], value); }
    static u64 both(u32 low, u32 high) { return low | u64(high) << 32; }

    template <class Sum> void result_and_carries(Sum sum) const {
        Row second;
        result_and_flag([&](int lane) {
            u64 total = sum(lane);
            second.lanes[lane] = total >> 33 != 0;
            return both(total, total >> 32 != 0);
        });
        keep(it.flags_out[1], second);
    }

    void multiply() const {
        if (!it.has(WIDE) && !it.has(HI))
            return result([&](int l) { return word(0, l) * word(1, l) + word(2, l) + carries(l); });
        Row carry;
        auto total = [&](int l) {
            u64 before = warp.pair(it.sources[2], l), sum = u64(number(0, l)) * number(1, l) + before + carries(l);
            carry.lanes[l] = sum < before;
            return sum;
        };
        it.has(WIDE) ? result_pair(total) : result([&](int l) { return total(l) >> 32; });
        keep(it.flags_out[0], carry);
    }

    void shift_and_add() const {
        const bool has_high = it.has(HI) && !it.has(SX32);
        result_and_carries([&](int l) {
            u32 low = warp.word({it.sources[0].row, PLAIN}, l);
            u64 wide = has_high ? both(low, word(2, l)) : i64(i32(low));
            u32 moved = wide << word(has_high ? 3 : 2, l) >> (it.has(HI) ? 32 : 0);
            u64 first = it.sources[0].prefix == PLAIN ? moved : u64(~moved) + (it.sources[0].prefix == NEGATED);
            return first + addend(1, l) + carries(l);
        });
    }

    void funnel_shift() const {
        const u32 size = it.has(U64) || it.has(S64) ? 64 : 32;
        const bool arithmetic = it.has(S32) || it.has(S64);
        result([&](int l) {
            u64 wide = both(word(0, l), word(2, l));
            u32 by = it.has(W) ? word(1, l) & (size - 1) : std::min(word(1, l), size);
            u64 moved = arithmetic ? i64(wide) >> std::min(by, 63u) : by == 64 ? 0 : it.has(L) ? wide << by : wide >> by;
            return moved >> (it.has(HI) ? 32 : 0);
        });
    }

    void compare() const {
        const bool less = it.has(LT) || it.has(LE) || it.has(NE), more = it.has(GT) || it.has(GE) || it.has(NE);
        const bool same = it.has(EQ) || it.has(LE) || it.has(GE);
        flags([&](int l) {
            i64 left = number(0, l), right = number(1, l);
            u32 holds = left < right ? less : left > right ? more : it.has(EX) ? flag(1, l) : same, other = flag(0, l);
            auto joined = [&](u32 own) { return it.has(AND) ? own & other : it.has(OR) ? own | other : own ^ other; };
            return both(joined(holds), joined(!holds));
        });
    }

    i64 extreme(int lane, i64 left, i64 right) const {
        i64 chosen = flag(0, lane) ? std::min(left, right) : std::max(left, right);
        return it.has(RELU) && chosen < 0 ? 0 : chosen;
    }

    void shuffle() const {
        bool strays = false;
        result_and_flag([&](int l) {
            int by = word(1, l) & 31, segment = word(2, l) >> 8 & 31, edge = (l & segment) | (word(2, l) & 31 & ~segment);
            int from = it.has(IDX) ? (l & segment) | (by & ~segment) : it.has(UP) ? l - by : it.has(DOWN) ? l + by : l ^ by;
            bool inside = it.has(UP) ? from >= edge : from <= edge;
            from = inside ? from : l;
            strays |= enabled >> l & ~(enabled >> from) & 1;
            return both(word(0, from), inside);
        });
        if (strays) throw Fault{"a shuffle reads a lane that takes no part"};
    }

    void reduce() const {
        auto value = [&](int l) { return it.has(S32) ? i64(i32(word(0, l))) : word(0, l); };
        i64 all = value(std::countr_zero(enabled));
        for (u32 rest = enabled & (enabled - 1); rest; rest &= rest - 1) {
            i64 next = value(std::countr_zero(rest));
            all = it.has(SUM) ? all + next : it.has(MIN) ? std::min(all, next) : it.has(MAX) ? std::max(all, next)
                : it.has(OR) ? all | next : it.has(XOR) ? all ^ next : all & next;
        }
        result([&](int) { return all; });
    }

    // Only integer division uses floats: it rounds the divisor up, and the quotient down.
    u32 rounded_up(int lane) const {
        u64 whole = it.has(U64) ? warp.pair(it.sources[0], lane) : word(0, lane);
        float near = whole;
        return std::bit_cast<u32>((long double)near < whole ? std::nextafter(near, INFINITY) : near);
    }
    u64 truncated(int lane) const {
        float real = std::bit_cast<float>(word(0, lane));
        return real >= (it.has(U64) ? 0x1p64f : 0x1p32f) ? ~0ull : real > 0 ? u64(real) : 0;
    }

    void run() const {
        switch (it.opcode) {
        case MOV: return result([&](int l) { return word(0, l); });
        case CS2R: return result_pair([&](int l) { return warp.pair(it.sources[0], l); });
        case LDC: {
            auto at = [&](int l) { return Operand{i32(it.sources[0].row + warp.rows[it.terms[0].row].lanes[l] / 4), PLAIN}; };
            auto value = [&](int l) { return enabled >> l & 1 || it.uniform ? warp.pair(at(l), l) : 0; };
            return it.has(B64) ? result_pair(value) : result(value);
        }
        case IADD3: case VIADD:
            return result_and_carries([&](int l) { return addend(0, l) + addend(1, l) + addend(2, l) + carries(l); });
        case LEA: return shift_and_add();
        case IMAD: return multiply();
        case LOP3: {
            const u32 table = word(3, 0);
            return result_and_flag([&](int l) {
                u32 bits = look_up(table, word(0, l), word(1, l), word(2, l));
                return both(bits, it.has(PAND) ? bits && flag(0, l) : bits || flag(0, l));
            });
        }
        case PLOP3: return flags([&](int l) {
            u32 entry = 4 * flag(0, l) + 2 * flag(1, l) + flag(2, l);
            return both(word(0, l) >> entry & 1, word(1, l) >> entry & 1);
        });
        case SHF: return funnel_shift();
        case ISETP: return compare();
        case SEL: return result([&](int l) { return flag(0, l) ? word(0, l) : word(1, l); });
        case IMNMX: return result([&](int l) { return extreme(l, number(0, l), number(1, l)); });
        case VIMNMX3: return result([&](int l) { return extreme(l, extreme(l, number(0, l), number(1, l)), number(2, l)); });
        case VIADDMNMX: return result([&](int l) {
            u32 sum = word(0, l) + word(1, l);
            return extreme(l, is_signed ? i64(i32(sum)) : sum, number(2, l));
        });
        case IABS: return result([&](int l) { return std::abs(number(0, l)); });
        case PRMT: return result([&](int l) { return permuted(both(word(0, l), word(2, l)), word(1, l)); });
        case IDP: return result([&](int l) {
            u32 sum = word(2, l);
            for (int at = 0; at < 32; at += 8) sum += (word(0, l) >> at & 255) * (word(1, l) >> at & 255);
            return sum;
        });
        case SGXT: return result([&](int l) {
            u32 kept = low_bits(word(1, l)), bits = word(0, l) & kept;
            return is_signed && bits > kept / 2 ? bits | ~kept : bits;
        });
        case BMSK: return result([&](int l) { return word(0, l) < 32 ? low_bits(word(1, l)) << word(0, l) : 0; });
        case POPC: return result([&](int l) { return std::popcount(word(0, l)); });
        case BREV: return result([&](int l) { return reversed(word(0, l)); });
        case FLO: return result_and_flag([&](int l) {
            int zeros = std::countl_zero(word(0, l));
            return both(zeros == 32 ? -1 : it.has(SH) ? zeros : 31 - zeros, zeros < 32);
        });
        case P2R: return result([&](int l) {
            u32 bits = 0;
            for (int n = 0; n < 7; n++) bits |= warp.rows[it.sources[0].row + n].lanes[l] << n;
            return (bits & word(2, l)) | (word(1, l) & ~word(2, l));
        });
        case R2P:
            for (int n = 0; n < 7; n++)
                if (word(1, 0) >> n & 1) write(it.result + n, -1, [&](int l) { return word(0, l) >> n & 1; });
            return;
        case I2F: return result([&](int l) { return rounded_up(l); });
        case MUFU: return result([&](int l) { return std::bit_cast<u32>(1 / std::bit_cast<float>(word(0, l))); });
        case F2I: {
            auto value = [&](int l) { return truncated(l); };
            return it.has(U64) ? result_pair(value) : result(value);
        }
        case R2UR: return result([&](int) { return word(0, std::countr_zero(enabled)); });
        case SHFL: return shuffle();
        case VOTE: {
            const u32 votes = warp.ballot(it.flags_in[0]) & enabled;
            return result_and_flag([&](int) { return both(votes, it.has(ANY) ? votes != 0 : votes == enabled); });
        }
        case REDUX: return reduce();
        case MATCH: return result([&](int l) {
            u32 alike = 0;
            for (int other = 0; other < LANES; other++) alike |= u32(word(0, other) == word(0, l)) << other;
            return alike & enabled;
        });
        }
    }
};

}  // namespace

void compute(const Instruction& instruction, Warp& warp, u32 enabled) { Step{instruction, warp, enabled}.run(); }
