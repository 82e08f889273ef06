"""A hook of MkDocs, which ends the page on the commands with each one's own help."""

import click

from slopewise.cli.main import COMMANDS, slopewise


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri != "reference/commands.md":
        return markdown
    for name in COMMANDS:
        command = slopewise.get_command(None, name)
        text = command.get_help(click.Context(command, info_name=f"slopewise {name}"))
        markdown += f"\n## {name}\n\n```text\n{text}\n```\n"
    return markdown
