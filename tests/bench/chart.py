"""Draws Troupe beside its peer, as SVG."""

from xml.sax.saxutils import escape

from parts import WORKLOADS
from report import Series, median, number

CONTENDERS = {"troupe": ("Troupe", "#0b6bcb"), "colyseus": ("Colyseus", "#d9822b")}
PANELS = {"cpu_us": "Server CPU: µs a client a tick",
          "bytes_per_client_tick": "Payload: bytes a client a tick"}
WIDTH, HEIGHT = 860, 300
PANEL_WIDTH, LABEL_WIDTH, LONGEST_BAR, BAR_HEIGHT = 420, 64, 290, 20


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return (f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{height:.0f}" '
            f'fill="{colour}"/>')


def panel(series: Series, key: str, left: float) -> list[str]:
    groups = {name: {"troupe": f"troupe {name}", "colyseus": f"colyseus {name}"}
              for name in WORKLOADS}
    most = max(median(series, name, key) for bars in groups.values() for name in bars.values())
    shapes = [text(left, 30, PANELS[key], 'font-weight="bold"')]
    for row, (workload, bars) in enumerate(groups.items()):
        top = 48 + row * 68
        shapes.append(text(left, top + 15, workload))
        for place, (contender, name) in enumerate(bars.items()):
            value, y = median(series, name, key), top + place * (BAR_HEIGHT + 2)
            length = LONGEST_BAR * value / most
            shapes += [box(left + LABEL_WIDTH, y, length, BAR_HEIGHT, CONTENDERS[contender][1]),
                       text(left + LABEL_WIDTH + length + 6, y + 15, number(value))]
    return shapes


def chart(series: Series) -> str:
    """Raises KeyError unless every contender has been measured."""
    shapes = [box(0, 0, WIDTH, HEIGHT, "#ffffff")]
    for place, key in enumerate(PANELS):
        shapes += panel(series, key, 20 + place * PANEL_WIDTH)
    for place, (label, colour) in enumerate(CONTENDERS.values()):
        x = 20 + LABEL_WIDTH + place * 110
        shapes += [box(x, HEIGHT - 34, 14, 14, colour), text(x + 20, HEIGHT - 22, label)]
    shapes.append(text(WIDTH - 20, HEIGHT - 22, "Medians; shorter is better", 'text-anchor="end"'))
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" '
        'role="img" font-family="sans-serif" font-size="14" fill="#1c2430">',
        "<title>Server CPU and bytes a client: Troupe and Colyseus</title>", *shapes, "</svg>", ""])
