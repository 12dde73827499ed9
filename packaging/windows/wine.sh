# Part of check-windows: a Windows Python under Wine, all inside the scratch folder.
# shellcheck shell=bash disable=SC2154

python=$scratch/python
export WINEPREFIX=$scratch/prefix WINEARCH=win64 WINEDEBUG=-all LC_ALL=C.UTF-8
# Without these, Wine would ask to download .NET and a browser, add to the desktop's menus, and
# wait for a click after a crash.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase,mscms=n,b'
system32=$WINEPREFIX/drive_c/windows/system32
# The parts of Windows that Wine 8 lacks, in whole or in part. They must never reach the bundle.
stand_ins=(ucrtbase bcryptprimitives icuuc mscms)
unset PYTHONPATH PYTHONHOME PYTHONUTF8 PYTHONDONTWRITEBYTECODE QT_QPA_PLATFORM DISPLAY WAYLAND_DISPLAY

windows_path() { echo "Z:$(realpath "$1" | tr / '\\')"; }

# Wine's Python starts only with pipes for its output. A home of its own keeps Wine out of the real one.
windows() { HOME=$scratch/home wine "$@" </dev/null 2>&1 | cat; }

windows_python() {
  WINEPATH="$(windows_path "$python");$(windows_path "$python/Library/bin")" \
    windows "$python/python.exe" "$@"
}

# This ends the programs of the scratch folder's Wine, and of no other.
stop_wine() {
  if [[ -d $WINEPREFIX ]]; then wineserver --kill || true; fi
}

start_display() {
  [[ -z ${DISPLAY:-} ]] || return 0
  rm -f "$scratch/display" "$scratch/managed"
  Xvfb -displayfd 3 -screen 0 1440x900x24 -nolisten tcp -noreset 3>"$scratch/display" &
  retry test -s "$scratch/display"
  DISPLAY=:$(<"$scratch/display")
  export DISPLAY
  HOME=$scratch/home openbox --startup "touch '$scratch/managed'" &>/dev/null &
  retry test -e "$scratch/managed"
  [[ ! -d $system32 ]] || keep_wine_running
}

# Wine's own services would otherwise start for each command, and hold its pipe open.
keep_wine_running() {
  wineserver --persistent
  HOME=$scratch/home wine wineboot &>/dev/null </dev/null
}

install_debian_packages() {
  local package missing=() as_root=()
  for package in wine wine64 nsis binutils xvfb openbox xdotool xclip imagemagick fonts-dejavu-core; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -y -qq --no-install-recommends install "${missing[@]}" >/dev/null
}

from_conda_forge() {
  command -v micromamba >/dev/null || fail "micromamba is needed, to fetch a Windows Python.
It is a single program. Unpack bin/micromamba from conda-forge's linux-64 package of that name, or
see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  micromamba create --quiet --yes --root-prefix "$scratch/mamba" \
    --override-channels --channel conda-forge "$@"
}

PATH=$PATH:$scratch/tools/bin
install_python() {
  command -v uv >/dev/null || from_conda_forge --prefix "$scratch/tools" uv
  [[ -e $python/python.exe ]] || from_conda_forge --prefix "$python" --platform win-64 python=3.12
  rm -rf "${python:?}/lib"     # Wine would confuse this stray folder with Lib.
  rm -f "$python/DLLs/_wmi.pyd" # Wine lacks what it calls, and Python can do without it.
  gather_licences >"$python/LICENSE.txt"
}

# The bundle takes Python's licence file. In other builds, that covers the libraries that Python brings.
gather_licences() {
  local file
  find "$scratch/mamba/pkgs" -type f -path '*/info/licenses/*' | sort |
    grep -E '/(python|bzip2|lib[a-z]+|openssl|vc14_runtime)-[0-9]' | grep -viE '\.(rtf|docx)$' |
    while read -r file; do
      printf '\n==== %s\n\n' "$(basename "${file%/info/*}")"
      cat "$file"
    done
}

uv_for_windows() {
  uv pip "$@" --quiet --python-platform x86_64-pc-windows-msvc --python-version 3.12 \
    --target "$python/Lib/site-packages"
}

# Installs exactly the locked libraries, of the groups that the options for `uv export` choose.
install_libraries() {
  uv export --project "$root" --quiet --frozen --no-emit-project "$@" \
    --output-file "$scratch/requirements.txt"
  uv_for_windows sync --only-binary :all: "$scratch/requirements.txt"
}

# Installs the project in the current folder as editable, under the path by which Wine knows it.
install_project() {
  uv_for_windows install --no-deps --reinstall --editable .
  sed -i "s|'/|'Z:/|g" "$python"/Lib/site-packages/__editable___knn_desktop_*_finder.py
}

make_prefix() {
  mkdir -p "$scratch/home" "$WINEPREFIX"
  [[ -d $system32 ]] || keep_wine_running
  windows winecfg -v win10

  # numpy needs crealf, which Microsoft's own C runtime has.
  cp --remove-destination "$python/ucrtbase.dll" "$system32"
  echo 'ProcessPrng = advapi32.SystemFunction036' | make_library bcryptprimitives
  local qt=$python/Lib/site-packages/PySide6
  imported_names "$qt/Qt6Core.dll" icuuc | sed 's/$/ = zero/' | make_library icuuc
  imported_names "$qt/plugins/platforms/qwindows.dll" mscms | sed 's/$/ = zero/' | make_library mscms
}

# Lists the functions that a program takes from one library.
imported_names() {
  objdump -p "$1" | awk -v wanted="$2.dll" '
    /DLL Name:/ { inside = $3 == wanted }
    NF == 0 { inside = 0 }
    inside && $2 ~ /^[0-9]+$/ { print $3 }'
}

# Makes a library with the exports on standard input. `zero` is a function that returns 0.
make_library() {
  local stem=$scratch/$1
  { echo EXPORTS && cat; } >"$stem.def"
  printf '.globl zero\nzero: xor %%eax, %%eax\nret\n' | as --64 -o "$stem.o"
  objcopy -O pe-x86-64 -j .text "$stem.o"
  rm -f "$system32/$1.dll"
  ld -m i386pep --shared -e 0 -o "$system32/$1.dll" "$stem.o" "$stem.def"
  rm "$stem.o" "$stem.def"
}
