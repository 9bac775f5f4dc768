"""SPIR-V's physical layout: a header, then instructions made of 32-bit words."""

import struct
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chipstar.spirv.errors import InvalidModuleError
from chipstar.spirv.grammar.tables import ENUMS, INSTRUCTIONS

MAGIC = 0x07230203
HEADER_WORDS = 5
MAX_MODULE_BYTES = 1 << 30
MAX_ID_BOUND = 1 << 26

OPCODES = {name: opcode for opcode, (name, _) in INSTRUCTIONS.items()}


class RawInstruction(NamedTuple):
    op: str
    operands: Sequence[int]
    position: int


def to_words(binary: bytes) -> Sequence[int]:
    if len(binary) < 4 or MAGIC not in (struct.unpack_from(f, binary)[0] for f in ("<I", ">I")):
        raise InvalidModuleError("not a SPIR-V module: it does not start with the magic number")
    if len(binary) % 4 or len(binary) <= 4 * HEADER_WORDS:
        raise InvalidModuleError(f"truncated SPIR-V module: it has {len(binary)} bytes")
    if len(binary) > MAX_MODULE_BYTES:
        raise InvalidModuleError(f"the SPIR-V module is larger than {MAX_MODULE_BYTES} bytes")
    words = array("I", binary)
    if words[0] != MAGIC:
        words.byteswap()
    if words[3] > MAX_ID_BOUND:
        raise InvalidModuleError(f"the SPIR-V id bound {words[3]} is above {MAX_ID_BOUND}")
    return words


def to_bytes(words: Sequence[int]) -> bytes:
    return array("I", words).tobytes()


def instruction_length(words: Sequence[int], position: int) -> int:
    length = words[position] >> 16
    if length == 0:
        raise InvalidModuleError(f"invalid SPIR-V: empty instruction at byte {4 * position}")
    if position + length > len(words):
        raise InvalidModuleError(
            f"truncated SPIR-V module: the instruction at byte {4 * position} is cut off"
        )
    return length


def instructions(words: Sequence[int], position: int = HEADER_WORDS) -> Iterator[RawInstruction]:
    while position < len(words):
        end = position + instruction_length(words, position)
        opcode = words[position] & 0xFFFF
        known = INSTRUCTIONS.get(opcode)
        name = known[0] if known else f"Unknown{opcode}"
        yield RawInstruction(name, words[position + 1 : end], position)
        position = end


def decode_string(words: Sequence[int]) -> tuple[str, int]:
    """The string that starts `words`, and how many words it takes."""
    text = array("I", words).tobytes().partition(b"\0")[0]
    return text.decode(errors="replace"), len(text) // 4 + 1


def encode_string(text: str) -> list[int]:
    data = text.encode()
    return list(array("I", data + bytes(4 - len(data) % 4)))


def decode_number(words: Sequence[int]) -> int:
    return sum(word << 32 * index for index, word in enumerate(words))


def encode_number(value: int, bits: int) -> list[int]:
    return [value >> shift & 0xFFFFFFFF for shift in range(0, bits, 32)]


def encode(op: str, *operands: int) -> list[int]:
    return [len(operands) + 1 << 16 | OPCODES[op], *operands]


_ENUM_VALUES = {
    kind: {name: value for value, (name, _) in values.items()} for kind, values in ENUMS.items()
}


def enum_value(kind: str, name: str) -> int:
    return _ENUM_VALUES[kind][name]


def enum_name(kind: str, value: int) -> str:
    return ENUMS[kind].get(value, (str(value), ""))[0]
