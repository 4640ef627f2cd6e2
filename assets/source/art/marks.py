"""What marks a rule on the map: a destination, a plate, and ground that takes no piece."""

from .picture import Picture, centre, outline, oval, paint, parse, recolour, shadowed, shift, strip

PAVILION = parse("""
    ........Nyyy.....
    ........Nyo......
    ........n........
    .......wcU.......
    .....wwccSUU.....
    ...wwcccwSSUUS...
    .wwcccwwcUSSUUSS.
    wcccwwwccUUSSUUS4
    yyyyyyyyyyyoooooo
    .wwccwwbbbSSUUS4.
    .wwccwwbbbSSUUS4.
    .wwccwbbbbbSUUS4.
    .wwccwbbbbbSUUS4.
    .SSUUSbbbbb4uu44.
""")
LARGE, SMALL = strip("""
    .333.  33.
    33322  321
    .2211  ...
""")
SCATTERS = [((1, 2), (10, 5), (5, 11)), ((9, 10), (3, 7), (11, 2)), ((2, 10), (7, 2), (12, 9))]


def plate(is_pressed: bool) -> Picture:
    def colour(x: int, y: int) -> str:
        if y >= 11:
            return "1"
        if min(x, y, 11 - x, 10 - y) == 0:
            return "3"
        return "C" if abs(2 * x - 11) + abs(2 * y - 10) < 7 else "U"

    face = paint(colour, 12, 11 if is_pressed else 13)
    return shift(
        outline(recolour(face, "CU", "yo") if is_pressed else face), 10, 9 + 2 * is_pressed
    )


def stones(spots: tuple[tuple[int, int], ...]) -> Picture:
    picture: Picture = {}
    for stone, (x, y) in zip((LARGE, SMALL, SMALL), spots, strict=True):
        picture |= shift(shadowed(stone), 8 + x, 8 + y)
    return picture


def row() -> list[Picture]:
    paving = paint(lambda x, y: "Q" if y % 4 == 3 or (x + y // 4 * 3) % 6 == 5 else "4", 12, 11)
    return [
        oval(6, 20, 21, 6) | shift(outline(recolour(PAVILION, "cUuwS4", "RRryyo")), 8, 9),
        plate(False),
        plate(True),
        *map(stones, SCATTERS),
        centre(outline(paving)),
    ]
