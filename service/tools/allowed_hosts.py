"""Which URLs and addresses `http_request` and `browser` may reach."""

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from service.tools.results import ToolError

DEFAULT_PORTS = {"https": 443, "http": 80}
# httpx lets a backslash into a host name, where a browser would end the name.
HOST = re.compile(rb"[\w.:-]+")
NAT64 = ip_network("64:ff9b::/96")
# AWS hands out credentials on link-local addresses, and on this IPv6 range.
AWS_LOCAL = ip_network("fd00:ec2::/32")


class AllowedHosts:
    """With no patterns, any public HTTPS host. With some, those alone."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns

    def check_url(self, text: str) -> httpx.URL:
        try:
            url = httpx.URL(text.strip())
        except httpx.InvalidURL as error:
            raise ToolError("INVALID_ARGUMENTS", f"That is not a valid URL: {error}") from error
        if url.scheme not in DEFAULT_PORTS or not HOST.fullmatch(url.raw_host) or url.userinfo:
            raise ToolError("INVALID_ARGUMENTS", "Give a whole https:// URL, with no user name in it.")
        if not (self._matching(url) if self._patterns else url.scheme == "https"):
            allowed = ", ".join(self._patterns) or "public https:// hosts"
            origin = f"{url.scheme}://{url.netloc.decode()}"
            raise ToolError("HOST_NOT_ALLOWED", f"{origin} was not opened. This agent may reach only {allowed}.")
        return url

    def check_address(self, url: httpx.URL, text: str) -> None:
        """A private address needs its host listed by name: anyone may own a name under a wildcard."""
        address = _unwrapped(ip_address(text))
        named = any("*." not in pattern for pattern in self._matching(url))
        if address.is_link_local or address.is_multicast or address in AWS_LOCAL or not (address.is_global or named):
            raise ToolError("HOST_NOT_ALLOWED", f"{url.host} was not opened, as its address is not public.")

    def _matching(self, url: httpx.URL) -> list[str]:
        return [pattern for pattern in self._patterns if _matches(pattern, url)]


def _matches(pattern: str, url: httpx.URL) -> bool:
    scheme = "http" if pattern.startswith("http://") else "https"
    host, _, port = pattern.removeprefix("http://").partition(":")
    actual_host = url.raw_host.decode().removesuffix(".")
    actual_port = DEFAULT_PORTS[url.scheme] if url.port is None else url.port
    return (
        url.scheme == scheme
        and (actual_host.endswith(host[1:]) if host.startswith("*.") else actual_host == host)
        and (port == "*" or actual_port == int(port or DEFAULT_PORTS[scheme]))
    )


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
