"""A real Chromium for tests and benchmarks."""

import os
import shutil

from axe_playwright_python.sync_playwright import Axe

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def chromium_path():
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, filter(None, names))), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)


def accessibility_faults(page):
    return [
        f"{violation['id']}: {node['html'][:160]}"
        for violation in Axe().run(page).response["violations"]
        for node in violation["nodes"][:3]
    ]
