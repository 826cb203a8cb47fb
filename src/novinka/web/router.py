"""Every route of the reader, and its assets."""

import pkgutil
from importlib import import_module

from litestar import Router
from litestar.datastructures import CacheControlHeader
from litestar.static_files import create_static_files_router

from novinka.web import pages
from novinka.web.rendering import ASSETS
from novinka.web.route import Route
from novinka.web.site import Site


def routes() -> list[Route]:
    modules = [import_module(f"{pages.__name__}.{module.name}") for module in pkgutil.iter_modules(pages.__path__)]
    return list(
        dict.fromkeys(value for module in modules for value in vars(module).values() if isinstance(value, Route))
    )


def reader(site: Site) -> Router:
    for_a_month = CacheControlHeader(max_age=30 * 86_400, public=True)
    assets = create_static_files_router("/assets", [ASSETS], name="assets", cache_control=for_a_month)
    return Router("/", route_handlers=[assets, *(route.handler(site) for route in routes())], include_in_schema=False)
