"""What of an address is no part of its identity."""

import re

_TRACKING = re.compile(
    r"(?:(?:utm|mtm|pk|at|ns)_(?:source|medium|campaign|term|content|id|name|cid|kwd|mchannel|linkname|fee|custom\d)"
    r"|utm_[^=]*|(?:fb|g|d|ms|y|tw|tt)cl(?:k)?id|[gw]braid|mc_[ce]id|igshid|_hs(?:enc|mi)|mkt_tok|_ga|_gl"
    r"|ocid|ncid|cmpid|xtor|wt[._]mc(?:_id)?|oly_(?:anon|enc)_id|vero_id)(?:=|$)",
    re.IGNORECASE,
)


def untracked(url: str) -> str:
    """Without the parameters that only say where a click came from. The rest is left as it was spelt."""
    if "?" not in url and "#" not in url:
        return url
    address, hash, fragment = url.partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    return path + (kept and f"?{kept}") + ("" if _TRACKING.match(fragment) else hash + fragment)
