"""Rewrite the generated parts of the docs from the declarations: python -m scripts.reference"""

import inspect
import re
from pathlib import Path

import click

import rowsift
from rowsift.expressions import FUNCTIONS
from rowsift.profile.keys import CHECK_KEYS, KEY_KEYS, LIMIT_KEYS, TOP_KEYS
from rowsift.rules import RULES
from rowsift.sources import READ_OPTIONS
from rowsift.values import TYPES
from rowsift_tui.command_line import rowsift as program
from rowsift_tui.commands import COMMANDS, MAIN_PLACES, PLACES

DOCS = Path(__file__).parent.parent / "docs"
_GENERATED = re.compile(r"(<!-- generated: (\w+) ?([\w ]*?) -->\n).*?(<!-- end -->)", re.DOTALL)


def _table(headings, rows):
    lines = [headings, ["---"] * len(headings), *([cell.replace("|", r"\|") for cell in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _settings(settings):
    def takes(setting):
        return ", ".join(f"`{choice}`" for choice in setting.kind.choices) or setting.kind.name

    return _table(["Key", "Takes", "Meaning"], ([f"`{one.key}`", takes(one), one.help] for one in settings))


def rules(stages):
    return _settings(rule for rule in RULES.values() if rule.stage in stages.split())


def settings(group):
    groups = {"top": TOP_KEYS, "checks": CHECK_KEYS, "keys": KEY_KEYS, "limits": LIMIT_KEYS, "read": READ_OPTIONS}
    return _settings(groups[group].values())


def types(_):
    return _table(["Type", "Reads"], ([f"`{one.name}`", one.help] for one in TYPES.values()))


def functions(_):
    return _table(
        ["Function", "Gives"], ([f"`{one.signature}`", one.help] for one in dict.fromkeys(FUNCTIONS.values()))
    )


def commands(_):
    sections = []
    for name, command in program.commands.items():
        context = click.Context(command, info_name=f"rowsift {name}")
        records = (
            one.get_help_record(context)
            for one in command.params
            if isinstance(one, click.Option) and one.name not in READ_OPTIONS
        )
        options = [[f"`{flags}`", meaning] for flags, meaning in filter(None, records)]
        usage = " ".join(["rowsift", name, *command.collect_usage_pieces(context)])
        sections.append(
            f"## {name}\n\n`{usage}`\n\n{command.help}\n"
            + ("\n" + _table(["Option", "Meaning"], options) if options else "")
        )
    return "\n".join(sections)


def api(_):
    def entry(name, member):
        if isinstance(member, type) or not callable(member):
            return [f"`{name}`", member.__doc__]
        parameters = [
            one.replace(annotation=one.empty)
            for one in inspect.signature(member).parameters.values()
            if one.name != "self"
        ]
        return [f"`{name}{inspect.Signature(parameters)}`", member.__doc__]

    members = [(name, getattr(rowsift, name)) for name in rowsift.__all__]
    members += [(f"Cleaned.{name}", member) for name, member in vars(rowsift.Cleaned).items() if name[0] != "_"]
    return _table(
        ["Name", "What it is"], ([name, " ".join(doc.split())] for name, doc in (entry(*one) for one in members))
    )


def keys(_):
    sections = {}
    for command in COMMANDS:
        is_main = command.where in MAIN_PLACES
        row = [" ".join(f"`{key}`" for key in command.shown_keys) or "from the menu", command.title, command.help]
        where = [PLACES[command.where]] if is_main else []
        sections.setdefault(command.group if is_main else PLACES[command.where], []).append(row + where)
    return "\n".join(
        f"## {title}\n\n" + _table(["Keys", "Command", "Notes", "Where"][: len(rows[0])], rows)
        for title, rows in sections.items()
    )


PARTS = {part.__name__: part for part in (rules, settings, types, functions, commands, api, keys)}


def regenerated(text):
    return _GENERATED.sub(lambda found: found[1] + PARTS[found[2]](found[3]) + found[4], text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(regenerated(page.read_text("utf-8")), "utf-8")
