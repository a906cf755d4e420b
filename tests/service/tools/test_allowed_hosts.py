"""Decisions alone: nothing here opens a connection."""

import pytest

from service.tools.allowed_hosts import AllowedHosts
from service.tools.results import ToolError

LISTED = ["example.com", "*.example.org", "http://intranet.test:8080", "http://127.0.0.1:*"]


@pytest.mark.parametrize(
    ("patterns", "url"),
    [
        ([], "https://example.com/a?b#c"),
        (LISTED, " HTTPS://Example.COM.:443/a "),
        (LISTED, "https://a.b.example.org"),
        (LISTED, "http://intranet.test:8080/"),
        (LISTED, "http://127.0.0.1:54321/"),
    ],
)
def test_allowed_urls(patterns, url):
    assert AllowedHosts(patterns).check_url(url).host in url.lower()


@pytest.mark.parametrize(
    ("patterns", "url"),
    [
        ([], "http://example.com"),
        ([], "file:///notes.txt"),
        ([], "example.com"),
        ([], "https://example.com:port"),
        (LISTED, "http://example.com"),
        (LISTED, "https://example.com:8443"),
        (LISTED, "https://www.example.com"),
        (LISTED, "https://example.com.other.test"),
        (LISTED, "https://example.com@other.test"),
        (LISTED, "https://other.test\\@example.com"),
        (LISTED, "https://other.test\\.example.org"),
        (LISTED, "https://other.test#.example.org"),
        (LISTED, "https://example.org"),
        (LISTED, "https://notexample.org"),
        (LISTED, "http://intranet.test"),
    ],
)
def test_refused_urls(patterns, url):
    with pytest.raises(ToolError):
        AllowedHosts(patterns).check_url(url)


def permits(patterns, url, address):
    allowed = AllowedHosts(patterns)
    checked = allowed.check_url(url)
    try:
        allowed.check_address(checked, address)
    except ToolError:
        return False
    return True


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1", "10.0.0.5", "100.64.0.1", "0.0.0.0", "::1", "fc00::1", "::ffff:10.0.0.5", "64:ff9b::a00:5"],
)
def test_a_private_address_needs_its_host_listed_by_name(address):
    assert not permits([], "https://example.com", address)
    assert not permits(LISTED, "https://a.example.org", address)
    assert permits(LISTED, "https://example.com", address)


@pytest.mark.parametrize("address", ["169.254.1.1", "::ffff:169.254.1.1", "fe80::1", "fd00:ec2::1", "224.0.0.1"])
def test_the_ranges_that_hold_credentials_are_refused_even_when_listed(address):
    assert not permits(LISTED, "https://example.com", address)


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800:21f::1", "64:ff9b::5db8:d70e"])
def test_public_addresses_are_allowed(address):
    assert permits([], "https://example.com", address)
