"""The web reader. See docs/reader.md.

A page is a function in pages/, declared with `route`, and a template that extends base.html. Every address is one
level deep and every link is relative, so the reader works under any path of a reverse proxy.
"""
