"""The address at which phones reach this server, or the reason why none is known. No packet is sent to find it."""

import ipaddress
import re
from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import urlsplit

import ifaddr
import psutil
from fastapi import Query, Request

from app.settings import Settings

# Adapters of containers, virtual machines and VPNs, which phones on the local network cannot reach.
_VIRTUAL_ADAPTER = re.compile(
    r"^(docker|br-|bridge\d|veth|virbr|vmnet|vboxnet|cni|podman|lx[cd]br|u?tun|tap|wg|zt)|tailscale|virtual|vpn",
    re.IGNORECASE,
)
_WIFI_ADAPTER = re.compile(r"^wl|^en0$|wi-?fi|wireless", re.IGNORECASE)
# Windows serves its hotspot from a virtual adapter. macOS uses a bridge, as it does for virtual machines,
# so there the default address of Internet Sharing identifies it.
_WINDOWS_HOTSPOT = re.compile(r"wi-?fi direct|hosted network", re.IGNORECASE)
_MACOS_HOTSPOT_ADDRESS = "192.168.2.1"
_LOOPBACK_MESSAGE = (
    "This server answers only the computer that it runs on. Start it again with “evoscope serve --share”: "
    "the room will still be open. If a proxy or tunnel leads here, give its whole URL."
)
_CONTAINER_MESSAGE = (
    "This server runs in a container, where it cannot see your computer's address. "
    "Give that address as your network settings show it, or set EVOSCOPE_PUBLIC_URL."
)
_OFFLINE_MESSAGE = (
    "This computer is on no network that phones could share. "
    "Join the Wi-Fi and look again, or give its address."
)

BrowserUrl = Annotated[
    str | None,
    Query(
        max_length=300,
        pattern=r"^https?://[\w.:-]|^https?://\[[0-9a-f:]+\]",
        description="The site's address in your browser.",
    ),
]


@dataclass(frozen=True)
class PublicAddress:
    url: str | None
    error: str | None = None
    alternative_urls: list[str] = field(default_factory=list)  # This machine's addresses on other networks.


def get_public_address(
    request: Request, browser_url: str | None, address_override: str = ""
) -> PublicAddress:
    settings: Settings = request.app.state.services.settings
    port = (request.scope.get("server") or (None, None))[1] or settings.port
    return resolve_public_address(settings, browser_url or str(request.base_url), port, address_override)


def resolve_public_address(
    settings: Settings, browser_url: str, port: int, address_override: str = ""
) -> PublicAddress:
    """Return the server's address for other devices.

    `browser_url` is the site's URL in the presenter's browser, `port` is the server's listening port, and
    `address_override` is the address that the presenter entered.
    """
    # A server on loopback is reachable only through a proxy or tunnel, which requires a full URL.
    if is_loopback(settings.host) and "://" not in address_override:
        address_override = ""
    if (
        url := _complete_url(address_override, browser_url, settings.root_path)
        if address_override
        else settings.public_url
    ):
        if _is_local(url):
            return PublicAddress(
                None,
                f"On a phone, {url} means the phone itself. Give this computer's address on the network.",
            )
        return PublicAddress(url.rstrip("/"))
    if not _is_local(browser_url):
        return PublicAddress(browser_url.rstrip("/"))
    if is_loopback(settings.host):
        return PublicAddress(None, _LOOPBACK_MESSAGE)
    if settings.container:
        return PublicAddress(None, _CONTAINER_MESSAGE)
    hosts = _list_network_addresses() if settings.host in ("0.0.0.0", "::") else [settings.host]
    urls = [f"http://{f'[{host}]' if ':' in host else host}:{port}" for host in hosts]
    return (
        PublicAddress(urls[0], alternative_urls=urls[1:]) if urls else PublicAddress(None, _OFFLINE_MESSAGE)
    )


def _complete_url(address_override: str, browser_url: str, root_path: str) -> str:
    """Return `address_override` as a URL. The default port is that of `browser_url`, which Docker publishes."""
    if "://" in address_override:
        return address_override
    host, slash, path = address_override.partition("/")
    port = re.search(r":\d+$", urlsplit(browser_url).netloc)
    if port and not re.search(r":\d+$", host):
        host += port[0]
    return f"http://{host}{slash + path if path else root_path}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_local(url: str) -> bool:
    host = re.sub(r":\d+$", "", url.lower().split("/")[2]).strip("[]")
    return is_loopback(host) or host in ("0.0.0.0", "::") or host.endswith(".localhost")


def _list_network_addresses() -> list[str]:
    """Return this machine's IPv4 addresses that phones may reach: its hotspot's, then Wi-Fi, then the others."""
    # Windows still lists the address of a hotspot that was switched off.
    inactive_names = {name for name, statistics in psutil.net_if_stats().items() if not statistics.isup}
    ranks: dict[str, int] = {}
    for adapter in ifaddr.get_adapters():
        for ip in adapter.ips:
            if not isinstance(ip.ip, str) or ip.nice_name in inactive_names:
                continue
            address, name = ipaddress.ip_address(ip.ip), adapter.nice_name
            if address.is_loopback or address.is_link_local:
                continue
            if _WINDOWS_HOTSPOT.search(name) or (
                name.startswith("bridge") and ip.ip == _MACOS_HOTSPOT_ADDRESS
            ):
                ranks[ip.ip] = 0
            elif not _VIRTUAL_ADAPTER.search(name):
                ranks[ip.ip] = 1 if _WIFI_ADAPTER.search(name) else 2
    return sorted(ranks, key=ranks.__getitem__)
