"""The title: letters drawn at half size, doubled, bevelled and crowned."""

from itertools import product

from PIL import Image

from .icons import SPARKLE
from .picture import Picture, outline, parse, render, shadowed, shift, size, strip

LETTERS = strip("""
    ###########  ..######.##  ...#####.##  ...######...  #########...  ############
    ###########  .##########  .##########  .##########.  ###########.  ############
    .####....##  ####...####  .####..####  .####..####.  .####..####.  ##..####..##
    .####.....#  ####.....##  ####.....##  ####....####  .####...###.  #...####...#
    .####..#...  #####......  ####......#  ####....####  .####...###.  ....####....
    .#######...  .#######...  ####.......  ####....####  .####..####.  ....####....
    .#######...  ..########.  ####.......  ####....####  .#########..  ....####....
    .####..#...  ....#######  ####.......  ####....####  .########...  ....####....
    .####......  .......####  ####.......  ####....####  .####.####..  ....####....
    .####.....#  ##.....####  ####.....##  ####....####  .####..###..  ....####....
    .####....##  ####...####  .####...###  .####..####.  .####..####.  ....####....
    ###########  ##########.  .#########.  .##########.  ######..####  ...######...
    ###########  ##.######..  ...######..  ...######...  ######..####  ..########..
""")
CROWN = parse("""
    ............ww............
    ...........wwyy...........
    ...........wyyo...........
    .ww.........yo.........wy.
    wwyo.......wyyo.......wyyo
    .yo....rRRRwyyoRRrr....yo.
    .wy..rRppRwyyyyoRRrrr..yo.
    .wyy.RppRRwyyyyoRRRrr.yyo.
    .wyyyRpRRwyyccyyoRRrryyyo.
    ..wyyyRRwyycCcUyyoRryyyo..
    ..wyyyyyyyyccUUyyyyyyyoo..
    ..wyyyyyyyyyUUyyyyyyyyoo..
    ...wyyyyyyyyyyyyyyyyyoo...
    ...ooooooooooooooooooon...
    ...wypRyyyyypRyyyyypRon...
    ...yyRryyyyyRryyyyyRron...
    ...ooooooooooooooooonnn...
""")


def doubled(letter: Picture) -> Picture:
    """Twice the size, with the steps of curves filled in."""
    big = {}
    for x, y, i, j in product(range(12), range(13), (0, 1), (0, 1)):
        beside, above = (x + 2 * i - 1, y), (x, y + 2 * j - 1)
        if (x, y) in letter or (beside in letter and above in letter):
            big[2 * x + i, 2 * y + j] = "y"
    return big


def gilded(face: Picture) -> Picture:
    def colour(x: int, y: int) -> str:
        if (x, y - 1) not in face or (x - 1, y) not in face:
            return "w" if y < 15 else "S"
        if (x, y + 1) not in face or (x + 1, y) not in face:
            return "o" if y < 15 else "n"
        return "y" if y < 15 or y in (16, 19) else "o"

    side = {(x, y + dy): c for dy, c in ((4, "r"), (3, "r"), (2, "R"), (1, "b")) for x, y in face}
    return side | {point: colour(*point) for point in face}


def image() -> Image.Image:
    word: Picture = {}
    x = 4
    for letter in map(doubled, LETTERS):
        word |= shift(gilded(letter), x, 22)
        x += size(letter)[0] + 3
    title = outline(outline(word | shift(CROWN, 78, 3)))
    glints = shift(SPARKLE, 106, 6) | shift(SPARKLE, 1, 19) | shift(SPARKLE, 67, 11)
    return render(shadowed(title) | glints, 162, 56)
