# shellcheck shell=bash
# Completion for tickmark. Commands, options and their choices come from its own help.

_tickmark_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

_tickmark() {
    local cur prev words cword index help
    _init_completion || return
    if ((cword == 1)); then
        _tickmark_offer "$("$1" --help | sed -n 's/^  \([a-z-][a-z-]*\)  .*/\1/p')"
        return
    fi
    for ((index = 2; index < cword; index++)); do
        if [[ ${words[1]} == run && ${words[index]} == -- ]]; then
            _command_offset $((index + 1))
            return
        fi
    done
    help=$("$1" "${words[1]}" --help 2>/dev/null)
    if [[ $cur == -* ]]; then
        _tickmark_offer "$(sed -n 's/^  \(-., \)\{0,1\}\(--[a-z0-9-]*\).*/\2/p' <<<"$help")"
    elif [[ $prev == --to ]]; then
        _tickmark_offer "$(sed -n '/^Formats:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help")"
    else
        _filedir
    fi
}

complete -F _tickmark tickmark
