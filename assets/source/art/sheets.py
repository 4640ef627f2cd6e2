"""The order of rows and columns in the two sheets, which the game indexes."""

from PIL import Image

from . import carts, court, ground, icons, marks, people, props, town, vehicles, wilds
from .blob import COLUMNS
from .picture import Picture, render


def sheet(rows: list[list[Picture]], cell: int) -> Image.Image:
    image = Image.new("RGBA", (max(map(len, rows)) * cell, len(rows) * cell))
    for y, row in enumerate(rows):
        for x, picture in enumerate(row):
            image.paste(render(picture, cell, cell), (x * cell, y * cell))
    return image


def tiles() -> Image.Image:
    joining = (
        ground.road,
        ground.sand,
        ground.marsh,
        ground.wheat,
        ground.scrub,
        town.wall,
        wilds.forest,
        ground.water,
        wilds.mountain,
        town.house,
        ground.bridge,
    )
    rows = [[draw(mask, variant) for mask, variant in COLUMNS] for draw in joining]
    return sheet([ground.grass(), *rows, ground.one_way(), wilds.boulders()], 16)


def sprites() -> Image.Image:
    things = [props.row(), icons.row(), marks.row()]
    return sheet([*people.rows(), *carts.rows(), *things, *vehicles.rows(), *court.rows()], 32)
