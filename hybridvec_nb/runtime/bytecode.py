"""A code object's instructions, independent of its docstrings, file name and line numbers."""

import dis
from bisect import bisect_left
from types import CodeType
from typing import Any

_NO_OPERATIONS = ("NOP", "EXTENDED_ARG")
# A class body stores these as attributes.
_CLASS_METADATA = ("__doc__", "__firstlineno__")
_DOCSTRING_FLAG = next(
    flag for flag, name in dis.COMPILER_FLAG_NAMES.items() if name == "HAS_DOCSTRING"
)


def _list_instructions(bytecode: dis.Bytecode) -> list[dis.Instruction]:
    instructions: list[dis.Instruction] = []
    for instruction in bytecode:
        if instruction.opname == "STORE_NAME" and instruction.argval in _CLASS_METADATA:
            instructions.pop()  # the instruction that loaded the value
        elif instruction.opname not in _NO_OPERATIONS:
            instructions.append(instruction)
    return instructions


def normalise_bytecode(code: CodeType) -> list[Any]:
    """Describe `code` by operand values, as a docstring shifts the indexes of constants and names.

    Nested code objects stay in the result, for the caller to normalise in turn.
    """
    bytecode: Any = dis.Bytecode(code)
    instructions = _list_instructions(bytecode)
    offsets = [instruction.offset for instruction in instructions]
    flags = code.co_flags & ~_DOCSTRING_FLAG
    argument_counts = [code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount]
    parts: list[Any] = [flags, *argument_counts, code.co_varnames]
    operand: Any
    for instruction in instructions:
        if instruction.opcode in dis.hasjump:
            operand = bisect_left(offsets, instruction.argval)
        elif instruction.opcode in dis.hasconst:
            operand = instruction.argval
        else:
            operand = instruction.argrepr or instruction.arg
        parts += [instruction.opname, operand]
    for handler in bytecode.exception_entries:
        boundaries = (handler.start, handler.end, handler.target)
        parts += [bisect_left(offsets, offset) for offset in boundaries]
    return parts
