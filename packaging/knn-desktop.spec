# PyInstaller's recipe for one folder with the window and `knn`. build.py draws the icons and runs it.
import sys
from pathlib import Path

from contents import chardet_modules, licences, picture_modules, trimmed, unused_modules
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from knn_desktop import __version__
from knn_desktop.data.read.reading import SUFFIXES

root = Path(SPECPATH).parent
icon = {"win32": f"{root}/build/icon.ico", "darwin": f"{root}/build/icon.icns"}.get(sys.platform)

found = Analysis(
    ["start.py"],
    pathex=[root],
    # Some of ours are imported by name, and chardet's from its compiled code.
    hiddenimports=[*collect_submodules("knn_desktop"), *chardet_modules(), *picture_modules()],
    datas=[
        (root / "resources", "knn_desktop/resources"),
        *collect_data_files("chardet"),
        *copy_metadata("huggingface_hub", recursive=True),  # It asks which libraries it has.
    ],
    excludes=unused_modules(),
)
modules = PYZ(found.pure)
programs = [
    EXE(modules, found.scripts, name=name, console=console, icon=icon, exclude_binaries=True)
    for name, console in (("knn-desktop", False), ("knn", True))
]
binaries = trimmed(found.binaries)
folder = COLLECT(
    *programs, binaries, trimmed(found.datas), licences(found.pure, binaries), name="knn-desktop"
)

if sys.platform == "darwin":
    identifier = "app.knn-desktop"
    BUNDLE(
        folder,
        name="kNN Desktop.app",
        icon=icon,
        version=__version__,
        bundle_identifier=identifier,
        info_plist={
            # Both would otherwise be taken from `knn`, the console program.
            "CFBundleExecutable": "knn-desktop",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "kNN Desktop project",
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [f"{identifier}.project"],
                },
                {
                    "CFBundleTypeName": "Table",
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "Alternate",
                    "CFBundleTypeExtensions": [suffix[1:] for suffix in SUFFIXES],
                },
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": f"{identifier}.project",
                    "UTTypeDescription": "kNN Desktop project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["knn"]},
                }
            ],
        },
    )
