"""The API's routes, gathered behind the guard."""

import pkgutil
from importlib import import_module

from litestar import Router
from litestar.handlers import HTTPRouteHandler

from novinka.api import routes
from novinka.api.call import Call
from novinka.api.guard import admit


def guarded(*others: HTTPRouteHandler) -> Router:
    """Every `endpoint` in routes/, and these others."""
    modules = [import_module(f"{routes.__name__}.{found.name}") for found in pkgutil.iter_modules(routes.__path__)]
    handlers = [value for module in modules for value in vars(module).values() if isinstance(value, HTTPRouteHandler)]
    return Router("/", route_handlers=[*handlers, *others], before_request=admit, request_class=Call)  # type: ignore[arg-type]
