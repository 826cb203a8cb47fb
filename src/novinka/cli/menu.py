"""The top of the command line: its help, in sections, and the options that every command shares."""

from typing import Any

from typer.core import TyperGroup

SECTIONS = {
    "Start": "demo serve feeds import record export",
    "Read": "stories next catch-up novelty recommend rank page search",
    "Study": "topics dynamics interests score behaviour replay experiments judgments",
    "Manage": "users keys rules erase maintain backup copy prune check",
}
SHARED_OPTIONS = ("--db", "--config")
_UNCUT = 200  # characters: a first sentence is wrapped, and not cut short


class Menu(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(width), self.commands[name].get_short_help_str(_UNCUT)) for name in names.split()]
                )

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A shared option may also follow the command, as in `novinka serve --db news.db`."""
        shared, others, words = [], [], iter(args)
        for word in words:
            if word == "--":
                others += [word, *words]
            elif word in SHARED_OPTIONS:
                shared += [word, next(words, None) or ctx.fail(f"Option '{word}' requires an argument.")]
            elif word.partition("=")[0] in SHARED_OPTIONS:
                shared.append(word)
            else:
                others.append(word)
        return super().parse_args(ctx, shared + others)
