"""boto3 sends AWS's newer checksums, which other stores refuse or ignore. They all know Content-MD5."""

import base64
import hashlib
from typing import Any
from urllib.parse import urlsplit

_AWS = (".amazonaws.com", ".amazonaws.com.cn", ".api.aws")
_WITH_A_BODY = ("PutObject", "UploadPart", "DeleteObjects")


def suit_checksums_to_store(client: Any) -> None:
    """On the client as it is, since it may come from a resource of the user's."""
    if (urlsplit(client.meta.endpoint_url).hostname or "").endswith(_AWS):
        return
    client.meta.config.request_checksum_calculation = "when_required"
    client.meta.config.response_checksum_validation = "when_required"
    for operation in _WITH_A_BODY:
        client.meta.events.register(f"before-call.s3.{operation}", _add_md5, f"webscraper-md5-{operation}")


def _add_md5(params: dict[str, Any], **_: object) -> None:
    body, digest = params["body"], hashlib.md5(usedforsecurity=False)
    if hasattr(body, "read"):
        start = body.tell()
        while part := body.read(1 << 20):
            digest.update(part)
        body.seek(start)
    else:
        digest.update(body)
    params["headers"].setdefault("Content-MD5", base64.b64encode(digest.digest()).decode())
