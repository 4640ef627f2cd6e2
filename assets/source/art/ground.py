"""Walkable ground. It has no dark outlines, which are kept for what blocks the way."""

from random import Random

from .blob import RAGGED, WAVY, E, N, S, Shape, W
from .picture import Picture, lay, outline, paint, parse, shift, strip

LAWN = paint(lambda x, y: "G")

TUFT, BLADE, GLINT, CLOVER = strip("""
    g.g  .g  h.h  .h.
    .g.  g.  .h.  hgh
""")
DAISY, POPPY, BUTTERCUP, BLUEBELL, PEBBLE, TOADSTOOL, TUSSOCK = strip("""
    .S.  pp.  ...  .C.  ....  .Rw.  ..h..
    SyS  pR.  .y.  C.C  .4a.  RwRR  h.h.h
    .S.  .F.  .g.  .F.  ajjg  .SS.  ghghg
    .g.  gF.  g..  .g.  .gg.  .4jg  .ggg.
""")
GRASS: list[list[tuple[Picture, int, int]]] = [
    [],
    [(TUFT, 3, 4)],
    [(TUFT, 10, 11), (BLADE, 3, 2)],
    [(BLADE, 12, 5), (GLINT, 4, 10)],
    [(TUFT, 8, 2), (TUFT, 11, 4)],
    [(BLADE, 6, 12)],
    [(GLINT, 10, 6), (TUFT, 2, 12)],
    [(TUFT, 5, 7), (BLADE, 9, 8), (BLADE, 13, 13)],
    [(DAISY, 3, 3), (DAISY, 9, 8), (TUFT, 2, 12)],
    [(POPPY, 10, 2), (POPPY, 5, 7), (POPPY, 11, 10)],
    [(BUTTERCUP, 2, 6), (BUTTERCUP, 6, 3), (BUTTERCUP, 7, 9), (BUTTERCUP, 11, 6)],
    [(BLUEBELL, 4, 8), (BLUEBELL, 9, 4), (BLADE, 12, 12)],
    [(PEBBLE, 3, 8), (PEBBLE, 8, 4), (TUFT, 10, 12)],
    [(TOADSTOOL, 7, 6), (TUFT, 3, 10), (BLADE, 12, 9)],
    [(TUSSOCK, 2, 3), (TUSSOCK, 8, 9)],
    [(CLOVER, 3, 9), (CLOVER, 7, 11), (CLOVER, 6, 6), (DAISY, 11, 3)],
]

COBBLES, DUNES, EARS = strip("""
    4444a44444a4444a  ssssssssssssssss  NyNNNNNNNyNNNNNN
    4444a44444a4444a  sssSSSssssssssss  NyNNNyNNNyNNNyNN
    444aaa444aaa44aa  sSSNNNSSssssssss  NoNyNyNNNoNyNyNN
    aaaa4aaaaaaaaaaa  sNNsssNNSSssssss  NoNyNoNyNoNyNoNy
    4a44444a4444a444  ssssssssNNssssss  NNNoNoNyNNNoNoNy
    4a44444a4444a444  ssssssssssssssss  NNNoNNNoNNNoNNNo
    aaa444aaa44aaa44  ssssssssssssssss  oNoooNoooNoooNoo
    aaaaaaaaaaaaaaaa  ssssssssssssssss  NNNNNNNNNNNNNNNN
    444a44444a44444a  ssssssssssssssss  NNNNNyNNNNNNNyNN
    444a44444a44444a  sssssssssssSSSss  NyNNNyNNNyNNNyNN
    44aaa4444aa444aa  SSsssssssSSNNNSS  NyNNNoNyNyNNNoNy
    aaaaaaaaaaaaaaaa  NNsssssssNNsssNN  NoNyNoNyNoNyNoNy
    4a4444a44444a444  ssssssssssssssss  NoNyNNNoNoNyNNNo
    4a4444a44444a444  sssssNssssssssss  NNNoNNNoNNNoNNNo
    aaa44aaa444aaa44  ssssssssssssssss  oNoooNoooNoooNoo
    aaaaaaaaaaaaaaaa  ssssssssssssssss  NNNNNNNNNNNNNNNN
""")
POOL, PUDDLE, REEDS, RUSH, LILY = strip("""
    ...tttt...  .tttt..  .B...  .....  .....
    .ttiiiitt.  tiiiitt  .B.B.  h....  .....
    tiiiiiiiit  iiiiiii  .h.B.  g.h..  .hG..
    iiicciiiii  .iiiii.  .g.g.  g.g.g  GGSG.
    .iiiiiiii.  .......  gggg.  .ggg.  .GG..
    ....iii...  .......  .tt..  .ttt.  .....
""")
HEATHER, SPRIG, GORSE = strip("""
    .V.V..  ....  .....
    VVvVV.  .V..  .N.N.
    mvmvmV  VmV.  NmNm.
    .mmmm.  .m..  .mmm.
""")
ARROW = parse("""
    .....ww.....
    ....wwww....
    ...wwwwww...
    ..wwwwwwww..
    .wwwwwwwwww.
    .wwwwwwwwww.
    ....wwww....
    ....wwww....
    ....wwww....
    ....wwww....
    ....wwww....
    ....wwww....
""")


def scatter(tile: Picture, things: list[tuple[Picture, int, int]]) -> Picture:
    return lay(tile, *(shift(*thing) for thing in things))


def patch(shape: Shape, fill: Picture, rim: str) -> Picture:
    """Cut `fill` to the shape, on grass."""

    def colour(x: int, y: int) -> str:
        depth = shape.depth(x, y)
        if depth < 0:
            return "G" if shape.has(x, y + 1) == shape.has(x, y - 1) else "g"
        return rim if depth < 1 else fill[x, y]

    return paint(colour)


def grass() -> list[Picture]:
    return [scatter(LAWN, things) for things in GRASS]


def road(mask: int, variant: int) -> Picture:
    pale, worn, moss = strip("""
        SSS4  aaaa  .l..
        S444  aaaa  lGl.
    """)
    wear = [
        [],
        [(pale, 5, 0)],
        [(worn, 8, 4), (pale, 4, 8)],
        [(pale, 7, 12)],
        [(worn, 2, 12)],
        [(moss, 8, 10)],
    ]
    return patch(Shape(mask, 4, WAVY), scatter(COBBLES, wear[variant]), "j")


def sand(mask: int, variant: int) -> Picture:
    shell, ripple, grit = strip("""
        .S.  .SSS.  N...
        SwS  SNNNS  ...N
        NNN  N...N  .N..
    """)
    finds = [[], [(ripple, 3, 11)], [(grit, 11, 3)], [], [(ripple, 10, 3)], [(shell, 4, 7)]]
    return patch(Shape(mask, 6, WAVY), scatter(DUNES, finds[variant]), "N")


def marsh(mask: int, variant: int) -> Picture:
    layouts = [
        [(POOL, 1, 2), (PUDDLE, 8, 10), (REEDS, 10, 2), (RUSH, 3, 8)],
        [(POOL, 6, 8), (PUDDLE, 1, 2), (REEDS, 1, 9), (RUSH, 10, 0)],
        [(POOL, 5, 1), (POOL, 0, 9), (LILY, 8, 1), (RUSH, 11, 8)],
        [(PUDDLE, 9, 2), (PUDDLE, 4, 10), (REEDS, 2, 1), (REEDS, 11, 8)],
        [(POOL, 3, 5), (RUSH, 0, 0), (RUSH, 12, 9), (RUSH, 11, 0)],
        [(POOL, 7, 3), (PUDDLE, 0, 7), (REEDS, 8, 9), (RUSH, 2, 0)],
    ]
    fill = scatter(paint(lambda x, y: "m"), layouts[variant or mask % 5])
    return patch(Shape(mask, 6, RAGGED), fill, "m")


def wheat(mask: int, variant: int) -> Picture:
    weeds = [[], [], [(parse("R"), 5, 2), (parse("R"), 11, 11)], [], [(parse("S"), 9, 9)], []]
    return patch(Shape(mask, 4, RAGGED), scatter(EARS, weeds[variant]), "N")


def scrub(mask: int, variant: int) -> Picture:
    dice = Random(mask + variant)
    plants = [HEATHER, SPRIG, HEATHER, GORSE if variant % 2 else SPRIG]
    dice.shuffle(plants)
    spots = ((1, 1), (8, 3), (2, 8), (9, 10))
    things = [
        (plant, x + dice.randrange(2), y + dice.randrange(2))
        for plant, (x, y) in zip(plants, spots, strict=True)
    ]
    return patch(Shape(mask, 6, RAGGED), scatter(paint(lambda x, y: "l"), things), "l")


def water(mask: int, variant: int) -> Picture:
    shape = Shape(mask, 7, WAVY)
    surface = Shape(mask, 6, WAVY, north=3, east=1, south=1, west=1)

    def colour(x: int, y: int) -> str:
        depth = surface.depth(x, y)
        if not shape.has(x, y):
            return "G"
        if depth < 0:
            if shape.depth(x, y) < 1:
                return "F"
            return "b" if surface.has(x, y + 1) else "B"
        return "C" if depth < 1 else "c" if depth < 2.7 else "U"

    wave, dash, crest = strip("""
        .cc..  ....  .CC...
        c..cc  ccc.  c..cc.
    """)
    layouts = [
        [(wave, 5, 7)],
        [(wave, 1, 2), (dash, 10, 11)],
        [(dash, 4, 12)],
        [(crest, 8, 4), (dash, 2, 9)],
        [],
        [(wave, 9, 12), (dash, 6, 1)],
    ]
    ripples = scatter(paint(lambda x, y: "U"), layouts[variant])
    return {point: ripples[point] if c == "U" else c for point, c in paint(colour).items()}


def bridge(mask: int, variant: int) -> Picture:
    # Planks lie across the traffic, which runs along the rails.
    runs_north = bool(mask & N) + bool(mask & S) > bool(mask & E) + bool(mask & W)
    deck = Shape(mask, 0, north=2, east=1, south=2, west=1)

    def colour(x: int, y: int) -> str:
        if not deck.has(x, y):
            return "u" if deck.has(x - 1, y - 2) else "U"
        across, along = (y, x) if runs_north else (x, y)
        if across % 4 == 3:
            return "B"
        grain = (along + across // 4 * 7 + variant * 3) % 16
        return "N" if across % 4 == 0 and grain < 6 else "n"

    rail = parse("""
        ..sN......sN....
        NNsnNNNNNNsnNNNN
        bbnBbbbbbbnBbbbb
        __Bb______Bb____
    """)
    side = {(y, x): c for (x, y), c in rail.items()}
    rails = {W: side, E: shift(side, 12, 0), N: rail, S: shift(rail, 0, 11)}
    return lay(paint(colour), *(picture for bit, picture in rails.items() if not mask & bit))


def one_way() -> list[Picture]:
    arrow, tiles = shift(outline(ARROW, "u"), 2, 2), []
    for _ in range(4):
        tiles.append(COBBLES | arrow)
        arrow = {(15 - y, x): c for (x, y), c in arrow.items()}
    return tiles
