"""Text that waits in the page, compressed, until the browser needs it."""

import base64
import json
import zlib


def packed(text: str) -> str:
    """What `unpack`, in assets/store.js, gives back."""
    return base64.b64encode(zlib.compress(text.encode(), 5)).decode()


def packed_json(value: object) -> str:
    """The same for a value."""
    return packed(json.dumps(value, separators=(",", ":"), allow_nan=False))
