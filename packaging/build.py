"""Builds this platform's installer into dist/. See docs/install.md.

uv run --isolated --frozen --no-dev --group bundle packaging/build.py
"""

import platform
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

from jinja2 import Template
from PIL import Image
from PyInstaller.__main__ import run as pyinstaller
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from knn_desktop import __version__
from knn_desktop.data.read.reading import SUFFIXES

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
BUNDLE = DIST / "knn-desktop"
STAGE = BUILD / "stage"
ICON = ROOT / "resources/icons/knn-desktop.svg"
RELEASE = f"knn-desktop-{__version__}-{platform.system()}-{platform.machine()}".lower()
MAX_INSTALLED_MB = 350


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    return subprocess.check_output(command, cwd=cwd, text=True).strip()


def fill(template: str, target: Path, **values: object) -> None:
    text = Template((HERE / template).read_text("utf-8"), keep_trailing_newline=True)
    target.write_text(text.render(version=__version__, **values), "utf-8")


def draw_icons() -> None:
    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    image.save(str(BUILD / "large.png"))
    with Image.open(BUILD / "large.png") as large:
        large.save(BUILD / "icon.ico")
        large.save(BUILD / "icon.icns")
        large.resize((256, 256)).save(BUILD / "icon.png")


def installed_bytes(folder: Path) -> int:
    """Add up the files' sizes, counting one that has two names only once."""
    found = {path: path.lstat() for path in folder.rglob("*")}
    sizes = {one.st_ino if one.st_nlink > 1 else path: one.st_size for path, one in found.items()}
    return sum(sizes.values())


def share_the_program(folder: Path) -> None:
    """On Linux the two programs differ only in name, so one file of 20 MB serves as both."""
    (folder / "knn").unlink()
    (folder / "knn").hardlink_to(folder / "knn-desktop")


def check_size(folder: Path) -> None:
    megabytes = installed_bytes(folder) / 1e6
    print(f"{folder}: {megabytes:.0f} MB installed")
    if megabytes > MAX_INSTALLED_MB:
        sys.exit(f"That is over {MAX_INSTALLED_MB} MB. Leave more out in packaging/contents.py.")


def linux() -> None:
    # These have debug symbols. Stripping a library whose wheel was patched can break it.
    patterns = "libpython*.so*", "lib-dynload/*.so", "pyreadstat/*.so", "chardet/*.so"
    for path in (path for pattern in patterns for path in BUNDLE.rglob(pattern)):
        if b".debug_info" in path.read_bytes():
            run("strip", "--strip-debug", path)
    share_the_program(BUNDLE)
    check_size(BUNDLE)
    archive = DIST / f"{RELEASE}.tar.gz"
    run("tar", "--owner=0", "--group=0", "-czf", archive, BUNDLE.name, cwd=DIST)

    home = shutil.copytree(BUNDLE, STAGE / "opt/knn-desktop", symlinks=True)
    share_the_program(home)
    for source, target in (
        (HERE / "linux/knn-desktop.desktop", "applications/knn-desktop.desktop"),
        (HERE / "linux/knn-desktop.xml", "mime/packages/knn-desktop.xml"),
        (ICON, "icons/hicolor/scalable/apps/knn-desktop.svg"),
        (BUILD / "icon.png", "icons/hicolor/256x256/apps/knn-desktop.png"),
        (ROOT / "LICENSE", "doc/knn-desktop/copyright"),
    ):
        path = STAGE / "usr/share" / target
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, path)
    (STAGE / "usr/bin").mkdir()
    for program in "knn", "knn-desktop":
        (STAGE / "usr/bin" / program).symlink_to(f"/opt/knn-desktop/{program}")
    (STAGE / "DEBIAN").mkdir()
    fill(
        "linux/control",
        STAGE / "DEBIAN/control",
        architecture=run("dpkg", "--print-architecture"),
        kilobytes=run("du", "-sk", STAGE).split()[0],
        libraries=system_libraries(home),
    )
    run("chmod", "-R", "u=rwX,go=rX", STAGE)
    run("dpkg-deb", "--root-owner-group", "-Zzstd", "-z12", "--build", STAGE, DIST)


def system_libraries(home: Path) -> str:
    """The Debian packages, with their versions, that the binaries in `home` link to."""
    binaries = [path for path in home.rglob("*.so*") if not path.is_symlink()]
    (BUILD / "debian").mkdir()
    (BUILD / "debian/control").touch()  # dpkg-shlibdeps insists on one
    options = "-O", "--warnings=0", "--ignore-missing-info", f"-l{home}/_internal"
    line = run("dpkg-shlibdeps", *options, home / "knn", *binaries, cwd=BUILD)
    return line.removeprefix("shlibs:Depends=")


def windows() -> None:
    """Write the installer's script, which lists every file so that no other is uninstalled."""
    check_size(BUNDLE)
    paths = sorted(BUNDLE.rglob("*"), reverse=True)  # A folder comes after what it holds.
    fill(
        "windows/installer.nsi",
        BUILD / "installer.nsi",
        release=RELEASE,
        suffixes=SUFFIXES,
        kilobytes=installed_bytes(BUNDLE) // 1024,
        files=[path.relative_to(BUNDLE) for path in paths if path.is_file()],
        folders=[path.relative_to(BUNDLE) for path in paths if path.is_dir()],
    )


def macos() -> None:
    check_size(DIST / "kNN Desktop.app")
    run("ditto", DIST / "kNN Desktop.app", STAGE / "kNN Desktop.app")
    (STAGE / "Applications").symlink_to("/Applications")
    image = DIST / f"{RELEASE}.dmg"
    run("hdiutil", "create", "-ov", "-volname", "kNN Desktop", "-srcfolder", STAGE, image)


def main() -> None:
    parser = ArgumentParser(description="Build this platform's installer into dist/.")
    parser.add_argument(
        "--no-makensis", action="store_true", help="on Windows, stop at build/installer.nsi"
    )
    options = parser.parse_args()
    shutil.rmtree(BUILD, ignore_errors=True)
    STAGE.mkdir(parents=True)
    draw_icons()
    folders = f"--workpath={BUILD}", f"--distpath={DIST}"
    pyinstaller([str(HERE / "knn-desktop.spec"), "--noconfirm", "--log-level=WARN", *folders])
    {"linux": linux, "win32": windows, "darwin": macos}[sys.platform]()
    if sys.platform == "win32" and not options.no_makensis:
        makensis = shutil.which("makensis") or r"C:\Program Files (x86)\NSIS\makensis.exe"
        run(makensis, "-V2", "-INPUTCHARSET", "UTF8", BUILD / "installer.nsi")
    for path in DIST.glob(f"knn-desktop?{__version__}*"):
        print(f"{path}: {path.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
