"""Walls and houses."""

from .blob import E, N, S, Shape, W
from .picture import Picture, lay, paint, shift, strip

DOORWAY, WINDOWS, SHOPFRONT = strip("""
    b44444444444444b  b44444444444444b  bwwRRwwRRwwRRwwb
    bSSbbbbSSbbbbSSb  bSSbbbbbSSbSSSbb  bwwRRwwRRwwRRwwb
    bSbnBnBbSbyybSSb  bSSbCbCbSSbSSbSb  b44rr44rr44rr44b
    bSbnBnBbSbyobSSb  bSSbcbUbSSbSbSSb  bSbkkkkkkkkkkbSb
    bSbnBnybSbbbbSSb  bSSRFpFRSSbbSSSb  bSbyokhGkpRkybSb
    bSbnBnBbSSSSSSSb  bSSBBBBBSSbSSSSb  bSnNNNNNNNNNNnSb
    b2bnBnBb2322322b  b23223223223222b  b2BBBBBBBBBBBB2b
""")
CHIMNEY, DORMER = strip("""
    kkkkk.  ...rr...
    k3d2k.  ..rxpr..
    k332k_  .rxppRr.
    k221k_  rxpSSRRr
    k321k_  rbSbbSb_
    .rrr__  .bbyybb_
    ......  .bbyobb_
    ......  ..______
""")


def wall(mask: int, variant: int) -> Picture:
    body = Shape(mask, 0, east=1, south=1)
    top = Shape(mask, 0, east=1, south=7)

    def colour(x: int, y: int) -> str:
        if not body.has(x, y):
            return "F" if body.has(x - 1, y - 1) else "G"
        if body.depth(x, y) < 1:
            return "k"
        if not top.has(x, y):
            if top.has(x, y - 1):
                return "d" if x % 4 == 0 else "2"
            joint = y % 3 == 0 or (x + y // 3 * 4) % 8 == 2
            return "d" if joint else "1"
        if not top.has(x, y + 2):
            return "1" if x % 4 == 0 else "3" if top.has(x, y - 1) and y % 2 == 0 else "w"
        if not top.has(x, y - 3):
            return "1" if x % 4 == 0 else "w" if body.depth(x, y - 1) < 1 else "3"
        if not top.has(x - 3, y) or not top.has(x + 3, y):
            return "1" if y % 4 == 0 else "w" if y % 4 == 1 else "3"
        if not top.has(x - 4, y) or not top.has(x, y - 4):
            return "1"
        return "3" if (x + y // 4 * 5 + variant * 3) % 8 < 2 and y % 4 == 1 else "2"

    return paint(colour)


def house(mask: int, variant: int) -> Picture:
    body = Shape(mask, 0, east=1, south=1, west=0)
    roof = Shape(mask, 2, south=8)
    ridge = 5 if mask & S else 2
    front = (
        WINDOWS if mask & W and not mask & E else SHOPFRONT if mask & W and mask & N else DOORWAY
    )

    def colour(x: int, y: int) -> str:
        if not roof.has(x, y):
            if y < 8 or not body.has(x, y):
                return "F" if y > 7 else "G"
            return "b" if body.depth(x + 1, y - 2) < 1 else front[x, y - 8]
        if roof.depth(x, y) < 1:
            return "r" if roof.has(x, y + 1) else "k"
        if not roof.has(x - 2, y):
            return "x"
        if not roof.has(x + 2, y):
            return "r"
        if not roof.has(x, y - ridge):
            return "R" if y == 2 and x % 4 == 1 else "p"
        if not roof.has(x, y - ridge - 1):
            return "x"
        if not roof.has(x, y - ridge - 2):
            return "r"
        return ("pppR", "pRRR", "RRRR", "rRRr")[y % 4][(x + y // 4 * 2) % 4]

    extras = []
    if not mask & (N | E):
        extras.append(shift(CHIMNEY, 8, 1 if mask & S else 0))
    if variant in (1, 3, 4) or (mask & S and mask & W and mask & E and not mask & N):
        extras.append(shift(DORMER, 4, 4 if mask & N else 8))
    return lay(paint(colour), *extras)
