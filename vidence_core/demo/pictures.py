"""Drawing the talk."""

from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from .script import Scene

SIZE = (960, 540)


def picture(scene: Scene, share: float) -> Image.Image:
    """The scene when `share` of its time has passed."""
    if scene.title:
        return _slide(scene)
    image = _coast().copy()
    if scene.passing:
        (_boat if scene.passing == "boat" else _balloon)(ImageDraw.Draw(image), 120 + round(400 * share))
    return image


@lru_cache(maxsize=1)
def _slide(scene: Scene) -> Image.Image:
    image = Image.new("RGB", SIZE, "#fbfaf6")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, SIZE[0], 130), "#17324d")
    draw.text((60, 40), scene.title, "white", ImageFont.load_default(46))
    for row, bullet in enumerate(scene.bullets):
        draw.text((80, 200 + 85 * row), bullet, "#222222", ImageFont.load_default(40))
    return image


@lru_cache(maxsize=1)
def _coast() -> Image.Image:
    image = Image.new("RGB", SIZE, "#a9d8f5")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 370, 960, 540), "#1f6399")
    draw.polygon([(640, 540), (700, 380), (960, 350), (960, 540)], "#6d6a60")
    draw.polygon([(785, 375), (805, 150), (855, 150), (875, 375)], "white")
    draw.polygon([(793, 285), (798, 235), (862, 235), (867, 285)], "#30343b")
    draw.rectangle((810, 112, 850, 150), "#ffe680", "#30343b", 4)
    draw.polygon([(798, 112), (830, 82), (862, 112)], "#30343b")
    return image


def _boat(draw: ImageDraw.ImageDraw, x: int) -> None:
    draw.polygon([(x - 110, 430), (x + 110, 430), (x + 70, 475), (x - 80, 475)], "#6b3f1d")
    draw.line((x, 430, x, 210), "#3a2410", 6)
    draw.polygon([(x + 6, 215), (x + 6, 418), (x + 105, 418)], "#ffd21f")
    draw.polygon([(x - 6, 245), (x - 6, 418), (x - 95, 418)], "#ffd21f")


def _balloon(draw: ImageDraw.ImageDraw, x: int) -> None:
    draw.ellipse((x - 100, 30, x + 100, 230), "#d81f26")
    draw.polygon([(x - 80, 190), (x + 80, 190), (x + 24, 265), (x - 24, 265)], "#d81f26")
    for half in (25, 65):
        draw.ellipse((x - half, 30, x + half, 262 - half // 3), None, "#8f1015", 3)
    for side in (-20, 20):
        draw.line((x + side, 265, x + side, 295), "#3a2410", 3)
    draw.rectangle((x - 24, 295, x + 24, 325), "#8a5a2b")
