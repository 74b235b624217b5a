"""A listing's lines as the records of `warp.h`.

An instruction is known only if its opcode, its operands and each of its modifiers are listed here.
Any other becomes UNKNOWN, which does harm only if it is executed.
"""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np


def _enum(name):
    names = re.search(
        rf"enum {name} {{(.*?)}}", Path(__file__).with_name("warp.h").read_text(), re.S
    )
    return {word: number for number, word in enumerate(re.findall(r"\w+", names[1]))}


OPCODES, MODIFIERS, PREFIXES = map(_enum, ("Opcode", "Modifier", "Prefix"))
MODIFIERS |= {"64": MODIFIERS["B64"], "128": MODIFIERS["B128"], "INC": MODIFIERS["POPC_INC"]}
INSTRUCTION = np.dtype(
    [
        ("modifiers", "u8"),
        *((name, "i4") for name in ("opcode", "uniform", "result")),
        ("flags_out", "i4", 2),
        ("guard", "i4", 2),
        ("sources", "i4", (4, 2)),
        ("flags_in", "i4", (3, 2)),
        ("terms", "i4", (2, 3)),
        *((name, "i4") for name in ("offset", "target")),
    ],
    align=True,
)


class Known(NamedTuple):
    """A form has a letter for each operand, which is a key of `_ROLES`."""

    forms: str
    modifiers: str = ""  # those that `warp.h` does not list make no difference here
    like: str = ""  # the opcode that does the same


_ROLES = {"r": "result", "o": "flag out", "s": "source", "i": "flag in", "a": "address"}
_ROLES |= {"t": "target", "b": "barrier"}
_SIZES = "E SYS U U8 S8 U16 S16 32 64 128 CONSTANT STRONG GPU LU"
_ATOMICS = "E STRONG GPU 32 64 S32 ADD MIN MAX AND OR XOR EXCH POPC INC"
KNOWN = {
    **dict.fromkeys(("NOP", "YIELD", "ENDCOLLECTIVE"), Known("", like="NOP")),
    "BMOV": Known("rb", "32 CLEAR", "NOP"),
    **dict.fromkeys(("MOV", "S2R", "S2UR"), Known("rs", like="MOV")),
    "CS2R": Known("rs"),
    "LDC": Known("rs", "64"),
    "IADD3": Known("rsss rosss roosss rsssii rosssii roosssii", "X"),
    "VIADD": Known("rss"),
    "LEA": Known("rsss rosss rssss rossss rsssi rssssi", "HI X SX32"),
    "IMAD": Known("rsss rosss rsssi", "U32 WIDE HI X MOV IADD SHL"),
    "LOP3": Known("rssssi orssssi", "LUT PAND"),
    "PLOP3": Known("ooiiiss", "LUT"),
    "SHF": Known("rsss", "L R W U32 S32 U64 S64 HI"),
    "ISETP": Known("oossi oossii", "EQ NE LT LE GT GE U32 AND OR XOR EX"),
    "SEL": Known("rssi"),
    **dict.fromkeys(("IMNMX", "VIMNMX"), Known("rssi", "U32 RELU", "IMNMX")),
    **dict.fromkeys(("VIMNMX3", "VIADDMNMX"), Known("rsssi", "U32 RELU")),
    **dict.fromkeys(("IABS", "POPC", "BREV"), Known("rs")),
    "PRMT": Known("rsss"),
    "IDP": Known("rsss", "4A U8"),
    "SGXT": Known("rss", "U32"),
    "BMSK": Known("rss"),
    "FLO": Known("rs ros", "U32 SH"),
    "P2R": Known("rsss"),
    "R2P": Known("rss"),
    "I2F": Known("rs", "U32 U64 RP"),
    "MUFU": Known("rs", "RCP"),
    "F2I": Known("rs", "FTZ U32 U64 TRUNC NTZ"),
    "R2UR": Known("rs"),
    "SHFL": Known("orsss", "IDX UP DOWN BFLY"),
    **dict.fromkeys(("VOTE", "VOTEU"), Known("oi roi", "ANY ALL", "VOTE")),
    "REDUX": Known("rs", "SUM MIN MAX OR XOR S32"),
    "MATCH": Known("rs", "ANY"),
    **dict.fromkeys(("LD", "LDG"), Known("ra", _SIZES, "LDG")),
    **dict.fromkeys(("ST", "STG"), Known("as", _SIZES, "STG")),
    **dict.fromkeys(("LDS", "LDL"), Known("ra", _SIZES)),
    **dict.fromkeys(("STS", "STL"), Known("as", _SIZES)),
    **dict.fromkeys(("ATOMG", "RED", "REDG"), Known("oras as", _ATOMICS, "ATOMG")),
    "ATOMS": Known("ra ras", _ATOMICS),
    "BRA": Known("t it st", "U DIV CONV"),
    **dict.fromkeys(("BRX", "BRXU"), Known("ss", like="BRX")),
    "CALL": Known("t", "REL NOINC"),
    "RET": Known("st", "REL NODEC"),
    "EXIT": Known(" i"),
    "BSSY": Known("bt"),
    "BSYNC": Known("b"),
    "BREAK": Known("b ib"),
    "WARPSYNC": Known(" s st", "ALL COLLECTIVE"),
}
_WRITES_UNIFORM = ("S2UR", "R2UR", "VOTEU", "REDUX")  # besides those that begin with U
_FILES = {"R": 256, "UR": 64, "P": 8, "UP": 8, "c[0x0]": 256, "c[0x2]": 1024, "discarded": 4}
SPECIAL = ("SR_TID.X", "SR_CTAID.X", "SR_LANEID", "SR_LTMASK", "SR_CgaCtaId")
_FLAG = re.compile(r"!?U?P[\dT]|R\w+\.SIGN")
_CONSTANT = re.compile(r"(c\[0x[02]\])\[(U?R\w+)?\+?(0x\w+)?\]")


class Rows:
    """Where each register, constant and literal is among a warp's rows."""

    def __init__(self):
        self.first, self.values, self.size = {}, {}, 0
        for name, size in (_FILES | dict.fromkeys(SPECIAL, 1)).items():
            self.first[name], self.size = self.size, self.size + size

    def literal(self, value):
        """Four rows, which a wide operand may take."""
        if value not in self.first:
            self.first[value], self.size = self.size, self.size + 4
            self.values |= {self.first[value] + n: value >> 32 * n & 2**32 - 1 for n in range(4)}
        return self.first[value]

    def source(self, name):
        if re.fullmatch(r"-?(0x\w+|\d+)|(U|S)?RZ|U?PT", name):
            return self.literal({"Z": 0, "T": 1}[name[-1]] if name[-1] in "ZT" else int(name, 0))
        if register := re.fullmatch(r"(U?[RP])(\d+)", name):
            return self.first[register[1]] + int(register[2])
        if constant := _CONSTANT.fullmatch(name):
            return self.first[constant[1]] + int(constant[3] or "0", 0) // 4
        return self.first["P" if name == "PR" else name]

    def target(self, name):
        return self.first["discarded"] if name[-1] in "ZT" else self.source(name)

    def operand(self, text):
        prefix = {"-": "NEGATED", "~": "INVERTED", "!": "INVERTED"}.get(text[0])
        if text.endswith(".SIGN"):
            return self.source(text.removesuffix(".SIGN")), PREFIXES["SIGN"]
        return self.source(text[bool(prefix) :]), PREFIXES[prefix or "PLAIN"]


def decoded(lines, labels, rows):
    code = np.zeros(len(lines), INSTRUCTION)
    code["result"] = code["flags_out"] = rows.target("RZ")
    code["sources"][..., 0] = code["flags_in"][..., 0] = code["terms"][..., 0] = rows.literal(0)
    for record, line in zip(code, lines, strict=True):
        record["guard"] = rows.operand(line.guard)
        try:
            _decode(record, line, labels, rows)
        except LookupError:
            record["opcode"] = OPCODES["UNKNOWN"]
    return code


def _decode(record, line, labels, rows):
    name = line.opcode.removeprefix("U")
    known = KNOWN[name]
    if set(line.modifiers) - set(known.modifiers.split()):
        raise LookupError(line)
    record["opcode"] = OPCODES[known.like or name]
    record["uniform"] = line.opcode != name or name in _WRITES_UNIFORM
    record["modifiers"] = sum(1 << MODIFIERS[m] for m in set(line.modifiers) if m in MODIFIERS)
    if record["opcode"] >= OPCODES["BRA"]:
        record["flags_in"][0] = rows.operand("PT")
    form, seen = _form(known, line.operands), dict.fromkeys(_ROLES, 0)
    for letter, text in zip(form, line.operands, strict=True):
        index, seen[letter] = seen[letter], seen[letter] + 1
        match _ROLES[letter]:
            case "result":
                record["result"] = rows.target(text)
            case "flag out":
                record["flags_out"][index] = rows.target(text)
            case "source":
                record["sources"][index] = rows.operand(text)
                if (constant := _CONSTANT.fullmatch(text)) and constant[2]:
                    record["terms"][0] = rows.source(constant[2]), False, 1
            case "flag in":
                record["flags_in"][index] = rows.operand(text)
            case "address":
                _decode_address(record, text, rows, wide="E" in line.modifiers)
            case "target":
                record["target"] = labels[text[2:-1]]
            case "barrier":
                record["offset"] = int(text[1:])


def _form(known, operands):
    def letters(text):
        if _FLAG.fullmatch(text):
            return "oi"
        if re.match(r"desc\[|\[", text):
            return "a"
        return "t" if text[0] == "`" else "b" if re.fullmatch(r"B\d+", text) else "rs"

    pattern = "".join(f"[{letters(text)}]" for text in operands)
    return [form for form in known.forms.split(" ") if re.fullmatch(pattern, form)].pop()


def _decode_address(record, text, rows, wide):
    registers = 0
    for part in text[text.rindex("[") + 1 : -1].split("+"):
        name, _, suffix = part.partition(".")
        if re.match(r"-?0x", name):
            record["offset"] = int(name, 0)
        else:
            scale = {"": 1, "64": 1, "U32": 1, "X4": 4, "X8": 8, "X16": 16}[suffix]
            record["terms"][registers] = rows.source(name), wide and suffix != "U32", scale
            registers += 1
