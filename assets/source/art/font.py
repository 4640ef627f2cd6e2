"""Compose accented letters, trace the pixels and write a TrueType font."""

import unicodedata
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from .glyphs import ABOVE, BELOW, GLYPHS, NOTDEF
from .picture import Picture, Point, shift, size

PIXEL = 100
BASELINE = 7
SPACE = 3
ASCENT, DESCENT = 1000, 300

# Any fixed date keeps the file the same from build to build.
TIMESTAMP = 3_850_000_000

ALIASES = {"Đ": "Ð", "μ": "µ"}
PAIRS = {"Ĳ": "IJ", "ĳ": "ij", "Ŀ": "L·", "ŀ": "l·", "ŉ": "’n"}
# On tall letters a caron is written as an apostrophe.
PAIRS |= {"ď": "d'", "ľ": "l'", "Ľ": "L'", "ť": "t'"}


def accented(letter: str, mark: str) -> Picture:
    if (letter, mark) == ("g", "\u0327"):
        mark = "\u0301"  # The descender leaves no room below.
    if mark in BELOW:
        base, accent, y = GLYPHS[letter], BELOW[mark], BASELINE
    else:
        base, accent = GLYPHS[{"i": "ı", "j": "ȷ"}.get(letter, letter)], ABOVE[mark]
        y = max(min(y for _, y in base) - 4, -3 - min(y for _, y in accent))
    spare = size(base)[0] - size(accent)[0]
    x = spare if mark == "\u0328" else (spare + (mark == "\u0301")) // 2
    return shift(base | shift(accent, x, y), max(0, -x), 0)


def repertoire() -> dict[str, Picture]:
    glyphs: dict[str, Picture] = GLYPHS | {" ": {}, "\u00a0": {}}
    glyphs |= {alias: GLYPHS[same] for alias, same in ALIASES.items()}
    for character, pair in PAIRS.items():
        first, second = (GLYPHS[part] for part in pair)
        glyphs[character] = first | shift(second, size(first)[0] + 1, 0)
    for character in map(chr, range(0xC0, 0x180)):
        if character not in glyphs:
            glyphs[character] = accented(*unicodedata.normalize("NFD", character))
    return glyphs


def contours(picture: Picture) -> list[list[Point]]:
    """Clockwise outlines of the merged pixels, so that no seams show between them."""
    edges: set[tuple[Point, Point]] = set()
    for x, y in picture:
        corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)]
        edges |= set(zip(corners, corners[1:] + corners[:1], strict=True))
    edges -= {(b, a) for a, b in edges}
    loops = []
    while edges:
        start, here = min(edges)
        edges.remove((start, here))
        loop, dx, dy = [start], here[0] - start[0], here[1] - start[1]
        while here != start:
            # Turning right first keeps apart pixels that touch only at a corner.
            steps = [(here[0] + i, here[1] + j) for i, j in ((-dy, dx), (dx, dy), (dy, -dx))]
            step = next(step for step in steps if (here, step) in edges)
            edges.remove((here, step))
            if step != steps[1]:
                loop.append(here)
            dx, dy, here = step[0] - here[0], step[1] - here[1], step
        loops.append(loop)
    return loops


def write(path: Path) -> None:
    characters = dict(sorted(repertoire().items()))
    names = {ord(character): f"uni{ord(character):04X}" for character in characters}
    pictures = {".notdef": NOTDEF} | {names[ord(c)]: picture for c, picture in characters.items()}
    outlines, metrics = {}, {}
    for name, picture in pictures.items():
        pen = TTGlyphPen(None)
        for loop in contours(picture):
            first, *rest = [(x * PIXEL, (BASELINE - y) * PIXEL) for x, y in loop]
            pen.moveTo(first)
            for point in rest:
                pen.lineTo(point)
            pen.closePath()
        outlines[name] = pen.glyph()
        advance = size(picture)[0] + 1 if picture else SPACE
        metrics[name] = (advance * PIXEL, min((x for x, _ in picture), default=0) * PIXEL)

    builder = FontBuilder(10 * PIXEL)
    builder.updateHead(created=TIMESTAMP, modified=TIMESTAMP)
    builder.setupGlyphOrder(list(pictures))
    builder.setupCharacterMap(names)
    builder.setupGlyf(outlines)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader(ascent=ASCENT, descent=-DESCENT)
    builder.setupNameTable({"familyName": "Escort", "styleName": "Regular", "psName": "Escort"})
    builder.setupOS2(
        sTypoAscender=ASCENT,
        sTypoDescender=-DESCENT,
        usWinAscent=ASCENT,
        usWinDescent=DESCENT,
        sCapHeight=7 * PIXEL,
        sxHeight=5 * PIXEL,
        fsType=0,
    )
    builder.setupPost()
    builder.save(path)
