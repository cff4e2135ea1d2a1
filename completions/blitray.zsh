#compdef blitray
# Commands and flags come from the program's own help.
case $words[CURRENT-1] in
--device) compadd auto cpu cuda ;;
--denoiser) compadd oidn wavelet ;;
--format) compadd table json csharp java ;;
--aov) _values -s , layer $($words[1] render --help | grep -o 'albedo,[a-z_,]*' | tr , ' ') ;;
--bits) compadd 8 16 ;;
*)
    if ((CURRENT == 2)); then
        compadd -- --help --version $($words[1] --help | sed -n '/^S[uU][bB]/,$s/^  \([a-z]\+\) .*/\1/p')
    elif [[ $PREFIX == -* ]]; then
        compadd -- $($words[1] $words[2] --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z][a-z-]*')
    else
        _files
    fi
    ;;
esac
