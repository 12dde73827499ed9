"""The window has a light theme and a dark one."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from knn_desktop.app.state.samples import RESOURCES


@dataclass(frozen=True)
class Theme:
    is_dark: bool
    window: str
    surface: str
    text: str
    muted: str
    faint: str
    line: str
    edge: str
    hover: str
    selection: str
    accent: str
    on_accent: str
    tint: str
    alarm: str
    danger: str


LIGHT = Theme(
    is_dark=False,
    window="#f5f6f8",
    surface="#ffffff",
    text="#1c2330",
    muted="#5d6778",
    faint="#9aa3b2",
    line="#e1e4ea",
    edge="#cbd0d9",
    hover="#e9ecf2",
    selection="#dbe8fd",
    accent="#2160d6",
    on_accent="#ffffff",
    tint="#fdf3d7",
    alarm="#fde3e1",
    danger="#b92b22",
)
DARK = Theme(
    is_dark=True,
    window="#1f2229",
    surface="#16181d",
    text="#e4e7ed",
    muted="#9ca5b5",
    faint="#666f7f",
    line="#30353f",
    edge="#434a57",
    hover="#2b303a",
    selection="#23395f",
    accent="#5f9bff",
    on_accent="#0d1524",
    tint="#3a3320",
    alarm="#4a2524",
    danger="#ff8f85",
)
CHOICES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}

_current: Theme | None = None
_system_palette_is_dark = False


def theme() -> Theme:
    return _current or LIGHT


def icon(name: str) -> QIcon:
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))


def translucent(colour: str | QColor, opacity: float) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(opacity)
    return faded


def apply_theme(choice: str) -> None:
    global _current, _system_palette_is_dark
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if _current is None:
        _system_palette_is_dark = app.palette().window().color().lightness() < 128
        app.setStyle("Fusion")
    scheme = QGuiApplication.styleHints().colorScheme()
    unknown = scheme is Qt.ColorScheme.Unknown  # as on bare X11, where only the palette tells
    system_is_dark = scheme is Qt.ColorScheme.Dark or (unknown and _system_palette_is_dark)
    system = DARK if system_is_dark else LIGHT
    wanted = {"light": LIGHT, "dark": DARK}.get(choice, system)
    if wanted is not _current:
        _current = wanted
        app.setPalette(_palette(wanted))
        sheet = Template((RESOURCES / "style" / "window.qss").read_text(encoding="utf-8"))
        app.setStyleSheet(sheet.substitute(asdict(wanted), icons=(RESOURCES / "icons").as_posix()))


def _palette(colours: Theme) -> QPalette:
    palette = QPalette(QColor(colours.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (colours.window, (role.Window, role.Button, role.AlternateBase)),
        (colours.surface, (role.Base, role.ToolTipBase)),
        (colours.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (colours.text, (role.HighlightedText,)),
        (colours.selection, (role.Highlight,)),
        (colours.faint, (role.PlaceholderText,)),
        (colours.accent, (role.Link, role.Accent)),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in role.Text, role.WindowText, role.ButtonText:
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(colours.faint))
    return palette
