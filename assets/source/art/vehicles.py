"""The wagon, the mule and the barge, each from three sides and with four loads."""

from collections.abc import Callable

from .carts import CRATE, HOOVES_FRONT, HOOVES_SIDE, OX_BACK, OX_FRONT, OX_SIDE, WHEELS
from .picture import Picture, outline, oval, paint, recolour, shift, strip

MULE_FRONT, MULE_SIDE, MULE_BACK = strip("""
    .Q....Q.  ........Q.Q.  .Q....Q.
    .Qq..Qq.  ........Qqq.  .Qq..Qq.
    .QQddQq.  ........dQQ.  .QQddQq.
    ..QQQq..  .......dQQkQ  ..Qddq..
    .QkQQkq.  .QRRRRQQQQaa  .RRRRRr.
    .QQQQqq.  dQRRRrQQq.aa  .RRRRrr.
    ..aaaa..  dQyyyoQQq...  .yyyyoo.
    ..adda..  dqqqqqqq....  .QQddqq.
    .qqqqqq.  .qqqqqqq....  .qqddqq.
""")

Spots = list[tuple[int, int]]


def crates(spots: Spots, load: int) -> Picture:
    picture: Picture = {}
    for x, y in spots[:load]:
        picture |= shift(outline(CRATE), x, y)
    return picture


def canopy(width: int, height: int, ribs_across: bool) -> Picture:
    """Canvas over hoops, on a plank bed."""

    def colour(x: int, y: int) -> str:
        if min(x, width - 1 - x) + y < 2:
            return ""
        if y >= height - 3:
            return "NnB"[y - height]
        if (y % 4 if ribs_across else x % 5) == 3:
            return "a"
        return "w" if y < 3 or (ribs_across and x < 5) else "4" if x > width - 4 else "S"

    return outline(paint(colour, width, height))


def ox(body: Picture, frame: int, side_on: bool) -> Picture:
    hooves = shift(HOOVES_SIDE[frame], 0, 9) if side_on else shift(HOOVES_FRONT[frame], 2, 9)
    return outline(hooves | shift(body, 0, frame % 2))


def wagon_end(load: int, frame: int) -> Picture:
    tread = {(x, y): "3" if (y - frame) % 4 == 0 else "1" for x in (-2, 21) for y in range(7, 15)}
    return outline(tread) | canopy(20, 15, True) | crates([(7, 7), (0, 7), (14, 7)], load)


def wagon(view: int, load: int, frame: int) -> Picture:
    if view == 1:
        team = shift(ox(OX_SIDE, (frame + 1) % 4, True), 18, 8)
        team |= shift(ox(OX_SIDE, frame, True), 19, 16)
        body = shift(canopy(18, 19, False), 1, 5) | crates([(7, 15), (1, 15), (13, 15)], load)
        wheel = outline(WHEELS[frame])
        return oval(0, 25, 32, 6) | team | body | shift(wheel, 1, 21) | shift(wheel, 11, 21)
    beast = OX_BACK if view else OX_FRONT
    team = shift(ox(beast, frame, False), 5, 0) | shift(ox(beast, (frame + 1) % 4, False), 17, 0)
    if view:
        return oval(3, 22, 26, 9) | shift(team, 0, 2) | shift(wagon_end(load, frame), 6, 14)
    return oval(3, 22, 26, 9) | shift(wagon_end(load, frame), 6, 2) | shift(team, 0, 17)


def mule(view: int, load: int, frame: int) -> Picture:
    if view == 1:
        legs = shift(recolour(HOOVES_SIDE[frame], "S4q", "Qqd"), 0, 9)
        body = shift(outline(legs | shift(MULE_SIDE, 0, frame % 2)), 10, 11)
        return oval(9, 21, 14, 4) | body | crates([(12, 11), (10, 14), (12, 6)], load)
    legs = shift(recolour(HOOVES_FRONT[frame], "S4q", "Qqd"), 1, 9)
    beast = MULE_BACK if view else MULE_FRONT
    body = shift(outline(legs | shift(beast, 0, frame % 2)), 12, 11)
    return oval(10, 20, 12, 5) | crates([(7, 14), (19, 14), (13, 9)], load) | body


def barge(view: int, load: int, frame: int) -> Picture:
    width, height = (26, 11) if view == 1 else (12, 24)
    hull = shift(oval(0, 0, width, height, "B"), 0, 2) | oval(0, 0, width, height, "N")
    hull = outline(hull | oval(2, 2, width - 4, height - 4, "b"))
    left, top = 16 - width // 2, 16 - height // 2 + frame // 2
    ripples = oval(left - 2, top + 2 - frame // 2, width + 4, height + 2, "C")
    wake = {(x, y): c for (x, y), c in ripples.items() if (x + y + frame) % 4 < 2}
    along = [(10, 1), (3, 1), (17, 1)] if view == 1 else [(3, 8), (3, 2), (3, 14)]
    return wake | shift(hull | crates(along, load), left, top)


def rows() -> list[list[Picture]]:
    vehicles: list[Callable[[int, int, int], Picture]] = [wagon, mule, barge]
    return [
        [vehicle(view, load, frame) for view in range(3) for frame in range(4)]
        for vehicle in vehicles
        for load in range(4)
    ]
