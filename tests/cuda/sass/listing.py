"""A cubin's instructions, as nvdisasm prints them."""

import re
import shutil
import struct
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.cuda.built import remembered
from tests.support import unavailable

INSTRUCTION_BYTES = 16
_SOURCE = re.compile(r'\s*//## File "(?:[^"]*/)?([^"]*)", line (\d+)')
_LABEL = re.compile(r"(\S+):\s*$")
_INSTRUCTION = re.compile(r"\s*/\*[0-9a-f]{4,}\*/\s*(?:@(\S+)\s+)?([\w.]+)\s*(.*?)\s*;")
_REMARKS = re.compile(r"\.reuse|\(\*.*")


class Line(NamedTuple):
    guard: str  # the predicate that enables a lane
    opcode: str
    modifiers: tuple[str, ...]
    operands: tuple[str, ...]
    source: tuple[tuple[str, int], ...]  # file and line, then those of the callers

    def __str__(self):
        name = ".".join((self.opcode, *self.modifiers))
        return f"@{self.guard} " * (self.guard != "PT") + f"{name} {', '.join(self.operands)}"


def disassembled(cubin):
    wheels = Path(sysconfig.get_path("purelib")).glob("nvidia/*/bin/nvdisasm*")
    nvdisasm = next(wheels, None) or shutil.which("nvdisasm") or unavailable("nvdisasm is absent")

    def listing():
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "kernel.cubin")).write_bytes(cubin)
            return subprocess.check_output([nvdisasm, "-c", "-gi", file], text=True)

    return remembered((cubin, Path(nvdisasm).stat().st_mtime_ns), listing)


def parsed(listing):
    """The instructions, and for each label the index of the one that follows it."""
    lines, labels, source, newer = [], {}, (), []
    for text in listing.splitlines():
        if found := _SOURCE.match(text):
            newer.append((found[1], int(found[2])))
        elif found := _LABEL.match(text):
            labels[found[1]] = len(lines)
        elif found := _INSTRUCTION.match(text):
            source, newer = tuple(newer) or source, []
            opcode, *modifiers = found[2].split(".")
            operands = _REMARKS.sub("", found[3]).replace(",", " ").split()
            lines.append(Line(found[1] or "PT", opcode, tuple(modifiers), tuple(operands), source))
    return lines, labels


def section(cubin, name):
    """The bytes of a section of the ELF file, or none."""
    (table,) = struct.unpack_from("<Q", cubin, 0x28)
    count, names = struct.unpack_from("<HH", cubin, 0x3C)
    headers = [struct.unpack_from("<I20xQQ", cubin, table + 64 * n) for n in range(count)]
    for title, start, size in headers:
        if cubin.startswith(name.encode() + b"\0", headers[names][1] + title):
            return cubin[start : start + size]
    return b""
