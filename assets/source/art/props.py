"""The King, and the things that stand on the map."""

from math import atan2, hypot, tau

from .picture import Picture, outline, oval, paint, parse, recolour, shadowed, shift, strip

THRONE = parse("""
    ............wy............
    .....wy...yyyyoo...wy.....
    .....yo.yyyyRRyooo.yo.....
    .....yyyyooooooooooyo.....
    .....yoouuuuuuuuuuoyo.....
    .....youuuuuuuuuuuuyo.....
    .....youuuuuuuuuuuuyo.....
    .....youuuuuuuuuuuuyo.....
    .....youuuuuuuuuuuuyo.....
    .....youuuuuuuuuuuuyo.....
    .....youuuuuuuuuuuuyo.....
    .....youuuuuuuuuuuuyo.....
    .....youuuuuuuuuuuuyo.....
    .....youuuuuuuuuuuuyo.....
    ...wyyouuuuuuuuuuuuwyyo...
    ...yyoouuuuuuuuuuuuyyoo...
    ..wyonnnnnnnnnnnnnnnyon3..
    .w4yonnnnnnnnnnnnnnnyonj3.
    .w4yonnnnnnnnnnnnnnnyonj3.
    .w4yooooooooooooooooyonj3.
    .w4yyoBBBBBBBBBBBBBByyoj3.
    .w4jjjjjyRRRRRRRRojjjjjj3.
    .w444444yRRRRRRRRo4444443.
    w2222222orrrrrrrrn22222213
    w4444444yRRRRRRRRo44444443
    w4444444yRRRRRRRRo44444443
    22212221orrrrrrrrn22122211
""")
HEAD, BLINK, LAUGH = strip("""
    w..wy..y  w..wy..y  w..wy..y
    yy.yy.yo  yy.yy.yo  yy.yy.yo
    yyyRRyoo  yyyRRyoo  yyyRRyoo
    oooooonn  oooooonn  oooooonn
    wxxxxxx4  wxxxxxx4  wxkxxkx4
    wxkxxkx4  wxpxxpx4  wxxxxxx4
    wxxppxx4  wxxppxx4  wwwppww4
    wwwwwww4  wwwwwww4  wwrrrrw4
    .wwrrw4.  .wwrrw4.  .wwRRw4.
    ..www4..  ..www4..  ..www4..
    ...w4...  ...w4...  ...w4...
""")
ROBE = parse("""
    ..wwwwwwww44..
    .wkwwwwwww4k4.
    pRwwRRRRRR44Rr
    pRRRRRRRRRRRRr
    xxRRRRwwRRRrxx
    ..pRRRwkRRRr..
    ..pRRRwwRRrr..
    ..wwkwww4k44..
    ...yo....yo...
""")
ARM = parse("""
    xx.
    xx.
    ww.
    pR.
    pRR
    .RR
""")
DEPOT, CAMP = strip("""
    ........nyyyy.....  ......B....B......
    ........nyyo......  .......B..B.......
    ........no........  ........BB........
    ........n.........  .......1ddd.......
    .......wcUS.......  ......11dddd......
    .....wwcwSUS4.....  ......1w44dd......
    ...cwwccwSUUS4u...  .....11kwkddd.....
    .ccwwcccwSUUUS4uu.  .....11w44ddd.....
    ccwwwcccwSUUUSS4uu  ....RRRRRrrrrr....
    UUSSSUUUS4uuu444uu  ....111dkkdddd....
    .U.S..U.kk.u..4.u.  ...1111kkkkdddd...
    .SSSSS4kkkk4SS444.  ...11d1kkkkdddd...
    .wwSwSkkkkkk4S4S4.  ..1111kkkkkkdddd..
    .wwSwSkkkkkkSS4S4.  ..1B11kkkkkkdddd..
    .wwSSkkyRykkk44S4.  .11111kkkkkkddddd.
    .wwSSkkoronkk44S4.  .1d111kkkkkkddddd.
    .SS44kkoronkk4444.  ..................
""")
FIRE = parse("""
    ...p...
    ..pp.p.
    .ppyp..
    .pyyyp.
    .RywyR.
    3BnBnB2
    .32.21.
""")
BARRICADE, SPLINTERED = strip("""
    .S...S...S...S.  .S.............
    .sn..sn..sn..sn  .sn............
    NsB.NsB.NsB.NsB  NsB..........S.
    NnB.NnB.NnB.NnB  NnB.S.......SsB
    NnB.NnB.NnB.NnB  NnB.NS......NnB
    sSsssSsssSsssSN  sSssnnS.....NnB
    B2BBB2BBB2BBB2b  B2BBssB...SssSN
    nBb.nBb.nBb.nBb  nBb.BBs..S.BB2b
    NnB.NnB.NnB.NnB  NnB.NnB.SnS.nBb
    sSsssSsssSsssSN  sSsssS..NnB.NnB
    B2BBB2BBB2BBB2b  B2BBB2b.NssssSN
    nBb.nBb.nBb.nBb  nBb.nBb.nBBBB2b
    NnB.NnB.NnB.NnB  NnB.NnB.nBb.NnB
""")
PILLAR = parse("""
    w3w3
    w332
    3332
    2221
    2211
    1d11
    2211
    2211
    11d1
    2211
    2211
    1d11
    2211
    2211
    11dd
""")
DOORS, LEAF, BAR = strip("""
    NNNNNnbNNNNNNn  Nn  sNnBnBnB
    nBnBnBbnBnBnBB  Nn  sNnBnBnB
    nBnBnBbnBnBnBB  nB  w3322221
    32232213223221  21  sNnBnBnB
    nBnBnBbnBnBnBB  nB  sNnBnBnB
    nBnBnybyBnBnBB  nB  BbbyobbB
    nBnBnoboBnBnBB  nB  sNnyoBnB
    nBnBnBbnBnBnBB  21  sNnBnBnB
    32232213223221  nB  sNnBnBnB
    nBnBnBbnBnBnBB  Bb  w3322221
    nBnBnBbnBnBnBB  ..  sNnBnBnB
    BbBbBbbBbBbBbb  ..  nnBbBbBb
""")
POST, SWUNG = strip("""
    www4ww4ww443  ......
    w44444444443  NNNNNn
    333333333332  nB2nBB
    222122221221  nB2nBB
    11d1111d11dd  BbbBbb
""")
LAMP = parse("""
    xp
    pR
""")


def king(head: Picture, lift: int, arms: int | None = None) -> Picture:
    robe = ROBE
    if arms is not None:
        robe = {p: c for p, c in ROBE.items() if 1 < p[0] < 12 or p[1] < 3}
        robe |= shift(ARM, -1, -4 - arms) | {(14 - x, y - 4 - arms): c for (x, y), c in ARM.items()}
    figure = outline(shift(robe, 9, 15 - (arms or 0)) | shift(head, 12, 7 - lift))
    return shadowed(outline(shift(THRONE, 3, 2))) | figure


def gates() -> list[Picture]:
    """Red lamps mean shut and green lamps open, as the leaves are small at low zoom."""
    red, green = (outline(lamp) for lamp in (LAMP, recolour(LAMP, "xpR", "whG")))

    def across(lamp: Picture) -> Picture:
        pillar = outline(PILLAR) | shift(lamp, 1, 5)
        return shift(pillar, 4, 7) | shift(pillar, 24, 7)

    def post(lamp: Picture, y: int) -> Picture:
        return shift(outline(POST) | shift(lamp, 5, 1), 10, y)

    leaf, swung = outline(LEAF), outline(SWUNG)
    return [
        shadowed(shift(outline(DOORS), 9, 10) | across(red)),
        shadowed(shift(leaf, 8, 14) | shift(leaf, 22, 14) | across(green)),
        shadowed(post(red, 4) | shift(outline(BAR), 12, 10) | post(red, 23), 2),
        shadowed(shift(swung, 23, 4) | shift(swung, 23, 23) | post(green, 4) | post(green, 23)),
    ]


def portal(frame: int) -> Picture:
    def colour(x: int, y: int) -> str:
        dx, dy = x - 15.5, (y - 15.5) * 1.12
        radius, turn = hypot(dx, dy), atan2(dy, dx) / tau
        if radius > 8.6:
            return ""
        if radius > 6.4:
            if (turn * 8 + 0.1) % 1 < 0.2:
                return "1"
            return "3" if dx + dy < 4 else "2"
        if radius < 1.2:
            return "w"
        arm = int((turn * 2 + radius / 5 + frame / 4) % 1 * 4)
        return ("wVvV" if radius < 3.4 else "Vvdv")[arm]

    return outline(paint(colour, 32, 32), "d")


def row() -> list[Picture]:
    return [
        king(HEAD, 0),
        king(BLINK, -1),
        king(LAUGH, 0, arms=0),
        king(LAUGH, 2, arms=1),
        oval(7, 19, 21, 6) | shift(outline(DEPOT), 7, 5),
        oval(6, 17, 21, 6) | shift(outline(CAMP), 6, 5) | shift(outline(FIRE), 19, 17),
        shadowed(shift(outline(BARRICADE), 8, 9)),
        shadowed(shift(outline(SPLINTERED), 8, 9)),
        *gates(),
        *map(portal, range(4)),
    ]
