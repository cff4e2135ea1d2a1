# shellcheck shell=bash
# Commands and flags come from the program's own help.
_blitray() {
    local word=${COMP_WORDS[COMP_CWORD]} choices=
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --device) choices="auto cpu cuda" ;;
    --denoiser) choices="oidn wavelet" ;;
    --format) choices="table json csharp java" ;;
    --aov) choices=$("$1" render --help | grep -o 'albedo,[a-z_,]*' | tr , ' ') ;;
    --bits) choices="8 16" ;;
    *)
        if ((COMP_CWORD == 1)); then
            choices="--help --version $("$1" --help | sed -n '/^S[uU][bB]/,$s/^  \([a-z]\+\) .*/\1/p')"
        elif [[ $word == -* ]]; then
            choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z][a-z-]*')
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}
complete -o default -F _blitray blitray
