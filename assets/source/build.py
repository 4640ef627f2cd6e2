"""Rebuild every picture, the font and the sounds in the folder above this one."""

from pathlib import Path

from art import font, logo, sheets, sounds


def main() -> None:
    assets = Path(__file__).resolve().parent.parent
    sheets.tiles().save(assets / "tiles.png", optimize=True)
    sheets.sprites().save(assets / "sprites.png", optimize=True)
    logo.image().save(assets / "logo.png", optimize=True)
    font.write(assets / "font.ttf")
    sounds.write(assets / "sounds")


if __name__ == "__main__":
    main()
