from types import SimpleNamespace

import pytest

from app.settings import Settings
from app.web.public_address import resolve_public_address
from tests.support.api_client import create_host_client, open_room

LOCAL_URL = "http://localhost:9000/"


def create_adapter(name, *addresses):
    ips = [SimpleNamespace(ip=address, nice_name=name) for address in addresses]
    return SimpleNamespace(nice_name=name, ips=ips)


@pytest.fixture(autouse=True)
def adapters(monkeypatch):
    fake_adapters = [
        create_adapter("lo", "127.0.0.1"),
        create_adapter("docker0", "172.17.0.1"),
        create_adapter("eth0", "10.0.0.7", "169.254.3.3"),
        create_adapter("wlan0", "192.168.1.20", ("fe80::1", 0, 3)),
    ]
    monkeypatch.setattr("ifaddr.get_adapters", lambda: fake_adapters)
    monkeypatch.setattr("psutil.net_if_stats", dict)
    return fake_adapters


def resolve_address(browser_url=LOCAL_URL, entered_address="", **settings):
    return resolve_public_address(
        Settings(**{"container": False} | settings), browser_url, 8000, entered_address
    )


def test_share_binds_all_interfaces_unless_host_is_set(monkeypatch):
    assert Settings().host == "127.0.0.1"
    monkeypatch.setenv("EVOSCOPE_SHARE", "true")
    assert (Settings().host, Settings(host="10.0.0.7").host) == ("0.0.0.0", "10.0.0.7")


def test_address_priority_is_public_url_then_browser_then_wifi():
    browser_url = "https://laptop.example/"
    assert (
        resolve_address(browser_url, share=True, public_url="https://uni.example/ga/").url
        == "https://uni.example/ga"
    )
    assert resolve_address(browser_url, share=True).url == "https://laptop.example"
    shared = resolve_address(share=True)
    assert (shared.url, shared.alternative_urls) == ("http://192.168.1.20:8000", ["http://10.0.0.7:8000"])


@pytest.mark.parametrize(
    "browser_url",
    [LOCAL_URL, "http://127.0.0.1/", "http://[::1]:1/", "http://0.0.0.0:1/", "http://a.localhost/"],
)
def test_unreachable_server_reports_reason(browser_url, adapters):
    assert "--share" in resolve_address(browser_url).error
    assert "--share" in resolve_address(browser_url, entered_address="192.168.1.20").error
    assert "container" in resolve_address(browser_url, share=True, container=True).error
    assert "the phone itself" in resolve_address(browser_url, share=True, public_url=browser_url).error
    del adapters[2:]
    assert "no network" in resolve_address(browser_url, share=True).error


@pytest.mark.parametrize(
    ("entered_address", "url"),
    [
        ("192.168.1.20", "http://192.168.1.20:9000"),
        ("laptop.local:81", "http://laptop.local:81"),
        ("https://tunnel.example/ga/", "https://tunnel.example/ga"),
        ("localhost", None),
    ],
)
def test_presenter_can_override_address(entered_address, url):
    assert resolve_address(entered_address=entered_address, share=True, container=True).url == url


@pytest.mark.parametrize(
    ("name", "address"),
    [("Microsoft Wi-Fi Direct Virtual Adapter #2", "192.168.137.1"), ("bridge100", "192.168.2.1")],
)
def test_active_hotspot_is_listed_first(adapters, monkeypatch, name, address):
    adapters += [
        create_adapter("Hyper-V Virtual Ethernet Adapter", "172.20.0.1"),
        create_adapter("bridge101", "192.168.64.1"),
        create_adapter(name, address),
    ]
    shared = resolve_address(share=True)
    assert shared.url == f"http://{address}:8000"
    assert shared.alternative_urls == ["http://192.168.1.20:8000", "http://10.0.0.7:8000"]

    monkeypatch.setattr("psutil.net_if_stats", lambda: {name: SimpleNamespace(isup=False)})
    assert resolve_address(share=True).url == "http://192.168.1.20:8000"


def test_loopback_server_returns_no_qr_code(server):
    presenter = create_host_client(server)
    room = open_room(presenter)
    unreachable_invitation = presenter.request_json("GET", f"{room}/invitation")
    assert (unreachable_invitation["url"], unreachable_invitation["qr"]) == (None, None)
    assert presenter.patch(room, json={"address": "javascript:alert(1)"}).status_code == 422
    presenter.request_json("PATCH", room, {"address": "https://uni.example"})
    reachable_invitation = presenter.request_json("GET", f"{room}/invitation")
    assert reachable_invitation["url"] == f"https://uni.example/join/{room.rpartition('/')[2]}"
    assert reachable_invitation["qr"].startswith("data:image/svg+xml")
    presenter.delete(room)
