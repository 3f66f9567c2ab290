"""Pictures that no summary should pick, drawn afresh from a seed, to plant in real albums."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont

PHONE, MONITOR = (750, 1624), (1440, 900)
_MESSAGES = (
    "Are you on your way?",
    "Running ten minutes late, sorry",
    "We're by the main entrance",
    "Can you bring the tickets?",
    "Yes, got them",
    "Where did you park?",
    "Level 2, next to the lift",
    "See you soon!",
    "Don't forget the charger",
    "OK",
)
_PROSE = (
    "the council said on Monday that work on the new line would begin in spring and that "
    "residents should expect delays while services are moved to other stations during the year"
)
_GOODS = ("COFFEE", "SANDWICH", "WATER 1L", "APPLES", "BREAD", "MILK", "CRISPS", "PASTA", "SOAP")
_STREETS = ("High St", "Mill Lane", "Park Ave", "Station Rd", "Bridge St", "Elm Road", "King St")


def chat(rng, dark=False):
    paper, ink, bubble = ("black", "white", "#2c2c2e") if dark else ("white", "black", "#e9e9eb")
    image, draw = _phone(paper, ink, str(rng.choice(["Sam", "Mum", "Priya", "Trip group"])))
    mine = str(rng.choice(["#0a84ff", "#30b158"]))
    for row, message in enumerate(rng.permutation(_MESSAGES)):
        width, top = draw.textlength(message, _font(32)) + 56, 240 + row * 112
        sent = rng.random() < 0.5
        left = 726 - width if sent else 24
        draw.rounded_rectangle((left, top, left + width, top + 80), 36, mine if sent else bubble)
        draw.text((left + 28, top + 20), message, "white" if sent else ink, _font(32))
    draw.rounded_rectangle((24, 1500, 726, 1576), 38, outline="grey", width=2)
    draw.text((56, 1520), "Message", "grey", _font(30))
    return image


def dark_chat(rng):
    return chat(rng, dark=True)


def settings(rng):
    image, draw = _phone("#121212", "white", "Settings")
    names = ["Wi-Fi", "Bluetooth", "Mobile data", "Notifications", "Sounds", "Display", "Battery"]
    for row, name in enumerate(rng.permutation([*names, "Privacy", "Storage", "Location"])):
        top, on = 240 + row * 128, rng.random() < 0.5
        draw.rounded_rectangle((32, top, 96, top + 64), 14, _colour(rng))
        draw.text((124, top + 12), name, "white", _font(36))
        draw.rounded_rectangle((610, top + 4, 716, top + 62), 29, "#30d158" if on else "#39393d")
        draw.circle((686 if on else 640, top + 33), 25, "white")
        draw.line((124, top + 96, 750, top + 96), "#333333", 2)
    return image


def web_page(rng, photo=None):
    """A news article in a browser, illustrated with `photo` if one is given."""
    image = Image.new("RGB", MONITOR, "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, 1440, 70), "#dee1e6")
    draw.rounded_rectangle((140, 18, 1300, 54), 18, "white")
    draw.text((164, 25), "https://news.example/local/transport", "#444444", _font(18))
    draw.rectangle((0, 70, 1440, 140), _colour(rng))
    draw.text((80, 88), "Daily News     Home   World   Business   Sport", "white", _font(28))
    draw.text((80, 170), _words(rng, 6).capitalize(), "black", _font(46))
    if photo is not None:
        image.paste(photo.resize((480, 320)), (80, 250))
    for top in range(250 if photo is None else 590, 880, 30):
        draw.text((80, top), _words(rng, 15), "#222222", _font(19))
    for top in range(250, 860, 70):
        draw.text((1080, top), _words(rng, 4).capitalize(), "#1a0dab", _font(20))
    return image


def street_map(rng):
    image, draw = _phone("#eeece6", "black", "")
    for colour in ("#c3e6c3", "#c3e6c3", "#a5d3f5"):
        x, y = rng.integers(0, 550), rng.integers(200, 1200)
        draw.rounded_rectangle((x, y, x + 280, y + 220), 40, colour)
    for x in range(30, 750, 110):
        draw.line((x, 100, x + rng.integers(-70, 70), 1624), "white", 13)
    for y in range(240, 1400, 125):
        draw.line((0, y, 750, y + rng.integers(-50, 50)), rng.choice(["white", "#fbd872"]), 15)
        draw.text((rng.integers(20, 580), y), str(rng.choice(_STREETS)), "#555555", _font(24))
    route = [(140, 1200), (150, 860), (470, 850), (480, 480), (600, 470)]
    draw.line(route, "#1a73e8", 16, "curve")
    draw.circle(route[-1], 24, "#ea4335")
    draw.rounded_rectangle((30, 110, 720, 200), 45, "white")
    draw.text((70, 135), "Search here", "grey", _font(34))
    draw.rectangle((0, 1380, 750, 1624), "white")
    draw.text((40, 1410), f"{rng.integers(5, 50)} min (3.2 km)", "#188038", _font(46))
    draw.rounded_rectangle((40, 1500, 260, 1580), 40, "#1a73e8")
    draw.text((110, 1520), "Start", "white", _font(34))
    return image


def receipt(rng):
    """A till receipt, photographed on a table."""
    paper = Image.new("RGB", (420, 900), "#f4f1e8")
    draw = ImageDraw.Draw(paper)
    draw.text((210, 50), "CORNER MARKET", "#222222", _font(34), "mm")
    draw.text((210, 95), f"12 {rng.choice(_STREETS)}  Tel 555 0142", "#333333", _font(20), "mm")
    prices = rng.integers(80, 900, 12) / 100
    lines = [*zip(rng.choice(_GOODS, 12), prices, strict=True), ("TOTAL", prices.sum())]
    for row, (name, price) in enumerate(lines):
        top = 150 + row * 38 + 30 * (name == "TOTAL")
        draw.text((30, top), name, "#333333", _font(24))
        draw.text((390, top), f"{price:.2f}", "#333333", _font(24), "ra")
    for x in range(60, 360, 7):
        draw.rectangle((x, 730, x + rng.integers(1, 5), 800), "#222222")
    draw.text((210, 845), "THANK YOU", "#333333", _font(24), "mm")
    return _photographed(paper, rng)


def letter(rng):
    """A typed page, photographed on a table."""
    paper = Image.new("RGB", (720, 1000), "#f7f7f4")
    draw = ImageDraw.Draw(paper)
    draw.text((60, 60), "Terms and conditions", "black", _font(32))
    for top in range(140, 920, 26):
        if rng.random() > 0.13:
            draw.text((60, top), _words(rng, 12), "#222222", _font(16))
    return _photographed(paper, rng)


_JOKES = (
    ("WHEN YOU FINALLY", "GET TO THE WEEKEND"),
    ("ME ON MONDAY", "BEFORE COFFEE"),
    ("ONE DOES NOT SIMPLY", "LEAVE ON TIME"),
    ("THAT MOMENT WHEN", "THE WIFI COMES BACK"),
)


def meme(rng, photo):
    """`photo` under outlined capitals, below a white caption bar, or in a poster's black frame."""
    first, second = _JOKES[rng.integers(len(_JOKES))]
    photo = photo.resize((640, 640 * photo.height // photo.width))
    style = rng.integers(3)
    if style == 0:
        draw = ImageDraw.Draw(photo)
        for text, top, anchor in ((first, 12, "ma"), (second, photo.height - 12, "md")):
            draw.text(
                (320, top), text, "white", _font(52), anchor, stroke_width=4, stroke_fill="black"
            )
        return photo
    paper, ink, margin = ("white", "black", 0) if style == 1 else ("black", "white", 50)
    page = Image.new("RGB", (640 + 2 * margin, photo.height + 130 + margin), paper)
    page.paste(photo, (margin, margin or 130))
    words = f"{first}\n{second}".capitalize()
    place = (page.width // 2, page.height - 65 if margin else 65)
    ImageDraw.Draw(page).text(place, words, ink, _font(40), "mm", align="center")
    return page


def menu(rng):
    """A restaurant's card, photographed on its table."""
    paper = Image.new("RGB", (620, 900), "#f3e9d2")
    draw = ImageDraw.Draw(paper)
    draw.rectangle((20, 20, 600, 880), outline="#7a2e1d", width=5)
    draw.text((310, 90), "Trattoria Bella", "#7a2e1d", _font(54), "mm")
    draw.text((310, 160), "MENU", "#333333", _font(36), "mm")
    dishes = ["Bruschetta", "Minestrone", "Lasagne", "Pizza Margherita", "Risotto", "Tiramisu"]
    for row, dish in enumerate(dishes):
        draw.text((70, 240 + row * 95), dish, "#333333", _font(34))
        draw.text((550, 240 + row * 95), str(rng.integers(6, 19)), "#333333", _font(34), "ra")
    return _photographed(paper, rng)


def black_frame(rng):
    """The inside of a pocket: sensor noise, and a little light leaking in from one side."""
    leak = np.linspace(0, rng.uniform(0, 12), 800)[None, :, None] * [1.0, 0.6, 0.4]
    return _from_array(rng.uniform(0, 6) + leak + rng.normal(0, 2, (600, 800, 3)))


def starry_sky(rng):
    """From a few faint stars to a few thousand, in a sensor's noise."""
    size = (1200, 800) if rng.random() < 0.5 else (3000, 2000)
    glow = np.linspace(0.6, 1.4, size[1])[:, None, None] * rng.uniform(2, 14) * np.r_[0.6, 0.8, 1.5]
    sky = _from_array(glow + rng.normal(0, 2, (size[1], size[0], 3)))
    draw = ImageDraw.Draw(sky)
    for x, y, light in rng.random((int(10 ** rng.uniform(1.8, 3.3)), 3)):
        grey = int(90 + 165 * light**2)
        draw.circle((x * size[0], y * size[1]), 0.5 + 1.5 * light**3, (grey, grey, grey))
    return sky


def diary_page(rng):
    """Pencil on ruled paper, scanned."""
    page = Image.new("RGB", (900, 1250), "#f6f1e2")
    draw, ink = ImageDraw.Draw(page), str(rng.choice(["#8a8a90", "#b5b2ac", "#30407a"]))
    for top in range(120, int(rng.choice([400, 1200])), 44):
        draw.line((40, top, 860, top), "#dcdfe6")
        steps = np.linspace(60, rng.uniform(600, 840), 260)
        loops = 9 * np.sin(steps * 0.5 + rng.random()) * rng.uniform(0.3, 1.3, 260)
        points = [*zip(steps + 3 * np.cos(steps * 0.5), top - 14 + loops, strict=True)]
        for start in range(0, 250, 32):
            draw.line(points[start : start + 27], ink, 2)
    return _grainy(page, rng)


def contract(rng):
    """A typed page, as a scanner or a PDF program saves it."""
    page = Image.new("RGB", (1240, 1754), "white")
    draw = ImageDraw.Draw(page)
    draw.text((620, 140), "Tenancy agreement", "black", _font(44), "mm")
    for top in range(240, int(rng.choice([700, 1500])), 34):
        if rng.random() > 0.15:
            draw.text((110, top), _words(rng, 15), "black", _font(22))
    draw.text((110, 1600), "Signed ____________________", "black", _font(22))
    return page


def defocused(photo, rng):
    return _grainy(
        photo.filter(ImageFilter.GaussianBlur(max(photo.size) * rng.uniform(0.006, 0.02))), rng
    )


def shaken(photo, rng):
    """Motion blur at any angle, over 3 to 7% of the picture."""
    length = round(max(photo.size) * rng.uniform(0.03, 0.07))
    angle = rng.uniform(0, np.pi)
    padded = np.pad(np.asarray(photo), ((length, length), (length, length), (0, 0)), "reflect")
    total = np.zeros((photo.height, photo.width, 3), np.float32)
    for step in np.linspace(-length / 2, length / 2, length):
        top, left = (length + round(step * part) for part in (np.sin(angle), np.cos(angle)))
        total += padded[top : top + photo.height, left : left + photo.width]
    return _grainy(_from_array(total / length), rng)


def burst(photo, rng, count=4):
    """The same shot again, the camera having moved and the exposure drifted a little."""
    shots = []
    for _ in range(count):
        margins = rng.uniform(0.01, 0.035, 4) * [*photo.size, *photo.size]
        box = (*margins[:2], *(photo.size - margins[2:]))
        shot = photo.rotate(rng.uniform(-0.7, 0.7), Image.Resampling.BICUBIC)
        shot = shot.resize(photo.size, Image.Resampling.LANCZOS, box)
        shots.append(ImageEnhance.Brightness(shot).enhance(rng.uniform(0.95, 1.05)))
    return shots


SCREENSHOTS = (chat, dark_chat, settings, web_page, street_map)
DOCUMENTS = (receipt, letter)


def as_jpeg(image, quality=88):
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=quality)
    return Image.open(saved).convert("RGB")


def plant(photos, folder: Path, seed=0, bursts=2):
    """Writes junk and bursts, made from the files `photos`, into `folder`.

    Returns the junk as {path: reason} and the bursts as lists of paths, each led by its original.
    """
    rng = np.random.default_rng(seed)
    sources = [photos[at] for at in rng.choice(len(photos), 4 + bursts, replace=False)]
    opened = [Image.open(path).convert("RGB") for path in sources]
    pictures = [(f"{make.__name__}.png", make(rng), "screenshot") for make in SCREENSHOTS]
    pictures += [(f"{make.__name__}.jpg", make(rng), "document") for make in DOCUMENTS]
    pictures.append(("black_frame.jpg", black_frame(rng), "black frame"))
    for at, blur in enumerate([defocused, shaken] * 2):
        pictures.append((f"{blur.__name__}-{at}.jpg", blur(opened[at], rng), "blurred"))

    def save(name, image):
        path = folder / f"planted-{name}"
        image.save(path, quality=90)
        return path

    folder.mkdir(parents=True, exist_ok=True)
    junk = {save(name, image): reason for name, image, reason in pictures}
    groups = []
    for at in range(4, 4 + bursts):
        shots = enumerate(burst(opened[at], rng))
        groups.append([sources[at], *(save(f"burst-{at}-{n}.jpg", shot) for n, shot in shots)])
    return junk, groups


def _font(size):
    return ImageFont.load_default(size)


def _words(rng, count):
    return " ".join(rng.choice(_PROSE.split(), count))


def _colour(rng):
    return tuple(int(level) for level in rng.integers(20, 200, 3))


def _phone(paper, ink, title):
    image = Image.new("RGB", PHONE, paper)
    draw = ImageDraw.Draw(image)
    draw.text((50, 30), "9:41", ink, _font(32))
    draw.rounded_rectangle((650, 36, 704, 62), 7, ink)
    for bar in range(4):
        draw.rectangle((580 + bar * 12, 54 - bar * 6, 587 + bar * 12, 62), ink)
    draw.text((375, 150), title, ink, _font(40), "mm")
    return image, draw


def _photographed(paper, rng):
    grain = Image.fromarray(rng.integers(0, 40, (150, 6), np.uint8)).resize((900, 1200))
    table = _from_array(np.asarray(grain)[..., None] + rng.uniform(0.5, 1.2) * np.r_[130, 90, 55])
    sheet = paper.convert("RGBA").rotate(rng.uniform(-9, 9), Image.Resampling.BICUBIC, expand=True)
    table.paste(sheet, ((900 - sheet.width) // 2, (1200 - sheet.height) // 2), sheet)
    shade = np.linspace(1, rng.uniform(0.65, 0.9), 1200)[:, None, None]
    return _grainy(_from_array(np.asarray(table) * shade), rng)


def _grainy(image, rng):
    """A sensor adds its noise after the lens has blurred the scene."""
    return _from_array(np.asarray(image) + rng.normal(0, 2, (image.height, image.width, 1)))


def _from_array(values):
    return Image.fromarray(np.clip(np.rint(values), 0, 255).astype(np.uint8))
