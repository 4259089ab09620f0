"""What a library's error means for the URL, and whether it may pass."""

import os
import socket
import ssl
import zlib
from collections.abc import Iterator
from typing import Any

import aiohttp
import httpx

from webscraper_node.config.sections.http import Http
from webscraper_node.fetch.http.statuses import proxy_problem
from webscraper_node.fetch.open_files import has_none_left, is_out_of_files
from webscraper_node.fetch.policy.trust import NOT_PUBLIC
from webscraper_node.model.values import Problem, Request, failed, skipped
from webscraper_node.text.decoding import TooLarge
from webscraper_node.text.urls import host_of


def problem_of(error: Exception, request: Request, settings: Http) -> Problem:
    causes = list(_causes(error))

    def cause(*kinds: type[BaseException]) -> Any:
        return next((each for each in causes if isinstance(each, kinds)), None)

    if any(NOT_PUBLIC in str(each) for each in causes if isinstance(each, OSError)):
        return skipped(
            "private_host",
            f"{host_of(request.url)} is {NOT_PUBLIC}, and the node does not name it; "
            "add it to http.trusted_hosts, or set http.allow_private_hosts",
        )
    if isinstance(error, TooLarge):
        return failed("too_large", f"over {settings.max_response_mb:g} MB; see http.max_response_mb")
    if cause(TimeoutError, httpx.TimeoutException):
        detail = f"no complete answer within {settings.timeout_s:g} s; see http.timeout_s"
        return failed("timeout", detail, transient=True)
    if refused := cause(ssl.SSLCertVerificationError):
        reason = getattr(refused, "verify_message", refused)
        return failed("tls", f"the certificate was refused: {reason}; a private CA goes in http.ca_bundle")
    if cause(aiohttp.ClientPayloadError) or isinstance(error, zlib.error):
        return failed("truncated", "the body is incomplete or damaged", transient=True)
    if cause(ssl.SSLError):
        reason = getattr(causes[-1], "reason", causes[-1])
        return failed("tls", f"no secure connection (TLS 1.2 or newer is needed): {reason}")
    if tunnel := cause(aiohttp.ClientHttpProxyError):
        return proxy_problem(tunnel.status)
    if cause(aiohttp.ClientProxyConnectionError):
        return failed("proxy", f"the proxy could not be reached: {_in_words(causes[-1])}", transient=True)
    if lookup := cause(aiohttp.ClientConnectorDNSError):  # its host may be the proxy
        detail = f"{lookup.host} could not be looked up: {lookup.strerror}"
        return failed("dns", detail, transient=lookup.errno == socket.EAI_AGAIN)
    if isinstance(error, httpx.InvalidURL | httpx.UnsupportedProtocol | aiohttp.InvalidURL | UnicodeError):
        return failed("invalid_url", str(error))
    if isinstance(error, httpx.TransportError | aiohttp.ClientConnectionError | OSError):
        return failed("connection", _in_words(causes[-1]), transient=True)
    return failed("bad_response", f"the answer is not valid HTTP ({type(error).__name__})")


def lacked_a_file(error: Exception, problem: Problem) -> bool:
    """The request was not sent, as the process could open no more. A look-up or a truststore does not say so."""
    return any(map(is_out_of_files, _causes(error))) or (problem.reason in ("dns", "tls") and has_none_left())


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _in_words(error: BaseException) -> str:
    """The libraries' own messages may quote the headers of a half-sent answer, cookies included."""
    return (
        os.strerror(error.errno) if isinstance(error, OSError) and error.errno else "the connection was lost"
    )
