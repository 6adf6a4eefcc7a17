# shellcheck shell=bash
# Sonde suggests the words itself. Where it has none, file names are completed.
_sonde() {
  mapfile -t COMPREPLY < <("$1" suggest -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f 1)
}
complete -o default -F _sonde sonde
