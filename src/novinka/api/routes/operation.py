"""Background work."""

from novinka.api.call import Call
from novinka.api.endpoint import endpoint


@endpoint("POST", "/v1/maintain", status=202)
async def maintain(request: Call) -> dict[str, str]:
    """Start the background work that is due

    The server does this on a timer anyway. This answers at once, and does not wait for the work.
    """
    request.service.wake()
    return {"status": "started"}
