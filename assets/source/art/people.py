"""People. Each is a body facing down, right and up, on shared legs."""

from .picture import Picture, outline, oval, parse, shift, strip

ESCORT = strip("""
    ............  ............  ............
    ....w332....  ....w332....  ....w332....
    ...ww3322..|  ...ww3322..|  |..ww3322...
    ...333322..|  ...333322..|  |..333322...
    ..33322221.|  ..33322221.|  |.33333221..
    ...xkxxkx..|  ...Bxxxkx..|  |..222211...
    ...xxxxxx..|  ...Bxxxxx..|  |..BBBBbb...
    .w3ccUUUu3.|  ....cUUu...|  |.3ccUUUu2..
    wyy2cwwUuxx|  ...c33UUxxx|  |xxcUUUUun2.
    3yo2UwwUu..|  ...U3xUu...|  |..cUUUUuB2.
    .22bbyybb..|  ...bbbby...|  |..bbbbbb2..
    ...UUUUuu..|  ...UUUuu...|  |..UUUUuu...
""")
SPEARHEAD = parse("""
    .w.
    .w.
    w32
""")
CAPTAIN = strip("""
    .....wwC....  ..wwwC......  ....wwC.....
    ....wwCc....  .wwCcwC.....  ....wwCc....
    ....yyCo....  .C..wyyo....  ....ywCo....
    ...wyyyyo..w  ...wyyyyo..w  w..wywCyo...
    ...yyyyoo..w  ...yyyyooo.w  w..yyCcoo...
    ...xkxxkx..w  ...yoxxkx..w  w..yyycoo...
    ...xxxxxx..3  ...ooxxxx..3  3..oooonn...
    .yyowwwSoy.3  ..wyyoww...3  3.yywwwSyo..
    .wUwwyywSyyy  .wwSUwwyxxyy  yyxwwwwwS4..
    wSxwwyySSux.  wwS4UxwS....  ..wwSwwSS4..
    wSuooooouu4.  wS4uoooo....  .wwSwwS4SS4.
    yyuwwwSSSuo.  yyo.wwSS....  .yyyyyyoooo.
""")
BANDIT = strip("""
    ............  ............  ............
    .......Rr...  .Rr.........  ...Rr.......
    ....RRRr....  ..RRRRRr....  ....RRRr....
    ...RpRRrr...  ...RpRRRr...  ...RpRRrr...
    ..RRrrrrrr..  ..RRRrrrrr..  ..RRRRRrrr..
    ..RkkkkkkR..  ..RRrkkkkk..  ..RRRRrrrr..
    ..rkwkkwkr..  ..rRrkkwkk..  ..rRRrrrrr..
    ..rrxxxxrr..  ...rrrxxx...  ..rrrrrrrr..
    .w.RRRRRr...  ..RRRRRr....  ...RRRRrr.w.
    .3d1dRrddd..  .rr1dddd....  ..d1dRrdddx.
    .xd1ddddxd..  ...1dd1xxBww  ..x1ddddd...
    ...BBnBbb...  ...BBBBn....  ...BBBBbb...
""")
LOOT = parse("""
    SSSRRSSy
    yyyRRyyy
    ooorroon
    yooRRoon
    yooRRoon
    xnnrrnnx
    xkkkkkkx
""")

# Stand, step, stand, step. The top row shows only while the body is lifted.
LEGS_FRONT = strip("""
    ......  11..dd  ......  11..dd
    11..dd  11..bb  11..dd  BB..dd
    BB..bb  BB....  BB..bb  ....bb
""")
LEGS_SIDE = strip("""
    ......  .dd11.  ......  .11dd.
    .11d..  dd..11  .d11..  11..dd
    .BBBb.  b...BB  .bBBB.  B...bb
""")


def inked(figure: Picture) -> Picture:
    """Outline all but a spear shaft, typed as a bar, which would grow as thick as a post."""
    shaft = {point: "b" for point, c in figure.items() if c == "|"}
    return outline({point: c for point, c in figure.items() if point not in shaft}) | shaft


def walk(bodies: list[Picture]) -> list[Picture]:
    return [
        oval(11, 19, 11, 4) | inked(shift(legs, 13, 17) | shift(body, 10, 6 - frame % 2))
        for body, cycle in zip(bodies, (LEGS_FRONT, LEGS_SIDE, LEGS_FRONT), strict=True)
        for frame, legs in enumerate(cycle)
    ]


def rows() -> list[list[Picture]]:
    escort = [body | shift(SPEARHEAD, x, -1) for body, x in zip(ESCORT, (10, 10, -1), strict=True)]
    # Held overhead, the loot changes the silhouette from every side.
    unarmed = [{(x, y): c for (x, y), c in body.items() if 1 < x < 10} for body in BANDIT]
    laden = [body | shift(LOOT, 2, -2) for body in unarmed]
    return [walk(bodies) for bodies in (escort, CAPTAIN, BANDIT, laden)]
