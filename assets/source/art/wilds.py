"""Forest, mountain and boulders.

A tree or crag stands in the middle of each cell, and another on each corner that four cells
share. All four know of that one from their masks, so each draws its quarter.
"""

from .blob import CRAGGY, NE, NW, SE, SW, WAVY, E, N, S, Shape, W
from .ground import LAWN
from .picture import Picture, lay, outline, oval, paint, parse, recolour, shadowed, shift, strip

CROWN, ROUND_CROWN = strip("""
    ....gGGgF.....  .....gGGg.....
    ..FgGhhGgFF...  ...gGGhGggF...
    .FgGhGGgFgGF..  ..gGhhGGgFFF..
    .gGGGggFFggFf.  .FgGGGgggFgFf.
    FFgggFFfFFFff.  .FggFggFFggFf.
    gGgFFFgGgFffFf  FgFFfFFFfFFfff
    ggFFfFggFFfFFf  gGggFfgGgFffFf
    FFFfffFFFfffff  FggFFfFgFFfFff
    .fffFfffffeff.  .FFFfffFFffff.
    ..fffeefffef..  ..ffffefffef..
    ....ff..ff....  ....fffeff....
""")
TRUNK = parse("""
    .ebbe.
    .eBbe.
    enBbbe
""")
BUSH = parse("""
    .FgF..
    FggFFf
    FFFfff
    .ffff.
""")
CRAG, TWIN_CRAG = strip("""
    ......dd........  ....dd..........
    .....d4Qd.......  ...d4Qd.........
    ....d4aQqd......  ..d4aQqd..dd....
    ....dajQqqd.....  ..dajQqqdd4Qd...
    ...dajjjQqd.....  .dajjjQqdajQqd..
    ..dajjQjQqqdd...  .djjQjQqajjQqd..
    ..djjQjjQqqjQd..  dajjQjjQqjjjQqd.
    .dajjQjQqqjjQqd.  djjQjjjQqqjQqqqd
    .djjQjjQqqQjQqd.  QjQQjjQqqqQQqqqd
    djjQQjQQqqqQqqqd  QQQjQQQqqqqQQqqq
    QjQQQQQqqqqQQqqq  .QQQQQqqQqqqQqq.
    .QQ.QQQQqq.QQqq.  ..Q..QQQ.qq.Q...
""")
BOULDER, STONE, CHIP = strip("""
    ...4aaj...  .4aj..  aj.
    .a44aajjQ.  4aajQ.  jQq
    a4aaajjjQq  ajjQQq  ...
    aaajjjQQQq  jQQQqq  ...
    jjjjQjQQqq  .Qqqq.  ...
    jQjQQqQqqq  ......  ...
    QQQQQqqqqq  ......  ...
    .QQqqqqqq.  ......  ...
""")


def forest(mask: int, variant: int) -> Picture:
    floor = Shape(mask, 6, WAVY, north=5, east=2, south=2, west=2)
    tile = paint(lambda x, y: "e" if floor.depth(x, y) > 2 else "f" if floor.has(x, y) else "G")
    crown = outline(ROUND_CROWN if (mask + variant) % 3 == 1 else CROWN, "e")
    if variant == 3:
        crown = recolour(crown, "hGgFf", "hhGgF")
    if variant == 5:
        crown |= dict.fromkeys([(3, 4), (9, 3), (7, 7)], "p")
    between = outline(ROUND_CROWN, "e")

    def row(y: int, west: int, side: int, east: int) -> list[Picture]:
        xs = [x for x, bit in ((-7, west), (9, east)) if mask & bit]
        if mask & side and not xs:
            xs = [1]
        return [shift(between, x, y) for x in xs]

    bushes = [shift(outline(BUSH, "e"), x, 9) for x, bit in ((-3, W), (13, E)) if mask & bit]
    return lay(
        tile,
        oval(3, 11, 13, 5),
        *row(-7, NW, N, NE),
        *bushes,
        shift(TRUNK, 5, 12),
        shift(crown, 1, 1),
        *row(9, SW, S, SE),
    )


def mountain(mask: int, variant: int) -> Picture:
    body = Shape(mask, 5, CRAGGY, north=1, south=1)
    top = Shape(mask, 4, CRAGGY, north=1, south=6)

    def colour(x: int, y: int) -> str:
        if not body.has(x, y):
            return "F" if body.has(x - 1, y - 1) else "G"
        if body.depth(x, y) < 1:
            return "d"
        if not top.has(x, y):
            return ("QQqdQqqdqQQqdQqd" if top.has(x, y - 3) else "qQqdqqddqQqqdqqd")[x]
        if not top.has(x, y + 1) or body.depth(x - 1, y - 1) < 1:
            return "j"
        return "q" if body.depth(x + 1, y) < 1 else "Q"

    def row(y: int, west: int, side: int, east: int) -> list[Picture]:
        xs = [x for x, bit in ((-8, west), (8, east)) if mask & bit]
        return [shift(CRAG, x, y) for x in xs or [0] * bool(mask & side)]

    crag = TWIN_CRAG if (mask + variant) % 3 == 1 else CRAG
    if variant in (2, 4):
        crag |= recolour({p: c for p, c in crag.items() if p[1] < 5}, "4ajQq", "www33")
    return lay(paint(colour), *row(-8, NW, N, NE), crag, *row(8, SW, S, SE))


def boulders() -> list[Picture]:
    heaps = [
        [(BOULDER, 4, 1), (STONE, 1, 8), (STONE, 8, 9)],
        [(STONE, 2, 1), (STONE, 9, 3), (BOULDER, 2, 6), (CHIP, 12, 12)],
        [(BOULDER, 1, 1), (BOULDER, 5, 6), (CHIP, 1, 12)],
        [(STONE, 7, 1), (STONE, 1, 3), (BOULDER, 5, 5), (STONE, 1, 9)],
    ]
    rubble = LAWN | oval(0, 3, 16, 13, "Q")
    return [
        lay(rubble, *(shadowed(shift(outline(rock, "d"), x, y)) for rock, x, y in heap))
        for heap in heaps
    ]
