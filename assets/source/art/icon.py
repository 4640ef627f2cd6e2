"""The program's icon: the King on a dark tile."""

from PIL import Image, ImageDraw

from . import sheets

SIDE = 32
GROUND = "#45384d"


def _king() -> Image.Image:
    king = sheets.sprites().convert("RGBA").crop((0, 8 * SIDE, SIDE, 9 * SIDE))
    return king.crop(king.getbbox())


def image(side: int) -> Image.Image:
    """At a multiple of 32 pixels, so that the King's own stay square."""
    icon = Image.new("RGBA", (SIDE, SIDE))
    ImageDraw.Draw(icon).rounded_rectangle((0, 0, SIDE - 1, SIDE - 1), 5, GROUND, "#f7cb4a")
    king = _king()
    icon.alpha_composite(king, ((SIDE - king.width) // 2, (SIDE - king.height) // 2))
    return icon.resize((side, side), Image.Resampling.NEAREST)


def maskable(side: int) -> Image.Image:
    """Opaque to the edge, with the King inside the circle that every phone's mask leaves."""
    icon, king, zoom = Image.new("RGB", (side, side), GROUND), _king(), side // 52
    king = king.resize((king.width * zoom, king.height * zoom), Image.Resampling.NEAREST)
    icon.paste(king, ((side - king.width) // 2, (side - king.height) // 2), king)
    return icon
