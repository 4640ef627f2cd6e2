"""People. Each is a body facing down, right and up, on shared legs."""

from .picture import Picture, outline, oval, parse, shift, strip

ESCORT = strip("""
    ...........w  ..........w.  w...........
    ....w332...3  ....w332..3.  3...w332....
    ...ww3322..3  ...ww3322.3.  3..ww3322...
    ...333322..n  ...333322.n.  n..333322...
    ..33322221.n  ..33322221n.  n.33333221..
    ...xkxxkx..n  ...Bxxxkx.n.  n..222211...
    ...xxxxxx..n  ...Bxxxxx.n.  n..BBBBbb...
    .33ccUUUu3.n  ....cUUu..n.  n.3ccUUUu2..
    3cU2cwwUuxxn  ...c33UUxxn.  nxxcUUUUuU2.
    3Uu2UwwUu..n  ...U3xUu..n.  n..cUUUUuu2.
    .22bbyybb..n  ...bbbby..n.  n..bbbbbb2..
    ...UUUUuu..B  ...UUUuu..B.  B..UUUUuu...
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
    .w.RRRRRr...  ..RRRRRr...w  ...RRRRrr.w.
    .3d1dRrddd..  .rr1dddd..3.  ..d1dRrdddx.
    .xd1ddddxd..  ...1dd1xxB..  ..x1ddddd...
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


def walk(bodies: list[Picture]) -> list[Picture]:
    return [
        oval(11, 18, 11, 5) | outline(shift(legs, 13, 17) | shift(body, 10, 6 - frame % 2))
        for body, cycle in zip(bodies, (LEGS_FRONT, LEGS_SIDE, LEGS_FRONT), strict=True)
        for frame, legs in enumerate(cycle)
    ]


def rows() -> list[list[Picture]]:
    # Held overhead, the loot changes the silhouette from every side.
    laden = [body | shift(LOOT, 2, -2) for body in BANDIT]
    return [walk(bodies) for bodies in (ESCORT, CAPTAIN, BANDIT, laden)]
