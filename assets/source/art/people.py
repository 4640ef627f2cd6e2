"""People. Each is a body facing down, right and up, on shared legs."""

from .picture import Picture, outline, oval, parse, recolour, shift, strip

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
    ......pR....  ..pRRR......  ....pR......
    .....pRRr...  .pRrrRR.....  ....pRRr....
    ....wyRo....  .R..wyyo....  ....wpRo....
    ...wyyyyo..w  ...wyyyyo..w  w..wyRryo...
    ...yyyyoo..w  ...yyyyooo.w  w..yyRroo...
    ...okxxko..w  ...yoxxkx..w  w..yyyroo...
    ...xxxxxx..3  ...ooxxxx..3  3..oooooo...
    .RyywwwSyy.3  ..Ryywww...3  3.yypRRRyo..
    .RwwwyywSyyy  .RRRwwwyxxyy  yyxpRRRRRr..
    RRxwwyySS.x.  RRRrwxwS....  ..pRRpRRRr..
    Rrroooooorr.  RRrroooo....  .pRRRpRrRRr.
    RrrwwwSSSrr.  .rr.wwSS....  .yyyyyyoooo.
""")
BANDIT = strip("""
    ............  ............  ............
    ......Rr....  ..Rr........  ....Rr......
    .....RRr....  ...RRRr.....  ....RRr.....
    ....RRrrr...  ...RRRrrr...  ...RRrrr....
    ...RRrrrrr..  ...Rrrrrrr..  ..RRrrrrr...
    ..Rrkkkkrr..  ...Rrrkkkr..  ..Rrrrrrrr..
    ..Rkwkkwkr..  ...rrrkwkk..  ..Rrrrrrrr..
    ..rrxxxxrr..  ...rrrrxxx..  ..rrrRrrrr..
    .w.rRRRrr...  ..RrrRRr...w  ...rrRrrr.w.
    .3d1drrddd..  .rr1dddd..3.  ..d1drddddx.
    .xd1ddddxd..  ...1dd1xxB..  ..x1ddddd...
    ...BBnBbb...  ...BBBBn....  ...BBBBbb...
""")
LOOT = parse("""
    sssyyssN
    NNNyyNNn
    nnnoonnB
    NnnyonnB
    NnnoonnB
    xBBooBBx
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
    laden = [recolour(body, "3", "x") | shift(outline(LOOT), 2, -2) for body in BANDIT]
    laden = [
        {p: c for p, c in body.items() if c != "k" or 2 <= p[0] < 10 and p[1] > -3}
        for body in laden
    ]
    return [walk(bodies) for bodies in (ESCORT, CAPTAIN, BANDIT, laden)]
