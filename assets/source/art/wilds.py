"""Forest, mountain and boulders.

Besides what stands inside a cell, a tree or peak stands on each corner that four cells share.
All four know of it from their masks, so each draws its quarter.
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
PINE = parse("""
    ......gF......
    .....gGFf.....
    ....gGgFff....
    ...FgFFfFff...
    ....fFFffe....
    ...gGgFFfff...
    ..gggFgFfFff..
    .FFfFFfffefff.
    ...FFFFfffe...
    ..gggFFFffff..
    .ggFFgFFfFfff.
    FFfFFfffffefff
""")
PEAK = parse("""
    ..........dd..........
    .........d4Qd.........
    ........d44Qqd........
    .......d4aajQqd.......
    .......daajjQqd.......
    ......daajjQqqqd......
    .....daajjjQqqqqdd....
    ....dajjQjjjQqqqjQd...
    ....dajQjjjjQqqjjQqd..
    ...dajjQjjjQqqqQjQqd..
    ..dajjQQjjQQqqqqQqqqd.
    ..djjQQjjjQqqdqqQqqqd.
    .djjQQjjQjQQqqdqqqdqqd
    .jjQQQjQQQQQqqdqqqqdqq
    jQQQQQQQQQQqqqqqQqqqq.
    ........QQqqq.qq..qq..
""")
CRAG, KNOLL = strip("""
    .....dd.......  ..............
    ....d4Qd......  ..............
    ...d4aQqd.....  ...ddd........
    ...dajQqqd....  ..daaQd..dd...
    ..dajjjQqqd...  .dajjQqddaQd..
    .dajQjjQqjQd..  .djjjQqqajQqd.
    .djjQjQqqQQqd.  djjQQqqjjQqqq.
    djjQQjQqqqQqqd  jQQQQQqQQQqq..
    jQQQQQQQqqqqq.  ..............
""")
CLIFF = parse("""
    jjajjjQjjajjjjQj
    QQjqdQQqdQjQqdqQ
    QQqqdQqqdQQqqdqQ
    qQqddQqqdqQqddqQ
    qQqdqqqddqqqdqqq
    qqddqqdqdqqddqqd
    dqdddqdddddddqdd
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
    if variant in (2, 4) or mask % 7 == 5:
        crown = outline(PINE, "e")
    elif variant == 3:
        crown = recolour(crown, "hGgFf", "hhGgF")
    elif variant == 5:
        crown = recolour(crown, "hGgFf", "yNonB")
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
    body = Shape(mask, 4, CRAGGY, north=2, south=1)
    top = Shape(mask, 4, CRAGGY, north=2, south=7)

    def colour(x: int, y: int) -> str:
        if not body.has(x, y):
            return "F" if body.has(x - 1, y - 1) or body.has(x - 1, y - 2) else "G"
        if body.depth(x, y) < 1:
            return "d" if body.has(x, y + 1) else "k"
        if not top.has(x, y + 1) and y > 4:
            return CLIFF[x, sum(not top.has(x, y - up) for up in range(min(6, y - 4)))]
        return "j" if body.depth(x - 1, y - 1) < 1 else "Q" if top.depth(x + 1, y) < 5 else "q"

    def peaks(y: int, west: int, east: int) -> list[Picture]:
        return [shift(PEAK, x, y) for x, bit in ((-11, west), (5, east)) if mask & bit]

    middle: Picture = {}
    if variant in (1, 3, 4):
        snow = {(x, y): c for (x, y), c in CRAG.items() if y < 5 + x % 2}
        middle = shift(CRAG | recolour(snow, "4ajQq", "www32"), variant % 2, variant // 2)
    elif mask & S and not mask & (SE | SW):
        middle = shift(CRAG, 1, 0) | shift(KNOLL, 1, 8)
    elif not mask & (NE | NW):
        middle = shift(CRAG, 1, 0)
    return lay(paint(colour), *peaks(-9, NW, NE), middle, *peaks(7, SW, SE))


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
