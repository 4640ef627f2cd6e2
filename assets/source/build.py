"""Rebuild every picture, the font and the sounds in the folder above this one."""

from pathlib import Path

from art import font, icon, logo, sheets, sounds


def main() -> None:
    assets = Path(__file__).resolve().parent.parent
    sheets.tiles().save(assets / "tiles.png", optimize=True)
    sheets.sprites().save(assets / "sprites.png", optimize=True)
    logo.image().save(assets / "logo.png", optimize=True)
    icons = {side: icon.image(side) for side in (32, 64, 128, 256, 512, 1024)}
    icons[256].save(assets / "icon.png", optimize=True)
    icons[512].save(assets / "icon-large.png", optimize=True)
    icon.maskable(512).save(assets / "icon-maskable.png", optimize=True)
    icons[256].save(assets / "icon.ico", append_images=[icons[32], icons[64], icons[128]])
    icons[1024].save(assets / "icon.icns", append_images=list(icons.values()))
    font.write(assets / "font.ttf")
    sounds.write(assets / "sounds")


if __name__ == "__main__":
    main()
