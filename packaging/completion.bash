# Bash completion for cria. It takes the commands and their options from the command's own help.

_cria() {
  local cria=$1 word=$2 previous=$3 choices
  case $previous in
    --format) choices="text json folded pprof svg html" ;;
    --metric) choices="allocated promoted peak end" ;;
    --target) choices="amd64 arm64 arm" ;;
    *)
      if [ "$COMP_CWORD" = 1 ]; then
        choices=$("$cria" --help | awk '/^  [a-z]/ { print $1 }')
      elif [[ $word = -* ]]; then
        choices=$("$cria" "${COMP_WORDS[1]}" --help 2>/dev/null | awk '/^  -/ { print $1 }')
      else
        return # bash then completes a file name
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _cria cria
