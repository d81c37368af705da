"""Registers or RAM: values of any size at any address, which may be read back in other sizes."""

from collections.abc import Callable
from typing import Self, TypeAlias

from .values import Value, apply

Piece: TypeAlias = tuple[int, Value]  # its size in bytes, and its value
_MAX_PIECE = 16  # bytes: the widest register or temporary


def _part(piece: Piece, start: int, size: int) -> Piece:
    whole, value = piece
    if size == whole:
        return piece
    return size, None if value is None else apply("SUBPIECE", value, start, (whole, 1, size))


class Memory:
    """Little-endian. What was never written could be anything."""

    def __init__(self, pieces: dict[int, Piece] | None = None) -> None:
        self._pieces = pieces or {}  # by address; no two overlap

    def copy(self) -> Self:
        return type(self)(self._pieces.copy())

    def constants(self) -> frozenset[tuple[int, Piece]]:
        return frozenset(
            [(address, piece) for address, piece in self._pieces.items() if type(piece[1]) is int]
        )

    def read(self, address: int, size: int) -> Value:
        piece = self._pieces.get(address)
        if piece is not None and piece[0] == size:
            return piece[1]
        (done, value), *higher = self.read_pieces(address, size)
        for more, high in higher:
            value = apply("PIECE", value, high, (done, more, done + more))
            done += more
        return value

    def read_pieces(self, address: int, size: int) -> list[Piece]:
        """Unlike `read`, this keeps apart two inputs that one load fetches together."""
        whole = self._pieces.get(address)
        if whole is not None and whole[0] == size:
            return [whole]
        pieces, end = [], address + size
        while address < end:
            start = self._start_of(address)
            piece = self._pieces.get(start, (1, None))
            count = min(start + piece[0], end) - address
            pieces.append(_part(piece, address - start, count))
            address += count
        return pieces

    def write(self, address: int, size: int, value: Value) -> None:
        piece = self._pieces.get(address)
        if piece is None or piece[0] != size:
            self._cut_at(address)
            self._cut_at(address + size)
            for covered in range(address, address + size):
                self._pieces.pop(covered, None)
        self._pieces[address] = size, value

    def write_pieces(self, address: int, pieces: list[Piece]) -> None:
        for size, value in pieces:
            self.write(address, size, value)
            address += size

    def forget(self, addresses: frozenset[int]) -> None:
        """Let the pieces that begin and end at these bytes hold anything."""
        for address in self._pieces.keys() & addresses:
            size, value = self._pieces[address]
            if value is not None and address + size - 1 in addresses:
                self._pieces[address] = size, None

    def merge(self, other: Self, either: Callable[[Value, Value, int], Value]) -> None:
        """Cover `other` too. `either` makes one value of ours and theirs, given their size."""
        for address, piece in list(self._pieces.items()):
            if other._pieces.get(address) != piece:
                size, value = piece
                self._pieces[address] = size, either(value, other.read(address, size), size)

    def _start_of(self, address: int) -> int:
        """The address of the piece that holds this byte, or the byte's own if none does."""
        for start in range(address, address - _MAX_PIECE, -1):
            if start in self._pieces:
                return start if address < start + self._pieces[start][0] else address
        return address

    def _cut_at(self, address: int) -> None:
        start = self._start_of(address)
        if start != address:
            piece, before = self._pieces[start], address - start
            self._pieces[start] = _part(piece, 0, before)
            self._pieces[address] = _part(piece, before, piece[0] - before)
