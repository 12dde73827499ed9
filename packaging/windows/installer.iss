; For Inno Setup 6.3 or later, once build.py has filled in the Jinja fields.

[Setup]
AppId=knn-desktop
AppName=kNN Desktop
AppVersion={{ version }}
AppPublisher=The kNN Desktop developers
DefaultDirName={autopf}\kNN Desktop
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
ChangesAssociations=yes
WizardStyle=modern
SolidCompression=yes
SourceDir={{ root }}
SetupIconFile=build\icon.ico
UninstallDisplayIcon={app}\knn-desktop.exe
OutputDir=dist
OutputBaseFilename={{ release }}-setup

[InstallDelete]
; An upgrade must not load the last release's libraries.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "dist\knn-desktop\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\kNN Desktop"; Filename: "{app}\knn-desktop.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.knn"; ValueType: string; ValueData: "kNNDesktop.Project"; Flags: uninsdeletevalue uninsdeletekeyifempty
{%- for kind in ("Project", "Table") %}
Root: HKA; Subkey: "Software\Classes\kNNDesktop.{{ kind }}"; ValueType: string; ValueData: "kNN Desktop {{ kind | lower }}"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\kNNDesktop.{{ kind }}\DefaultIcon"; ValueType: string; ValueData: "{app}\knn-desktop.exe,0"
Root: HKA; Subkey: "Software\Classes\kNNDesktop.{{ kind }}\shell\open"; ValueType: string; ValueName: "FriendlyAppName"; ValueData: "kNN Desktop"
Root: HKA; Subkey: "Software\Classes\kNNDesktop.{{ kind }}\shell\open\command"; ValueType: string; ValueData: """{app}\knn-desktop.exe"" ""%1"""
{%- endfor %}
; Tables gain an entry under "Open with", and keep their default program.
{%- for suffix in suffixes %}
Root: HKA; Subkey: "Software\Classes\{{ suffix }}\OpenWithProgids"; ValueType: string; ValueName: "kNNDesktop.Table"; ValueData: ""; Flags: uninsdeletevalue
{%- endfor %}

[Run]
Filename: "{app}\knn-desktop.exe"; Description: "Start kNN Desktop"; Flags: nowait postinstall skipifsilent
