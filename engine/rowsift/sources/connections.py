"""Reaching a server, directly or through the user's proxy, and saying why that failed."""

import socket
import ssl
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.request import getproxies, proxy_bypass

import httpx

from rowsift.wording import printable

TIMEOUT_SECONDS = 30

_CHECK_URL = "Check the URL and try again."
_CHECK_PROXY = "Check HTTP_PROXY and HTTPS_PROXY, or add the server to NO_PROXY."
_CHECK_AUTHORITY = "If your organisation signs its own certificates, point SSL_CERT_FILE at its authority's."


@dataclass
class DownloadError(Exception):
    """A download that failed. Its words never quote the URL, which may hold a secret."""

    cause: str
    remedy: str = _CHECK_URL
    may_pass: bool = False
    """Whether it is worth another try."""
    wait_seconds: float = 0
    """How long the server asked to be left alone."""


class _Routes(httpx.BaseTransport):
    """Chooses the proxy for each request. httpx's own choice fails on an entry such as `[::1]` in NO_PROXY."""

    def __init__(self) -> None:
        self._transports: dict[str | None, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        proxy = _proxy_for(request.url)
        if proxy not in self._transports:
            self._transports[proxy] = _new_transport(proxy)
        try:
            return self._transports[proxy].handle_request(request)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            if proxy is None or any(isinstance(cause, ssl.SSLError) for cause in _causes(error)):
                raise
            place = printable(httpx.URL(proxy).netloc.decode())
            raise DownloadError(f"the proxy {place} cannot be reached", _CHECK_PROXY, may_pass=True) from None

    def close(self) -> None:
        for transport in self._transports.values():
            transport.close()


def new_client() -> httpx.Client:
    return httpx.Client(
        transport=_Routes(), follow_redirects=True, timeout=TIMEOUT_SECONDS, headers={"Accept-Encoding": "identity"}
    )


def explained(error: Exception) -> DownloadError:
    """An error of httpx in our own words, since its own can quote the URL."""
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return DownloadError(f"its certificate is not trusted ({cause.verify_message})", _CHECK_AUTHORITY)
        if isinstance(cause, ssl.SSLError) and isinstance(error, httpx.ConnectError):
            return DownloadError(f"no secure connection could be made ({cause.reason})", "Check that it serves https.")
        if isinstance(cause, socket.gaierror):
            return DownloadError("no server of that name was found", may_pass=True)
    if isinstance(error, httpx.ProxyError):
        return DownloadError(f"the proxy answered {printable(str(error)[:80])}", _CHECK_PROXY)
    if isinstance(error, httpx.TimeoutException):
        return DownloadError(f"no answer in {TIMEOUT_SECONDS} seconds", may_pass=True)
    if isinstance(error, httpx.ConnectError):
        return DownloadError("the server cannot be reached", may_pass=True)
    if isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError):
        return DownloadError("the connection broke off", may_pass=True)
    if isinstance(error, httpx.TooManyRedirects):
        return DownloadError("it redirects too often")
    return DownloadError("the request or reply is not valid")


def refusal(status: int) -> DownloadError:
    """The error for a status that another try would not change."""
    answer = f"{status} {httpx.codes.get_reason_phrase(status)}"
    if status == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
        return DownloadError(f"the proxy answered {answer}", _CHECK_PROXY)
    return DownloadError(f"the server answered {answer}", "Check the URL and your access to it.")


def _proxy_for(url: httpx.URL) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(url.scheme, proxies.get("all"))
    # NO_PROXY may have an IPv6 address with brackets or without.
    if not proxy or proxy_bypass(url.netloc.decode()) or proxy_bypass(url.host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _new_transport(proxy: str | None) -> httpx.HTTPTransport:
    try:
        return httpx.HTTPTransport(proxy=proxy)
    except OSError:
        raise DownloadError(
            "the trusted certificates cannot be read", "Check SSL_CERT_FILE and SSL_CERT_DIR."
        ) from None
    except ImportError:
        raise DownloadError("a SOCKS proxy is set", "Install httpx[socks], or add the server to NO_PROXY.") from None
    except (ValueError, httpx.InvalidURL):
        raise DownloadError("the proxy's address is not valid", _CHECK_PROXY) from None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, the one that led to it, and so on."""
    while error is not None:
        yield error
        error = error.__context__
