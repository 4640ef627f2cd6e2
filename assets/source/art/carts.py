"""The ox cart, from three sides and with four loads."""

from .picture import Picture, outline, oval, parse, shift, strip

OX_FRONT, OX_SIDE, OX_BACK = strip("""
    ...wwS4...  ......y...y.  y........y
    ..UcccUu..  ......o...o.  oy.wwS4.yo
    y.Uyyyou.y  .......wwS..  .owwwSS4o.
    oy.BBBb.yo  .wUcUUBwwwS.  .4wwwSS44.
    .owwBbS4o.  wwUUUuBwwkw.  ...BBBb...
    .4wwwwS44.  wwUUUuBSwwxx  ..wwwSS4..
    ..wkwwk4..  SwyyyoB4SSxx  ..UcccUu..
    ..wwwwS4..  4SSSS44y....  ..UUUUUu..
    ..xxxxxx..  .44444......  ..yyyyoo..
    ..xpxxpx..  ............  ..wwS4S4..
""")
HOOVES_FRONT = strip("""
    S4..S4  S4..S4  S4..S4  S4..S4
    qq..qq  qq..qq  qq..qq  qq..qq
    ......  qq....  ......  ....qq
""")
HOOVES_SIDE = strip("""
    .S4..S4.  S4...4S.  .S4..S4.  .4S..S4.
    .S...S..  S.4.4..S  .S...S..  ..S.S.4.
    .q...q..  q.q.q..q  .q...q..  ..q.q.q.
""")
BED_END, BED_SIDE = strip("""
    NNNNNNNNNNNn  .............
    NbbbbbbbbbbB  .............
    NbBBbBBBbBBn  NNNNNNNNNNNNn
    NbBBbBBBbBBn  NbbbbbbbbbbbB
    NbBBbBBBbBBn  NbBBBBBBBBBBn
    NbBBbBBBbBBn  NbBBBBBBBBBBn
    NbBBbBBBbBBn  NbBBBBBBBBBBn
    NbBBbBBBbBBn  NNNNNNNNNNNNn
    NNNNNNNNNNNn  nnnnnnnnnnnnB
    nnnnnnnnnnnB  nBBBBBBBBBBBB
    BBBBBBBBBBBb  BnnnnnnnnnnBb
""")
WHEELS = strip("""
    ..NwwN..  ..NNNn..  ..NNNn..  ..NNNn..
    .NbNnbn.  .NNbbNn.  .NbNnbn.  .NNbbNn.
    NbbNnbbn  NNNbbNNn  NbbNnbbn  NNNbbNNn
    NNNyyNNn  Nbbyybbw  NNNyyNNn  wbbyybbn
    NnnyonnB  Nbbyobbw  NnnyonnB  wbbyobbB
    nbbNnbbB  nnnbbnnB  nbbNnbbB  nnnbbnnB
    .nbNnbB.  .nnbbnB.  .nbNnbB.  .nnbbnB.
    ..BBBB..  ..BBBB..  ..BwwB..  ..BBBB..
""")
CRATE = parse("""
    SSRRSy
    yyRRyy
    oorron
    yoRRon
    oorrnn
""")

# Where the crates go for each load, from back to front.
LOADS_END = [[], [(3, 2)], [(0, -1), (6, 2)], [(0, 2), (6, 2), (3, -2)]]
LOADS_SIDE = [[], [(3, 1)], [(0, 1), (7, 1)], [(0, 1), (7, 1), (3, -4)]]


def loaded(bed: Picture, spots: list[tuple[int, int]]) -> Picture:
    cart = outline(bed)
    for x, y in spots:
        cart |= shift(outline(CRATE), x, y)
    return cart


def end_on(load: int, frame: int) -> Picture:
    tread = {(x, y): "3" if (y - frame) % 4 == 0 else "1" for x in (-2, 13) for y in range(5, 12)}
    return outline(tread) | shift(loaded(BED_END, LOADS_END[load]), 0, -(frame == 2))


def down(load: int, frame: int) -> Picture:
    ox = outline(shift(HOOVES_FRONT[frame], 2, 9) | shift(OX_FRONT, 0, -(frame % 2)))
    shade = oval(8, 10, 18, 9) | oval(11, 21, 12, 8)
    return shade | shift(end_on(load, frame), 10, 4) | shift(ox, 11, 15)


def up(load: int, frame: int) -> Picture:
    ox = outline(shift(HOOVES_FRONT[frame], 2, 9) | shift(OX_BACK, 0, frame % 2))
    shade = oval(8, 21, 18, 8) | oval(12, 9, 11, 8)
    return shade | shift(ox, 11, 3) | shift(end_on(load, frame), 10, 15)


def right(load: int, frame: int) -> Picture:
    ox = outline(shift(HOOVES_SIDE[frame], 0, 9) | shift(OX_SIDE, 0, frame % 2))
    cart = shift(loaded(BED_SIDE, LOADS_SIDE[load]), 3, 7 - (frame == 2))
    shaft = {(x, 15): "n" for x in range(16, 23)}
    wheel = shift(outline(WHEELS[frame]), 5, 14)
    return oval(3, 19, 26, 5) | shift(ox, 17, 9) | cart | shaft | wheel


def rows() -> list[list[Picture]]:
    return [
        [view(load, frame) for view in (down, right, up) for frame in range(4)] for load in range(4)
    ]
