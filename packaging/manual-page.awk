# Turns the text of --help into a manual page. Takes the variables name, purpose and version.

# A plain hyphen or quote may be typeset as a character that a shell does not know.
function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    sub(/^ +/, "", text)
    return "\\&" text
}

function begin(heading) {
    section = heading
    print ".SH " heading
    print heading == "SYNOPSIS" || heading == "EXAMPLES" ? ".nf" : ".fi"
}

BEGIN {
    printf ".TH %s 1 \"\" \"%s\" \"User Commands\"\n", toupper(name), version
    print ".nh\n.ad l\n.SH NAME\n" name " \\- " purpose
    begin("SYNOPSIS")
}

/^$/ {
    paragraph_ended = 1
    next
}

/^[A-Z][a-z]*:$/ {
    begin(toupper(substr($0, 1, length($0) - 1)))
    paragraph_ended = 0
    next
}

paragraph_ended {
    if (section == "SYNOPSIS") {
        begin("DESCRIPTION")
    } else {
        print ".PP"
    }
    paragraph_ended = 0
}

# A term ends at a gap, or at the star that marks a format.
/^  [^ ]/ && section != "EXAMPLES" {
    entry = substr($0, 3)
    end = match(entry, /  | \* /) ? RSTART : length(entry) + 1
    print ".TP\n\\fB" escaped(substr(entry, 1, end - 1)) "\\fR"
    if (end <= length(entry)) {
        print escaped(substr(entry, end))
    }
    next
}

{
    sub(/^Usage:/, "")
    print escaped($0)
}

END {
    print ".fi"
}
