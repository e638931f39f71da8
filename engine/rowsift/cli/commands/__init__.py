"""The commands that need no screen. To add one, write its module and list it here."""

from rowsift.cli.commands import completion, diff, duplicates, query, run, samples, schema, suggest

COMMANDS = (
    run.run,
    query.query,
    diff.diff,
    duplicates.duplicates,
    suggest.suggest,
    schema.schema,
    samples.samples,
    completion.completion,
)
