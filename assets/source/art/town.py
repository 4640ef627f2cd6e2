"""Walls and houses."""

from .blob import CORNERS, E, N, S, Shape, W
from .picture import Picture, lay, paint, parse, shift, strip

MASONRY, FLAGSTONES = strip("""
    1111111111111111  3333333333333333
    2222222222222222  3344333333333333
    2212221222122212  3333333333333333
    1111111111111111  3333333333333333
    1112d1121112d112  3333333333333333
    dddddddddddddddd  3333333334433333
    d1111d11d1111d11  3333333333333333
    kkkkkkkkkkkkkkkk  3333333333333333
""")
MERLON = parse("""
    wwww1
    w4441
    22221
    11111
""")
DOORWAY, WINDOWS, SHOPFRONT = strip("""
    bjjjjjjjjjjjjjjj  jjjjjjjjjjjjjjjj  BwwUUwwUUwwUUwwB
    bSSSbbbSSSSSSSSS  BSSSSSSSSSSSSSSS  BwwccwwccwwccwwB
    bSSbnBnbSSbbbbSS  BSSSbbbbbbbSSSSS  S44uu44uu44uu44S
    bSSbnBnbSSbyybSS  BSSSbCcbCcbSSSSS  SBkkkkkkkkkkkkBS
    bSSbnBybSSbyobSS  BSSSbcUbcUbSSSSS  SBkyykkhGkkppkBS
    bSSbnBnbSSBBBBSS  BSSSFpFRFpFSSSSS  SByoookGFkpRRRBS
    b33bnBnb33333333  3333BBBBBBB33333  3nNNNNNNNNNNNNn3
    b11bbbbb11111111  1111111111111111  1bBBBBBBBBBBBBb1
""")
CHIMNEY, DORMER = strip("""
    ddddd.  ....rr.....
    d4k3d.  ...rxpr....
    d443d_  ..rxppRr...
    d321d_  .rxprrRRr..
    d221d_  rxprSSrRRr.
    .rrr__  rrrSSSSrrr_
    ......  .rSbbbbSr__
    ......  .rSbyybSr_.
    ......  .rSbyobSr_.
    ......  ..________.
""")


def wall(mask: int, variant: int) -> Picture:
    body = Shape(mask, 0, east=1, south=1)
    top = Shape(mask, 0, east=1, south=8)

    def colour(x: int, y: int) -> str:
        if not body.has(x, y):
            return "F" if body.has(x - 1, y - 1) else "G"
        if body.depth(x, y) < 1:
            return "k"
        if not top.has(x, y):
            return MASONRY[x, y - 8]
        if top.depth(x, y) < 2:
            return "2"
        return FLAGSTONES[(x + variant * 5) % 16, y % 8]

    # A merlon stands in each quarter of the tile that touches the rim.
    merlons = []
    for corner, first, second in CORNERS:
        if not mask & corner:
            x = (2 if mask & W else 1) if second == W else 10
            y = 1 if first == N else 9 if mask & S else 6
            merlons.append(shift(MERLON, x, y))
    return lay(paint(colour), *merlons)


def house(mask: int, variant: int) -> Picture:
    body = Shape(mask, 0, west=1, east=2, south=1)
    roof = Shape(mask, 2, south=8)
    ridge = 8 if mask & S else 2
    front = DOORWAY
    if mask & W:
        front = SHOPFRONT if mask & E and mask & N else WINDOWS

    def hip(inset: int, y: int) -> bool:
        """Whether a pixel this far from the end of the roof is on its sloping end."""
        reach = 7 if mask & (N | S) else 4
        if not mask & N:
            reach = min(reach, y if mask & S else 4)
        return inset < (reach if mask & S else min(reach, 8 - y))

    def colour(x: int, y: int) -> str:
        if not roof.has(x, y):
            if y < 8 or not body.has(x, y):
                return "F" if y > 7 and (x > 0 or mask & W) else "G"
            return front[x, y - 8] if body.has(x - 1, y) and body.has(x + 1, y) else "b"
        if roof.depth(x, y) < 1:
            return "b" if roof.has(x, y + 1) else "k"
        if not mask & W and hip(x - 1, y):
            return "p" if hip(x, y) and (x % 3 or y % 4 == 0) else "x"
        if not mask & E and hip(14 - x, y):
            return "r" if x % 3 or y % 4 == 0 else "b"
        if not roof.has(x, y - ridge):
            return "R" if y % 3 == 0 and (x + y // 3 * 2) % 4 else "p"
        if not roof.has(x, y - ridge - 1):
            return "x"
        if not roof.has(x, y - ridge - 2) and mask & S:
            return "r"
        along = (x + y // 4 * 2) % 4
        return ("RRRR", "RRRR", "RRRr", "rrrR")[y % 4][along]

    extras = []
    if not mask & (N | E):
        extras.append(shift(CHIMNEY, 4, 3) if mask & S else shift(CHIMNEY, 8 - 2 * bool(mask), 0))
    if mask == 255 and variant != 2:
        extras.append(shift(DORMER, 3, 3))
    return lay(paint(colour), *extras)
