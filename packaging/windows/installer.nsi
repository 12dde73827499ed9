; For NSIS 3.08 or later, once build.py has filled in the Jinja fields and put it in build/.
; Everything is installed for one user, so that no administrator is needed.

; Debian's NSIS can make a 64-bit installer, which runs without 32-bit Wine. The one for Windows cannot.
!if /FileExists "${NSISDIR}/Stubs/zlib-amd64-unicode"
  Target amd64-unicode
!else
  Target x86-unicode
!endif

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define CLASSES "Software\Classes"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\knn-desktop"
!define SHORTCUT "$SMPROGRAMS\kNN Desktop.lnk"
!define PROGRAM "$INSTDIR\knn-desktop.exe"
!define ASSOCIATIONS_CHANGED 0x08000000

Name "kNN Desktop"
BrandingText "kNN Desktop {{ version }}"
OutFile "..\dist\{{ release }}-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\kNN Desktop"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor zlib
AllowSkipFiles off

!define MUI_ICON icon.ico
!define MUI_UNICON icon.ico
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!define MUI_FINISHPAGE_RUN_TEXT "Start kNN Desktop"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse TEXT
  MessageBox MB_OK|MB_ICONSTOP "${TEXT}" /SD IDOK
  SetErrorLevel 2
  Quit
!macroend

; A running program cannot be opened for writing, and would be left half removed.
!macro WaitUntilClosed FILE
  ${DoWhile} ${FileExists} "${FILE}"
    ClearErrors
    FileOpen $1 "${FILE}" a
    ${IfNot} ${Errors}
      FileClose $1
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "kNN Desktop is running. Close it, then choose Retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro AnnounceAssociations
  System::Call "shell32::SHChangeNotify(i ${ASSOCIATIONS_CHANGED}, i 0, p 0, p 0)"
!macroend

; DeleteRegKey's /ifempty overlooks values in some versions of NSIS, and they may be another program's.
!macro DeleteKeyIfEmpty KEY
  ClearErrors
  EnumRegValue $0 HKCU "${KEY}" 0
  ${If} ${Errors}
    DeleteRegKey /ifempty HKCU "${KEY}"
  ${EndIf}
!macroend

Function .onInit
  ${IfNot} ${RunningX64}
  ${OrIfNot} ${AtLeastBuild} 17763
    !insertmacro Refuse "kNN Desktop needs 64-bit Windows 10, version 1809 or later."
  ${EndIf}
FunctionEnd

; Only the older copy's own uninstaller knows its files, and none of its libraries may stay.
Section "Remove an older copy"
  ReadRegStr $0 HKCU "${ENTRY}" InstallLocation
  ${If} $0 != ""
  ${AndIf} ${FileExists} "$0\uninstall.exe"
    !insertmacro WaitUntilClosed "$0\knn-desktop.exe"
    !insertmacro WaitUntilClosed "$0\knn.exe"
    DetailPrint "Removing the older copy"
    ClearErrors
    ExecWait '"$0\uninstall.exe" /S _?=$0' $1
    ${If} ${Errors}
    ${OrIf} $1 != 0
      !insertmacro Refuse "The older copy in $0 could not be removed."
    ${EndIf}
    Delete "$0\uninstall.exe"
    RMDir "$0"
  ${EndIf}
SectionEnd

Section "Install"
  ; The uninstaller comes first, so that an installation that stops halfway can be removed too.
  SetOutPath "$INSTDIR"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  WriteRegStr HKCU "${ENTRY}" DisplayName "kNN Desktop"
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "{{ version }}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "${PROGRAM}"
  WriteRegStr HKCU "${ENTRY}" Publisher "The kNN Desktop developers"
  WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${ENTRY}" EstimatedSize {{ kilobytes }}
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1

  File /r "..\dist\knn-desktop\*"
  CreateShortcut "${SHORTCUT}" "${PROGRAM}"
{% for kind in ("Project", "Table") %}
  WriteRegStr HKCU "${CLASSES}\kNNDesktop.{{ kind }}" "" "kNN Desktop {{ kind | lower }}"
  WriteRegStr HKCU "${CLASSES}\kNNDesktop.{{ kind }}\DefaultIcon" "" "${PROGRAM},0"
  WriteRegStr HKCU "${CLASSES}\kNNDesktop.{{ kind }}\shell\open" FriendlyAppName "kNN Desktop"
  WriteRegStr HKCU "${CLASSES}\kNNDesktop.{{ kind }}\shell\open\command" "" '"${PROGRAM}" "%1"'
{%- endfor %}
  WriteRegStr HKCU "${CLASSES}\.knn" "" kNNDesktop.Project
  ; Tables gain an entry under "Open with", and keep their default program.
{%- for suffix in suffixes %}
  WriteRegStr HKCU "${CLASSES}\{{ suffix }}\OpenWithProgids" kNNDesktop.Table ""
{%- endfor %}
  !insertmacro AnnounceAssociations
SectionEnd

Section "Uninstall"
  !insertmacro WaitUntilClosed "${PROGRAM}"
  !insertmacro WaitUntilClosed "$INSTDIR\knn.exe"

  ; Each file is named, and a folder goes only if it is empty, so the user's own files stay.
{%- for file in files %}
  Delete "$INSTDIR\{{ file | replace("$", "$$") }}"
{%- endfor %}
{%- for folder in folders %}
  RMDir "$INSTDIR\{{ folder | replace("$", "$$") }}"
{%- endfor %}
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "${SHORTCUT}"

  ReadRegStr $0 HKCU "${CLASSES}\.knn" ""
  ${If} $0 == kNNDesktop.Project
    DeleteRegValue HKCU "${CLASSES}\.knn" ""
    !insertmacro DeleteKeyIfEmpty "${CLASSES}\.knn"
  ${EndIf}
{%- for suffix in suffixes %}
  DeleteRegValue HKCU "${CLASSES}\{{ suffix }}\OpenWithProgids" kNNDesktop.Table
  !insertmacro DeleteKeyIfEmpty "${CLASSES}\{{ suffix }}\OpenWithProgids"
  !insertmacro DeleteKeyIfEmpty "${CLASSES}\{{ suffix }}"
{%- endfor %}
  DeleteRegKey HKCU "${CLASSES}\kNNDesktop.Project"
  DeleteRegKey HKCU "${CLASSES}\kNNDesktop.Table"
  DeleteRegKey HKCU "${ENTRY}"
  !insertmacro AnnounceAssociations
SectionEnd
