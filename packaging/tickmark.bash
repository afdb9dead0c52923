# shellcheck shell=bash
# Completion for tickmark. Commands, options and their choices come from its own help.

_tickmark_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# The list "a, b or c" in the help of the option before the cursor, if it takes a value.
_tickmark_choices() {
    awk -v option="$prev" '/^ ? ?[^ ]/ { inside = $1 == option && $2 ~ /^[A-Z]+$/ } inside' |
        tr -s ' \n' ' ' | grep -Eo '([a-z_-]+, )+[a-z_-]+ (or|and) [a-z_-]+' |
        sed -E 's/,| (or|and) / /g' | grep .
}

_tickmark() {
    local cur prev words cword index help choices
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
    elif [[ $prev == --* ]] && choices=$(_tickmark_choices <<<"$help"); then
        _tickmark_offer "$choices"
    else
        _filedir
    fi
}

complete -F _tickmark tickmark
