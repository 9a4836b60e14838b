"""The geometry of a window that slides along one axis, as in convolutions and pooling."""

from typing import NamedTuple, Self


class Window(NamedTuple):
    """`size` taps, `dilation` apart, move by `stride` over an axis of `length` and its padding."""

    length: int
    size: int
    stride: int = 1
    dilation: int = 1
    before: int = 0
    after: int = 0

    @property
    def span(self) -> int:
        return (self.size - 1) * self.dilation + 1

    @property
    def slack(self) -> int:
        """How far the window can move. It is negative if the window does not fit."""
        return self.before + self.length + self.after - self.span

    @property
    def positions(self) -> int:
        """The length of the output. TensorFlow rejects a negative one."""
        return self.slack // self.stride + 1

    def padded_same(self) -> Self:
        """With the padding that gives ceil(length / stride) positions. An odd unit goes after."""
        positions = -(-self.length // self.stride)
        total = max((positions - 1) * self.stride + self.span - self.length, 0)
        return self._replace(before=total // 2, after=total - total // 2)
