# Commands and flags come from the program's own help.
function __blitray_flags
    set -l words (commandline -opc)
    $words[1] $words[2] --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z][a-z-]*'
end

complete -c blitray -n __fish_is_first_arg -f -a '(blitray --help | sed -n \'/^S[uU][bB]/,$s/^  \([a-z]\+\)  */\1\t/p\')'
complete -c blitray -n 'string match -q -- "-*" (commandline -ct)' -f -a '(__blitray_flags)'
complete -c blitray -n '__fish_prev_arg_in --device' -f -a 'auto cpu cuda'
complete -c blitray -n '__fish_prev_arg_in --denoiser' -f -a 'oidn wavelet'
complete -c blitray -n '__fish_prev_arg_in --format' -f -a 'table json csharp java'
complete -c blitray -n '__fish_prev_arg_in --aov' -f -a '(blitray render --help | grep -o "albedo,[a-z_,]*" | string split ,)'
complete -c blitray -n '__fish_prev_arg_in --bits' -f -a '8 16'
