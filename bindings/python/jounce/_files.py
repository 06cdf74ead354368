"""Where scripts' files come from: this machine's disk, or copies that a sweep sends to its workers."""

import errno
import os
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from . import _native

_CHUNK = 1 << 20


class Files(Protocol):
    def read(self, path: str) -> bytes: ...

    def read_link(self, path: str) -> str | None: ...


@dataclass(frozen=True)
class Disk:
    """Reads as the command would in `folder`, whatever the working directory is by then."""

    size_limit: int
    folder: str = field(default_factory=os.getcwd)

    def read(self, path: str) -> bytes:
        """A file, or failing that a built-in example's data of that name."""
        try:
            return self.read_file(path)
        except FileNotFoundError:
            if (data := _native.example_data(path)) is None:
                raise
            return data

    def read_file(self, path: str) -> bytes:
        """Stops soon after the limit, which is enough to tell that a file passes it, even an endless one."""
        data = bytearray()
        with open(os.path.join(self.folder, path), "rb") as file:
            while len(data) <= self.size_limit and (chunk := file.read(_CHUNK)):
                data += chunk
        return bytes(data)

    def read_link(self, path: str) -> str | None:
        # Windows takes `..` as text, before it follows any link.
        if os.name == "nt":
            return None
        try:
            return os.readlink(os.path.join(self.folder, path))
        except (OSError, ValueError):
            return None


class Request(NamedTuple):
    method: Literal["read", "read_link"]
    path: str


class NotCopied(BaseException):
    """A script wants what only the machine with the files knows. Like Ctrl-C, no script can catch it."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.request = request


@dataclass
class Copies:
    """What a disk has answered. With no `disk` to ask, any other request raises `NotCopied`."""

    disk: Disk | None = None
    contents: dict[str, bytes | int] = field(default_factory=dict)
    """A number is the `errno` of a read that failed."""
    links: dict[str, str | None] = field(default_factory=dict)

    def read(self, path: str) -> bytes:
        if path not in self.contents:
            self.fetch(Request("read", path))
        content = self.contents[path]
        if isinstance(content, int):
            raise OSError(content, os.strerror(content))
        return content

    def read_link(self, path: str) -> str | None:
        if path not in self.links:
            self.fetch(Request("read_link", path))
        return self.links[path]

    def fetch(self, request: Request) -> None:
        if self.disk is None:
            raise NotCopied(request)
        if request.method == "read_link":
            self.links[request.path] = self.disk.read_link(request.path)
            return
        try:
            self.contents[request.path] = self.disk.read(request.path)
        except (OSError, ValueError) as error:
            self.contents[request.path] = getattr(error, "errno", None) or errno.EINVAL

    def copy(self, disk: Disk | None) -> "Copies":
        return Copies(disk, dict(self.contents), dict(self.links))
