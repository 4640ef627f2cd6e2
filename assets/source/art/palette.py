"""The one palette. Pictures name a colour by its letter; ramps run from dark to light."""

COLOURS = {
    # Ink and stone
    "k": "2a1e2c",
    "d": "45384d",
    "1": "625c74",
    "2": "878296",
    "3": "b0abb3",
    "w": "fff8e7",
    # Rock and road
    "q": "6e5556",
    "Q": "98796a",
    "j": "b89f84",
    "a": "c9b9a0",
    "4": "d8cbb4",
    # Wood and sand
    "b": "5e3a2e",
    "B": "8c5635",
    "n": "bb8046",
    "N": "dbb068",
    "s": "e9cb88",
    "S": "f5e4b8",
    # Gold
    "o": "d9952f",
    "y": "f7cb4a",
    # Leaf and grass
    "e": "1f4040",
    "f": "2e6340",
    "F": "4a8843",
    "g": "6fa04b",
    "G": "80b054",
    "h": "a2c765",
    # Bog and heath
    "t": "476c60",
    "i": "5b918a",
    "m": "62824f",
    "l": "889859",
    # Water
    "u": "2f5596",
    "U": "3c7fbc",
    "c": "5ca5d3",
    "C": "bde6e8",
    # Roof and skin
    "r": "7c2c3a",
    "R": "bf4a3e",
    "p": "de7650",
    "x": "f4b890",
    # Violet
    "v": "6f4a94",
    "V": "b584c4",
}

SHADOW = "_"

# Tiles are opaque, so a shadow on them steps down the ramp instead of blending.
SHADED = dict(zip("GghFflm4ajQqsSNnBUcCpR32w", "FFgfemtjjQqdNsnBbuUcRr214", strict=True))

RGBA = {key: (*bytes.fromhex(code), 255) for key, code in COLOURS.items()}
RGBA[SHADOW] = (*bytes.fromhex(COLOURS["k"]), 72)
