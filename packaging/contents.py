"""What the bundle leaves out, and the licences of what it keeps."""

import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

Entry = tuple[str, str, str]  # PyInstaller's: the name in the bundle, the source, the kind

# The product uses scipy's optimize, spatial, special and sparse.linalg, which import the rest.
_SCIPY_KEPT = {"constants", "fft", "linalg", "optimize", "sparse", "spatial", "special"}
_UNUSED_QT = re.compile(
    r"Qt6?(Egl|Network|Pdf|Qml|Quick|VirtualKeyboard|Wayland|WlShell)|/translations/|opengl32sw"
    r"|/plugins/(?!(\w+/)(lib)?(qxcb|qwindows|qcocoa|qoffscreen|qsvg|qsvgicon|qxdgdesktopportal"
    r"|qjpeg|(compose|ibus)platforminputcontextplugin)\.)"
)
_UNUSED_HUB = re.compile(r"huggingface_hub\.(cli|inference|serialization|_webhooks|_oauth)")
# The hub takes a library's metadata for a sign that it can be imported.
_UNUSED_METADATA = re.compile("hf_xet-")
# Windows 10 has these, and always uses its own.
_WINDOWS_RUNTIME = re.compile(r"(?i)ucrtbase\.dll|api-ms-win-")
# Small libraries that many Linux desktops lack, or have in another version.
_CARRIED = re.compile(
    r"lib(python|ffi|bz2|sqlite3|ssl|crypto|xcb-(cursor|icccm|image|keysyms|render-util|util))"
)


def unused_modules() -> list[str]:
    """Modules that our libraries import only for features that we never ask of them."""
    import scipy

    return [
        *(f"scipy.{part}" for part in set(scipy.submodules) - _SCIPY_KEPT),
        *(f"PySide6.Qt{part}" for part in ("DBus", "Network", "UiTools")),
        *("pygments", "rich", "setuptools", "_distutils_hack"),
        *("curses", "readline", "tkinter", "PIL.ImageQt", "PIL.ImageTk"),
        *("PIL._imagingft", "PIL._imagingcms", "PIL._imagingtk"),  # fonts and colour profiles
        *("hf_xet", "yaml._yaml"),  # The hub can fetch one file without them.
        *("sklearn", "knn_desktop.estimators"),
    ]


def chardet_modules() -> list[str]:
    """Return chardet's modules, with the compiled one whose name changes with each release."""
    files = distribution("chardet").files or ()
    code = (file for file in files if file.suffix in (".py", ".so", ".pyd"))
    names = {".".join([*file.parts[:-1], file.name.partition(".")[0]]) for file in code}
    return sorted(name.removesuffix(".__init__") for name in names if "__main__" not in name)


def picture_modules() -> list[str]:
    """Return the modules that are imported by name, or only for the model for photographs."""
    from PyInstaller.utils.hooks import collect_submodules

    formats = "Avif", "Bmp", "Gif", "Jpeg", "Mpo", "Png", "Ppm", "Tiff", "WebP"
    hub = collect_submodules("huggingface_hub", lambda name: not _UNUSED_HUB.match(name))
    return [*(f"PIL.{name}ImagePlugin" for name in formats), *hub, "safetensors.numpy", "ssl"]


def trimmed(entries: Iterable[Entry]) -> list[Entry]:
    return [
        (name, source, kind)
        for name, source, kind in entries
        if not _UNUSED_QT.search(Path(name).as_posix())
        and not _UNUSED_METADATA.match(name)
        and not _WINDOWS_RUNTIME.match(Path(name).name)
        and (not _is_system_library(name, source) or _CARRIED.match(name))
    ]


def licences(modules: Iterable[Entry], binaries: Iterable[Entry]) -> list[Entry]:
    files = [*_python_licences(modules), *_system_licences(binaries)]
    files += [(path.name, path) for path in Path(__file__).with_name("licences").iterdir()]
    return [(f"licences/{name}", str(path), "DATA") for name, path in files]


def _is_system_library(name: str, source: str) -> bool:
    return name.startswith("lib") and source.startswith(("/lib", "/usr/lib"))


def _python_licences(modules: Iterable[Entry]) -> Iterator[tuple[str, Path]]:
    homes = (Path(home, "LICENSE.txt") for home in (sysconfig.get_path("stdlib"), sys.base_prefix))
    yield "python/LICENSE.txt", next(path for path in homes if path.exists())
    owners = packages_distributions()
    names = {owner for module, _, _ in modules for owner in owners.get(module, ())}
    for name in names | {"pyinstaller"}:  # whose launcher starts the programs
        for file in distribution(name).files or ():
            folder, _, inside = file.as_posix().partition("/")
            if folder.endswith(".dist-info") and re.search("(?i)licen[cs]e|copying", inside):
                yield f"{name}/{inside.removeprefix('licenses/')}", Path(file.locate())


def _system_licences(binaries: Iterable[Entry]) -> Iterator[tuple[str, Path]]:
    for name, source, _ in binaries:
        if _is_system_library(name, source):
            owner = subprocess.check_output(["dpkg", "--search", f"*/{name}"], text=True)
            package = owner.partition(":")[0]
            yield f"{package}/copyright", Path("/usr/share/doc", package, "copyright")
