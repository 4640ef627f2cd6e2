"""Pictures are sparse maps from pixel to palette letter, so `under | over` stacks them."""

from collections.abc import Callable
from itertools import product

from PIL import Image

from .palette import RGBA, SHADED, SHADOW

Point = tuple[int, int]
Picture = dict[Point, str]

SIDES = ((0, -1), (1, 0), (0, 1), (-1, 0))


def strip(text: str) -> list[Picture]:
    """Read pictures typed side by side with spaces between them. A dot is transparent."""
    pictures = []
    for rows in zip(*(line.split() for line in text.strip().splitlines()), strict=True):
        if len({len(row) for row in rows}) != 1:
            raise ValueError("ragged picture:\n" + "\n".join(rows))
        pictures.append(
            {(x, y): c for y, row in enumerate(rows) for x, c in enumerate(row) if c != "."}
        )
    return pictures


def parse(text: str) -> Picture:
    (picture,) = strip(text)
    return picture


def paint(colour: Callable[[int, int], str], width: int = 16, height: int = 16) -> Picture:
    """Ask `colour` for each pixel. An empty answer is transparent."""
    return {(x, y): c for y, x in product(range(height), range(width)) if (c := colour(x, y))}


def size(picture: Picture) -> Point:
    return max(x for x, _ in picture) + 1, max(y for _, y in picture) + 1


def shift(picture: Picture, dx: int, dy: int) -> Picture:
    return {(x + dx, y + dy): c for (x, y), c in picture.items()}


def centre(picture: Picture, x: int = 16, y: int = 16) -> Picture:
    xs, ys = zip(*picture, strict=True)
    return shift(picture, x - (min(xs) + max(xs) + 1) // 2, y - (min(ys) + max(ys) + 1) // 2)


def recolour(picture: Picture, old: str, new: str) -> Picture:
    swap = dict(zip(old, new, strict=True))
    return {point: swap.get(c, c) for point, c in picture.items()}


def outline(picture: Picture, ink: str = "k") -> Picture:
    return {(x + dx, y + dy): ink for x, y in picture for dx, dy in SIDES} | picture


def oval(left: int, top: int, width: int, height: int, colour: str = SHADOW) -> Picture:
    def inside(x: int, y: int) -> bool:
        return ((2 * x + 1) / width - 1) ** 2 + ((2 * y + 1) / height - 1) ** 2 <= 1

    return shift(paint(lambda x, y: colour * inside(x, y), width, height), left, top)


def shadowed(picture: Picture, dx: int = 1, dy: int = 1) -> Picture:
    return dict.fromkeys(shift(picture, dx, dy), SHADOW) | picture


def lay(tile: Picture, *layers: Picture) -> Picture:
    """Stack layers on an opaque tile, clipped to it, with shadows kept inside the palette."""
    tile = dict(tile)
    for layer in layers:
        for point in layer.keys() & tile.keys():
            under, over = tile[point], layer[point]
            tile[point] = SHADED.get(under, under) if over == SHADOW else over
    return tile


def render(picture: Picture, width: int, height: int) -> Image.Image:
    image = Image.new("RGBA", (width, height))
    for (x, y), c in picture.items():
        if not (0 <= x < width and 0 <= y < height):
            raise ValueError(f"pixel {x},{y} is outside its {width} x {height} cell")
        image.putpixel((x, y), RGBA[c])
    return image
