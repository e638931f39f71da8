"""Rewrite the generated parts of the docs from the declarations: python -m scripts.reference

A part starts with `<!-- generated: NAME ARGUMENT -->` and ends with `<!-- end -->`. NAME is a function in PARTS.
"""

import inspect
import re
from pathlib import Path

import click

import rowsift
from rowsift.expressions import FUNCTIONS
from rowsift.profile import keys as profile_keys
from rowsift.rules import RULES
from rowsift.sources import READ_OPTIONS
from rowsift.sources.registry import FORMATS
from rowsift.steps import STEP_KINDS
from rowsift.values import TYPES
from rowsift_tui.actions.general import key_entries
from rowsift_tui.command_line import rowsift as program

DOCS = Path(__file__).parent.parent / "docs"
GENERATED = re.compile(
    r"(?P<start><!-- generated: (?P<part>\w+) ?(?P<argument>[\w ]*?) -->\n).*?(?P<end><!-- end -->)", re.DOTALL
)
SETTING_GROUPS = {
    "top": profile_keys.TOP_KEYS,
    "checks": profile_keys.CHECK_KEYS,
    "table_checks": profile_keys.TABLE_CHECK_KEYS,
    "keys": profile_keys.KEY_KEYS,
    "lookups": profile_keys.LOOKUP_KEYS,
    "layouts": profile_keys.LAYOUT_KEYS,
    "limits": profile_keys.LIMIT_KEYS,
    "baseline": profile_keys.BASELINE_KEYS,
    "figures": profile_keys.FIGURE_KEYS,
    "read": READ_OPTIONS,
}


def table(headings, rows):
    lines = [headings, ["---"] * len(headings)]
    lines += [[cell.replace("|", r"\|") for cell in row] for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def as_code(words, separator=", "):
    return separator.join(f"`{word}`" for word in words)


def settings_table(declared):
    rows = []
    for setting in declared:
        takes = as_code(setting.kind.choices) if setting.kind.choices else setting.kind.name
        rows.append([f"`{setting.key}`", takes, setting.help])
    return table(["Key", "Takes", "Meaning"], rows)


def rules(*stages):
    return settings_table(rule for rule in RULES.values() if rule.stage in stages)


def settings(group):
    return settings_table(SETTING_GROUPS[group].values())


def steps(name):
    return settings_table(STEP_KINDS[name].settings)


def types():
    return table(["Type", "Reads"], [[f"`{value_type.name}`", value_type.help] for value_type in TYPES.values()])


def formats():
    rows = [[f"`{kind.name}`", kind.title, as_code(kind.suffixes, " ")] for kind in FORMATS]
    return table(["`--format`", "What it is", "Usual names"], rows)


def functions():
    return table(["Function", "Gives"], [[f"`{function.signature}`", function.help] for function in FUNCTIONS.values()])


def commands():
    return "\n".join(command_section(name, command) for name, command in program.commands.items())


def command_section(name, command):
    context = click.Context(command, info_name=f"rowsift {name}")
    usage = " ".join(["rowsift", name, *command.collect_usage_pieces(context)])
    section = f"## {name}\n\n`{usage}`\n\n{command.help}\n"
    rows = []
    for option in command.params:
        if isinstance(option, click.Option) and option.name not in READ_OPTIONS and not option.hidden:
            flags, meaning = option.get_help_record(context)
            rows.append([f"`{flags}`", meaning])
    if rows:
        section += "\n" + table(["Option", "Meaning"], rows)
    return section


def api():
    members = {name: getattr(rowsift, name) for name in rowsift.__all__}
    for name, member in vars(rowsift.Cleaned).items():
        if not name.startswith("_"):
            members[f"Cleaned.{name}"] = member
    rows = [[f"`{name}{parameters_of(member)}`", " ".join(member.__doc__.split())] for name, member in members.items()]
    return table(["Name", "What it is"], rows)


def parameters_of(member):
    """A function's parameters in parentheses, without their types. Anything else has none."""
    if not inspect.isfunction(member):
        return ""
    parameters = inspect.signature(member).parameters.values()
    untyped = [parameter.replace(annotation=parameter.empty) for parameter in parameters if parameter.name != "self"]
    return str(inspect.Signature(untyped))


def keys():
    sections = {}
    for entry in key_entries():
        shortcut = entry.shortcut
        shown_keys = as_code(shortcut.shown_keys, " ") if shortcut.keys else "from the menu"
        row = [shown_keys, shortcut.title, shortcut.help]
        if entry.where:
            row.append(entry.where)
        sections.setdefault(entry.heading, []).append(row)
    headings = ["Keys", "Command", "Notes", "Where"]
    return "\n".join(f"## {title}\n\n" + table(headings[: len(rows[0])], rows) for title, rows in sections.items())


PARTS = {part.__name__: part for part in (rules, settings, steps, types, formats, functions, commands, api, keys)}


def regenerated(text):
    def regenerate(found):
        content = PARTS[found["part"]](*found["argument"].split())
        return found["start"] + content + found["end"]

    return GENERATED.sub(regenerate, text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(regenerated(page.read_text("utf-8")), "utf-8")
