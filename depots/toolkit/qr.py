from functools import lru_cache

import segno
from django.utils.html import format_html
from django.utils.safestring import SafeString

QUIET_ZONE = 4  # modules of white on each side, as the standard asks


@lru_cache(maxsize=1024)
def qr_svg(text: str, label: str) -> SafeString:
    """Inline SVG with no style of its own, which the CSP would block."""
    # Any mask is valid, and trying all eight would take most of the time.
    code = segno.make_qr(text, error="m", mask=2)
    squares = "".join(
        f"M{x} {y}h1v1h-1z"
        for y, row in enumerate(code.matrix, QUIET_ZONE)
        for x, dark in enumerate(row, QUIET_ZONE)
        if dark
    )
    return format_html(
        '<svg class="qr-code" viewBox="0 0 {0} {0}" role="img" aria-label="{1}"'
        ' shape-rendering="crispEdges"><path d="{2}"/></svg>',
        len(code.matrix) + 2 * QUIET_ZONE,
        label,
        squares,
    )
