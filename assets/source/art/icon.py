"""The program's icon: the King on a dark tile."""

from PIL import Image, ImageDraw

from . import sheets

SIDE = 32


def image(side: int) -> Image.Image:
    """At a multiple of 32 pixels, so that the King's own stay square."""
    icon = Image.new("RGBA", (SIDE, SIDE))
    ImageDraw.Draw(icon).rounded_rectangle((0, 0, SIDE - 1, SIDE - 1), 5, "#45384d", "#f7cb4a")
    king = sheets.sprites().convert("RGBA").crop((0, 8 * SIDE, SIDE, 9 * SIDE))
    king = king.crop(king.getbbox())
    icon.alpha_composite(king, ((SIDE - king.width) // 2, (SIDE - king.height) // 2))
    return icon.resize((side, side), Image.Resampling.NEAREST)
