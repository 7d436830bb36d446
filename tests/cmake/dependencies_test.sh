#!/usr/bin/env bash
# dependencies_test.sh SOURCE
# Runs tools/scripts/install_dependencies.sh with only stand-ins for the system's tools on PATH.
set -euo pipefail
script_under_test=$1/tools/scripts/install_dependencies.sh
with_terminal=$(command -v script) || exit 77

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

stand_in() {
  printf '#!%s\n%s\n' "$BASH" "$2" >"bin/$1"
  chmod +x "bin/$1"
}

# A user's machine that lacks only libfmt-dev.
new_machine() {
  rm -rf bin
  mkdir bin
  : >calls
  for tool in bash cat env grep sed; do ln -s "$(command -v "$tool")" bin/; done
  for tool in nvcc c++ make; do stand_in "$tool" :; done
  stand_in id 'echo 1000'
  stand_in cmake 'echo cmake version 3.25.1'
  stand_in dpkg-query '[[ $4 != libfmt-dev ]] && echo install ok installed'
  stand_in sudo 'echo -n "sudo " >>calls; exec "$@"'
  stand_in apt-get 'echo "apt-get $*" >>calls'
}

without_cmake() {
  rm bin/cmake
  stand_in apt-cache "echo '  Candidate: $1'"
}

run=(env -i PATH="$work/bin" "$BASH" "$script_under_test")
piped() { "${run[@]}" <<<y; }
typing() { SHELL=$BASH "$with_terminal" -qec "${run[*]@Q}" /dev/null <<<"$1"; }

# expect CODE TEXT CALLS COMMAND...
expect() {
  local wanted=$1 text=$2 calls=$3 code=0
  shift 3
  "$@" >output 2>&1 || code=$?
  if [[ $code != "$wanted" || $(<calls) != "$calls" || $(<output) != *"$text"* ]]; then
    cat output calls
    echo "FAILED at line ${BASH_LINENO[0]}: exit code $code. Expected $wanted, '$text', and the calls '$calls'"
    exit 1
  fi
  : >calls
}

update='apt-get update -qq' install='apt-get install -y -qq'

new_machine
expect 0 'sudo apt-get install libfmt-dev' '' piped
for answer in n ''; do expect 0 'Going on without them' '' typing "$answer"; done
expect 0 'Run it now?' "sudo $update"$'\n'"sudo $install libfmt-dev" typing y

stand_in id 'echo 0'
expect 0 Installing "$update"$'\n'"$install libfmt-dev" piped
stand_in apt-get 'exit 100'
expect 0 'could not be installed' '' piped

new_machine
stand_in dpkg-query 'echo install ok installed'
expect 0 '' '' typing y

new_machine
stand_in cmake 'echo cmake version 3.22.1'
expect 2 'the one on PATH is 3.22.1' '' typing y

new_machine
without_cmake 3.22.1-1ubuntu1
expect 2 "this system's package is 3.22.1" '' typing y

new_machine
without_cmake 4.0.3-1
expect 2 'cannot be built without: cmake' '' piped
expect 0 'Run it now?' "sudo $update"$'\n'"sudo $install cmake libfmt-dev" typing Yes

# The package lists are empty until the update.
new_machine
without_cmake '(none)'
stand_in apt-cache '[[ ! -s calls ]] || echo "  Candidate: 3.16.3-1"'
expect 2 'Nothing was installed' "sudo $update" typing y
