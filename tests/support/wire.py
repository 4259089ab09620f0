"""Routes that write their own bytes, and what a server saw of them."""

from itertools import pairwise

HTML = b"Content-Type: text/html"


def raw(*head, status=b"200 OK", body=b""):
    """A route that sends exactly this, and hangs up."""
    data = b"\r\n".join([b"HTTP/1.1 " + status, b"Connection: close", *head, b"", body])
    return lambda request: request.connection.sendall(data)


def endless(site, start, piece, pause_s=0):
    def route(request):
        request.connection.sendall(start)
        while not site.stopping.wait(pause_s):
            request.connection.sendall(piece)

    return route


def hang_up(request):
    return None


def seen(site, path):
    return [request for request in site.requests if request.path == path]


def header(site, name):
    """The value of a header in the last request for each path, robots.txt aside."""
    return {request.path: request.headers[name] for request in site.requests if request.path != "/robots.txt"}


def gaps(requests):
    return [later.at - earlier.at for earlier, later in pairwise(requests)]


def endings(result):
    """The reason and the attempts of each ledger line, by path."""
    return {"/" + line["url"].split("/", 3)[3]: (line["reason"], line["attempts"]) for line in result.ledger}
