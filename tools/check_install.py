"""Install from a wheel with no network, and from a git URL, then use each outside the checkout.

    python -m tools.check_install

Both come from the last commit, so a file that was never committed fails the check.
"""

import re
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.project.installation import ROOT, Installation, Visitor


def pip(python: Path | str, *arguments: object) -> None:
    command = [python, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments]
    subprocess.run(list(map(str, command)), check=True)


def install(folder: Path, *arguments: object) -> Path:
    venv.create(folder, with_pip=True)
    programs = folder / ("Scripts" if sys.platform == "win32" else "bin")
    pip(programs / "python", "install", *arguments)
    return programs / "roundhouse"


def check_pages(visitor: Visitor) -> None:
    """Every page in the menu is in Chinese, and all the files that it names are served."""
    home = visitor.get("/")
    assert "检修路径" in home.text, "the Chinese catalogues are missing"
    files = set()
    for path in sorted(set(re.findall(r'href="(/d/1/[a-z/-]*)"', home.text))):
        page = visitor.get(path)
        assert page.ok, path
        files.update(re.findall(r'(?:href|src)="(/static/[^"]+)"', page.text))
    assert any(file.endswith("site.css") for file in files)
    for file in files:
        assert visitor.get(file).ok, file


def check_program(program: Path, folder: Path) -> None:
    with Installation(folder, program=[program]) as site:
        demo = site.serve("--language", "zh", command="demo")
        visitor = Visitor(demo.url, "zh-CN")
        assert visitor.sign_in("admin", demo.wait_for(r"\nadmin +(\S+) "))
        check_pages(visitor)

        server = site.serve()
        visitor = Visitor(server.url, "zh-CN").become_first_admin(server.first_admin_path)
        check_pages(visitor)
        assert site.json("paths")["records"] == 0, "the demo's data reached the real installation"


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        wheels, git_url = folder / "wheels", f"git+{ROOT.as_uri()}"
        subprocess.run(["git", "clone", "--quiet", ROOT, folder / "source"], check=True)
        pip(sys.executable, "wheel", "--wheel-dir", wheels, folder / "source")
        (wheel,) = wheels.glob("roundhouse-*.whl")
        ways = {"wheel": ["--no-index", "--find-links", wheels, wheel], "git-url": [git_url]}
        for way, arguments in ways.items():
            check_program(install(folder / way, *arguments), folder / f"{way}-data")
            print(f"Installed from the {way}: demo and serve work.")


if __name__ == "__main__":
    main()
