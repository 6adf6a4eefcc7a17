# Sonde suggests the words itself, and fish adds file names.
function __sonde_suggest
    set --local before (commandline --tokenize --current-process --cut-at-cursor)
    set --local current (commandline --current-token)
    $before[1] suggest -- $before[2..] "$current" 2>/dev/null
end
complete --command sonde --arguments '(__sonde_suggest)'
