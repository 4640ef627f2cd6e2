"""The 47-tile blob set, and the outline that a mask gives to a patch of ground."""

from dataclasses import dataclass
from math import hypot

N, NE, E, SE, S, SW, W, NW = (1 << bit for bit in range(8))
CORNERS = ((NE, N, E), (SE, S, E), (SW, S, W), (NW, N, W))
MASKS = [m for m in range(256) if all(m & a and m & b for c, a, b in CORNERS if m & c)]

# Mask and variant of each column in a joining row.
COLUMNS = [(mask, 0) for mask in MASKS] + [(255, variant) for variant in range(1, 6)]

# How far an edge is eaten away along a tile. Both ends are zero, so that neighbours meet.
STRAIGHT = "0000000000000000"
WAVY = "0011110000011100"
RAGGED = "0010011001001100"
CRAGGY = "0011210001122100"


@dataclass(frozen=True)
class Shape:
    mask: int
    radius: float = 5
    edge: str = STRAIGHT
    north: float = 0
    east: float = 0
    south: float = 0
    west: float = 0

    def depth(self, x: int, y: int) -> float:
        """Distance from a pixel's centre to the outline: positive inside, negative outside."""
        gap = {
            N: y + 0.5 - self.north - int(self.edge[x % 16]),
            S: 15.5 - y - self.south - int(self.edge[~x % 16]),
            W: x + 0.5 - self.west - int(self.edge[~y % 16]),
            E: 15.5 - x - self.east - int(self.edge[y % 16]),
        }
        nearest, r = 16.0, self.radius
        for corner, first, second in CORNERS:
            a, b = gap[first], gap[second]
            if self.mask & corner:
                continue
            if self.mask & first and self.mask & second:
                here = hypot(a, b) if min(a, b) > 0 else max(a, b)
            elif self.mask & first:
                here = b
            elif self.mask & second:
                here = a
            else:
                here = r - hypot(r - a, r - b) if max(a, b) < r else min(a, b)
            nearest = min(nearest, here)
        return nearest

    def has(self, x: int, y: int) -> bool:
        return self.depth(x, y) > 0
