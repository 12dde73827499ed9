# Part of check-windows: what a user does with the installer and the installed app.
# shellcheck shell=bash disable=SC2154

profile=$WINEPREFIX/drive_c/users/$(id -un)
app="$profile/AppData/Local/Programs/kNN Desktop"
shortcut="$profile/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/kNN Desktop.lnk"
documents="$profile/My tables"
log=$profile/AppData/Local/knn-desktop/knn-desktop.log
classes='HKCU\Software\Classes'
own_files=("$app/mine.txt" "$app/_internal/mine.txt" "$documents/данные.csv" "$documents/проект 1.knn")

titled() { xdotool search --onlyvisible --name "$1"; }
screenshot() { import -window root "$scratch/screenshots/$1.png"; }
registry() { windows reg "$@" | tr -d '\r'; }
installer() { echo "$scratch"/source/dist/*-setup.exe; }
files_in() { (cd "$1" && find . -type f | sort); }

# The window's programs get no pipe, since Explorer gives them none.
launch() { HOME=$scratch/home wine "$@" </dev/null &>/dev/null; }

press_in() {
  retry titled "$1"
  xdotool windowactivate --sync "$(titled "$1" | tail -1)" key "${@:2}"
}

# Presses keys until the clipboard holds text that matches a pattern.
copies() {
  xdotool key "${@:2}"
  sleep 1
  copied=$(timeout 5 xclip -out -selection clipboard) && [[ $copied =~ $1 ]]
}

stage_install() {
  start_display
  unmerge_associations # which a failed run may have left
  check_installing
  check_upgrading
}

check_installing() {
  [[ -e $(installer) ]] || fail "$scratch has not had the build stage."
  # Wine lets any program write anywhere, so look at what the installer asks for and what it writes.
  grep -qa 'requestedExecutionLevel level="asInvoker"' "$(installer)" || fail "it asks to be elevated"
  registry add "$classes\.csv" /ve /d Other.Table /f >/dev/null
  registry add "$classes\.csv\OpenWithProgids" /v Other.Table /f >/dev/null

  launch "$(installer)" &
  local wizard=$!
  retry titled 'kNN Desktop Setup'
  sleep 1
  screenshot installer
  press_in 'kNN Desktop Setup' Return
  retry registry query "$classes\.knn"
  sleep 2
  screenshot installed
  press_in 'kNN Desktop Setup' Return # Finish, which starts the app
  wait "$wizard"
  retry titled '^kNN Desktop$'
  sleep 3
  screenshot welcome
  ! launch "$(installer)" /S || fail "the installer ran over the running app"
  close_window '^kNN Desktop$'

  [[ -e $shortcut ]] || fail "there is no Start menu entry"
  [[ $(registry query "$classes\.csv" /ve) == *Other.Table* ]] || fail ".csv lost its default program"
  local machine
  machine=$(registry query 'HKLM\Software' /s)
  [[ $machine != *kNN* ]] || fail "it wrote to the machine's part of the registry"
  echo "Installed for one user, in $(du -s --si --apparent-size "$app" | cut -f1)B"
}

# The older copy is this one with a library more, which its uninstaller lists and the new one does not.
check_upgrading() {
  local older=$scratch/older
  rm -rf "$older"
  mkdir -p "$older/build" "$older/dist/knn-desktop/_internal"
  cp "$scratch/source/build/icon.ico" "$older/build"
  touch "$older/dist/knn-desktop/_internal/older.dll"
  sed '/^  Delete "$INSTDIR\\knn.exe"/a Delete "$INSTDIR\\_internal\\older.dll"' \
    "$scratch/source/build/installer.nsi" >"$older/build/installer.nsi"
  makensis -V1 -INPUTCHARSET UTF8 "$older/build/installer.nsi"
  echo mine | tee "$app/mine.txt" >"$app/_internal/mine.txt"

  launch "$older"/dist/*-setup.exe /S
  [[ -e $app/_internal/older.dll ]] || fail "the older copy was not installed"
  launch "$(installer)" /S
  diff <(files_in "$scratch/source/dist/knn-desktop") \
    <(files_in "$app" | grep -vE '/(mine.txt|uninstall.exe)$') || fail "the upgrade left other files"
  echo "An upgrade removed the older copy's library"
}

stage_command() {
  start_display
  windows_python "$(windows_path "$root/packaging/check_command.py")" "$(windows_path "$app/knn.exe")"
}

# Clicks at a place given in hundredths of the window.
click_in() {
  local window WIDTH HEIGHT
  window=$(titled "$1")
  eval "$(xdotool getwindowgeometry --shell "$window")"
  xdotool windowactivate --sync "$window"
  xdotool mousemove --window "$window" $((WIDTH * $2 / 100)) $((HEIGHT * $3 / 100)) click 1
}

# Clicks, and checks the answer that the app then copies.
check_click() {
  click_in "$1" "$2" "$3"
  retry copies "^$4: " ctrl+shift+c
  echo "A click gave ${copied%%$'\n'*}"
}

close_window() {
  local process
  process=$(xdotool getwindowpid "$(titled "$1")")
  press_in "$1" ctrl+q
  retry has_ended "$process"
}

# If the app asks whether to save, this chooses Discard.
has_ended() {
  if [[ -e /proc/$1/exe ]] && sleep 1 && titled '^kNN Desktop$'; then xdotool key Tab space; fi
  [[ ! -e /proc/$1/exe ]]
}

# Windows merges the user's associations with the machine's. Wine 8 reads only the machine's, so the
# installer's keys are copied there, as they stand, while the files are opened.
merged_keys=(.knn kNNDesktop.Project kNNDesktop.Table)

merge_associations() {
  for key in "${merged_keys[@]}"; do
    registry copy "$classes\\$key" "HKLM\Software\Classes\\$key" /s /f >/dev/null
  done
}

unmerge_associations() {
  for key in "${merged_keys[@]}"; do
    registry delete "HKLM\Software\Classes\\$key" /f >/dev/null || true
  done
}

stage_window() {
  start_display
  merge_associations
  mkdir -p "$documents"
  cp "$root/resources/samples/foods.csv" "$documents/данные.csv"
  cd "$documents"
  rm -f 'проект 1.knn'
  windows "$app/knn.exe" save данные.csv --k=3 -o 'проект 1.knn'

  # This is what "Open with" does. Wherever the plot lies, sweet and soft is down and to the right.
  registry query "$classes\.csv\OpenWithProgids" /v kNNDesktop.Table >/dev/null
  launch start /progidopen kNNDesktop.Table "$documents/данные.csv" &
  retry titled '^данные.csv'
  sleep 3
  screenshot table
  click_in '^данные.csv' 90 19 # food_type, under "What do you want to predict?"
  sleep 3
  check_click '^данные.csv' 35 25 vegetable
  check_click '^данные.csv' 62 45 fruit
  screenshot click
  close_window '^данные.csv'

  # This is what a double-click does.
  launch start /unix "$documents/проект 1.knn" &
  retry titled '^проект 1.knn'
  sleep 3
  check_click '^проект 1.knn' 35 25 vegetable
  screenshot project
  press_in '^проект 1.knn' ctrl+s
  retry test 'проект 1.knn' -nt "$scratch/screenshots/project.png"
  close_window '^проект 1.knn'
  unmerge_associations
  [[ -e $log ]] || fail "the app keeps no log at $log"
  ! grep . "$log" || fail "the app logged an error"
  echo "Screenshots are in $scratch/screenshots"
}

stage_uninstall() {
  start_display
  [[ -e $app/uninstall.exe ]] || fail "$scratch has not had the install stage."
  local before left
  before=$(sha256sum "${own_files[@]}" "$log")
  launch "$app/uninstall.exe" /S # It goes on from a copy of itself, and removes its entry last.
  retry is_unlisted
  [[ $(sha256sum "${own_files[@]}" "$log") == "$before" ]] || fail "it touched the user's files"
  left=$(cd "$app" && find . -mindepth 1 | sort | xargs)
  [[ $left == './_internal ./_internal/mine.txt ./mine.txt' ]] || fail "it left $left"
  [[ ! -e $shortcut ]] || fail "it left the Start menu entry"
  left=$(registry query "$classes" /s)
  [[ $left != *kNNDesktop* && $left != *.knn* ]] || fail "it left an association"
  [[ $(grep -c Other.Table <<<"$left") == 2 ]] || fail "it removed another program's association"
  rm -r "$app"
  echo "Only the user's files are left"
}

is_unlisted() { ! registry query 'HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\knn-desktop'; }
