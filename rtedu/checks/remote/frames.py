"""Messages on a pipe, each after its length."""

import os
import sys
from typing import BinaryIO

MOST_BYTES = 200 * 10**6


def send(pipe: BinaryIO, message: bytes) -> None:
    pipe.write(len(message).to_bytes(8) + message)
    pipe.flush()


def receive(pipe: BinaryIO, most: float = MOST_BYTES) -> bytes:
    """Raises EOFError if the other end has gone, or sends what is no message."""
    size = int.from_bytes(pipe.read(8))
    if not 0 < size <= most or len(message := pipe.read(size)) < size:
        raise EOFError
    return message


def take_streams() -> tuple[BinaryIO, BinaryIO]:
    """This process's input and output, for messages alone. What it prints is dropped."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in sys.stdin, sys.stdout:
        os.dup2(nothing := os.open(os.devnull, os.O_RDWR), stream.fileno())
        os.close(nothing)
    return pipes
