# The commands that every RUN line may use. A project adds its own with ldslower_prelude.
set -o pipefail

# Notes each program that is not installed. A note in a file outlives the subshells of a pipeline, and `not`.
needs() {
  local program
  for program; do
    type -- "$program" > /dev/null 2>&1 || { echo "$program" >> "$LDSLOWER_STATE/missing"; return 127; }
  done
}

command_not_found_handle() { needs "$1"; return 127; }

ldslower() {
  local word previous=
  for word; do
    case $previous=$word in
      --llc=*) needs "$word" || return ;;
      *=--llc=*) needs "${word#--llc=}" || return ;;
    esac
    previous=$word
  done
  "$LDSLOWER_PYTHON" -P -m ldslower "$@"
}

# As LLVM's `not`: the command must fail, and only with --crash may it die of a signal.
not() {
  local status=0
  if [ "$1" = --crash ]; then
    "${@:2}" || status=$?
    ((status > 128))
  else
    "$@" || status=$?
    ((status > 0 && status < 126))
  fi
}

# ldslower keeps comments, so a CHECK line would match itself. This takes them out of the checker's input.
ldslower_check_without_directives() {
  local input=- words=() removal="/$LDSLOWER_DIRECTIVE/{s///;/^[[:space:]]*\$/d;}"
  while (($#)); do
    case $1 in
      -input-file=* | --input-file=*) input=${1#*=} ;;
      -input-file | --input-file) shift && input=$1 ;;
      *) words+=("$1") ;;
    esac
    shift
  done
  if [ "$input" = - ]; then
    LC_ALL=C sed -E "$removal"
  else
    LC_ALL=C sed -E "$removal" < "$input"
  fi | command "${words[@]}"
}

filecheck() { ldslower_check_without_directives "$LDSLOWER_PYTHON" -P -m filecheck "$@"; }

ldslower_stand_in() { ldslower_check_without_directives "$LDSLOWER_PYTHON" -P -m ldslower.testing.stand_in "$LDSLOWER_STATE/missing" "$@"; }
