"""The Chromium on the PATH, with none of its own traffic, for the tests and the pictures."""

import shutil

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


def launch(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
