// One warp's state, and a decoded instruction. `decoding.py` reads the two lists of names.
#pragma once
#include <cstdint>

using u32 = uint32_t;
using i32 = int32_t;
using u64 = uint64_t;
using i64 = int64_t;

enum Opcode {
    UNKNOWN, NOP, MOV, CS2R, LDC, IADD3, VIADD, LEA, IMAD, LOP3, PLOP3, SHF, ISETP, SEL, IMNMX,
    VIMNMX3, VIADDMNMX, IABS, PRMT, IDP, SGXT, BMSK, POPC, BREV, FLO, P2R, R2P, I2F, MUFU, F2I,
    R2UR, SHFL, VOTE, REDUX, MATCH,
    LDG, STG, ATOMG, LDS, STS, ATOMS, LDL, STL,
    BRA, BRX, CALL, RET, EXIT, BSSY, BSYNC, BREAK, WARPSYNC,
};
enum Modifier {
    X, RELU, HI, WIDE, SX32, L, W, SH, PAND, EX, U8, S8, U16, S16, U32, S32, U64, S64, B64, B128,
    EQ, NE, LT, LE, GT, GE, AND, OR, XOR, ADD, SUM, MIN, MAX, EXCH, POPC_INC, ANY, ALL,
    IDX, UP, DOWN, BFLY, DIV, CONV,
};
enum Prefix { PLAIN, NEGATED, INVERTED, SIGN };

constexpr int LANES = 32;
constexpr u32 ALL_LANES = ~0u;
// Registers, predicates, constants and literals are all rows. A 64-bit value takes the next row too.
struct alignas(64) Row { u32 lanes[LANES]; };
struct Operand { i32 row, prefix; };
struct Term { i32 row, wide, scale; };  // of an address

struct Instruction {
    u64 modifiers;
    i32 opcode, uniform, result, flags_out[2];
    Operand guard, sources[4], flags_in[3];
    Term terms[2];
    i32 offset, target;

    bool has(Modifier modifier) const { return modifiers >> modifier & 1; }
};

struct Count {
    u64 issued;
    u64 lanes;   // those that reached it, whether or not its guard enabled them
    u64 passes;  // of the load/store unit: lines of global memory, or rounds over the banks
};
struct Allocation { u64 address, size; char* bytes; };
struct Fault { const char* what; };

struct Warp {
    Row* rows;
    Allocation shared, local;  // of the local memory, each lane has `size` bytes
    const Allocation* global;
    u64 allocations;

    u32 word(Operand operand, int lane) const {
        u32 value = rows[operand.row].lanes[lane];
        return operand.prefix == NEGATED ? -value : operand.prefix == INVERTED ? ~value : value;
    }
    u64 pair(Operand operand, int lane) const {
        u64 value = rows[operand.row].lanes[lane] | u64(rows[operand.row + 1].lanes[lane]) << 32;
        return operand.prefix == NEGATED ? -value : value;
    }
    u32 flag(Operand operand, int lane) const {
        return word(operand, lane) >> (operand.prefix == SIGN ? 31 : 0) & 1;
    }
    u32 ballot(Operand operand) const {
        u32 votes = 0;
        for (int lane = 0; lane < LANES; lane++) votes |= flag(operand, lane) << lane;
        return votes;
    }
};

void compute(const Instruction& instruction, Warp& warp, u32 enabled);
u64 access(const Instruction& instruction, Warp& warp, u32 enabled);  // returns its passes
