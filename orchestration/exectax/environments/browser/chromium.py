"""Finds a Chromium. Run as a module, it installs one when there is none."""

import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from exectax.errors import InputError

SETTING = "EXECTAX_CHROMIUM"
PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
DOWNLOAD = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
PACKAGES = {
    "apt-get": "apt-get update && apt-get install -y chromium",
    "dnf": "dnf install -y chromium",
    "pacman": "pacman -S --noconfirm chromium",
}


def find_chromium() -> str:
    if path := _installed():
        return path
    raise InputError(f"No Chromium was found. Set {SETTING} to one, or install it: {_command_to_type()}")


def install_chromium() -> str:
    if path := _installed():
        return path
    is_root = sys.platform == "linux" and os.geteuid() == 0
    download = subprocess.run([*DOWNLOAD, "--with-deps"] if is_root else DOWNLOAD, check=False)
    if download.returncode and is_root and (package := _package_command()):
        subprocess.run(["/bin/sh", "-c", package], check=False)
    return find_chromium()


def _installed() -> str | None:
    if setting := os.environ.get(SETTING):
        if path := shutil.which(setting):
            return path
        raise InputError(f"{SETTING} is '{setting}', which is not a program. Correct it or unset it.")
    if path := next(filter(None, map(shutil.which, PROGRAMS)), None):
        return path
    # Playwright's blocking API refuses a thread that runs an event loop, as the caller's may.
    with ThreadPoolExecutor(1) as thread:
        return shutil.which(thread.submit(_download_path).result())


def _download_path() -> str:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        return playwright.chromium.executable_path


def _package_command() -> str | None:
    return next((command for manager, command in PACKAGES.items() if shutil.which(manager)), None)


def _command_to_type() -> str:
    package = _package_command()
    return f"sudo sh -c {shlex.quote(package)}" if package else shlex.join(DOWNLOAD)


if __name__ == "__main__":
    try:
        install_chromium()
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
