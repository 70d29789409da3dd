"""The addresses that we call, or send a browser to."""

import ipaddress
from typing import Annotated

from pydantic import AfterValidator, Field, HttpUrl

MAX_ADDRESS_LENGTH = 2000


def origin_of(address: str) -> tuple[str, str | None, int | None]:
    url = HttpUrl(address)
    return url.scheme, url.host, url.port


def _encrypted(address: str) -> str:
    address = address.strip()
    # Parsers disagree about which host an address with any of these names.
    if not address.isprintable() or "\\" in address or HttpUrl(address).username:
        raise ValueError("this is not a plain web address")
    scheme, host, _ = origin_of(address)
    if scheme != "https" and not is_loopback(host or ""):
        raise ValueError("the address must start with https://")
    return address


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


# Kept as it was written, since an issuer or audience is compared letter by letter.
Address = Annotated[str, Field(max_length=MAX_ADDRESS_LENGTH), AfterValidator(_encrypted)]
