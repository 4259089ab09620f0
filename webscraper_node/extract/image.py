"""Checking a downloaded image with Pillow."""

import hashlib
import io
import warnings
from base64 import b64encode
from dataclasses import dataclass

from webscraper_node.extract.html.images import image_format
from webscraper_node.model.values import Extraction, Problem, Response, Task, failed, skipped
from webscraper_node.text.excerpts import excerpt

MAX_PIXELS = 100_000_000
_JPEG_END = b"\xff\xd9"  # it cannot occur inside the picture, and a cut is all that decoding would show
_READERS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF", "ICO")  # Pillow has others that run programs


def reject_image_early(media_type: str, start: bytes) -> Problem | None:
    if media_type.startswith(("video/", "audio/")):
        return skipped("content_type", f"{excerpt(media_type, 100)} is not an image")
    return None


@dataclass(frozen=True)
class ImageExtractor:
    formats: frozenset[str]

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        from PIL import Image

        too_large = failed("too_large", f"the image has over {MAX_PIXELS:,} pixels")
        try:
            with (
                warnings.catch_warnings(action="ignore"),
                Image.open(io.BytesIO(response.body), "r", _READERS) as image,
            ):
                format_, (width, height) = image_format(image.format or ""), image.size
                if format_ not in self.formats:
                    return _unwanted(format_)
                if width * height > MAX_PIXELS:
                    return too_large
                if format_ == "png":
                    image.verify()  # its checksums show damage without decoding it
                elif not (format_ == "jpeg" and response.body.endswith(_JPEG_END)):
                    image.draft(None, (1, 1))  # a JPEG is then decoded at an eighth of its size
                    image.load()
        except Image.DecompressionBombError:
            return too_large
        except (OSError, SyntaxError, ValueError):
            start = response.body[:1024].lower()
            if b"<svg" in start and b"<html" not in start:
                return _unwanted("svg")
            return failed(
                "not_an_image",
                f"not a complete image, although it was sent as {excerpt(response.media_type or 'one', 100)}",
            )
        name = f"images/{hashlib.sha256(response.body).hexdigest()}.{'jpg' if format_ == 'jpeg' else format_}"
        facts = {
            "format": format_,
            "width": width,
            "height": height,
            "bytes": len(response.body),
            "path": name,
        }
        return Extraction([facts], file_name=name)


def thumbnail_url(data: bytes, size: int, format_: str) -> str | None:
    """A `data:` URL, or None if the image cannot be read."""
    from PIL import Image

    encoded = io.BytesIO()
    try:
        with Image.open(io.BytesIO(data)) as image:
            image.draft(None, (size, size))
            small = image.convert("RGBA")  # first, as Pillow cannot scale a palette image smoothly
        small.thumbnail((size, size))
        small.save(encoded, format_)
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
    return f"data:image/{format_};base64,{b64encode(encoded.getvalue()).decode()}"


def _unwanted(format_: str) -> Problem:
    return skipped("image_format", f"the image is {format_}, which is not in images.formats")
