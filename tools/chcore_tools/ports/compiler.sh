#!/bin/sh
# The compiler that a port's build calls. compiler.py fills in the words between at signs.
#
# A build calls its compiler a thousand times, so this does only what `chcore cc` does to the
# arguments, and checks nothing. It notes how each program was linked, in PROGRAM.link, and
# `chcore cc` itself then links the ones that are kept.

kind=program output=a.out previous='' folders=''
for word; do
    case $previous in
    -o) output=$word ;;
    -L) folders=$folders:$word ;;
    esac
    case $word in
    -c | -S | -E | -M | -MM | -fsyntax-only) kind=object ;;
    -r | -Wl,-r | -Wl,--relocatable) kind=partial ;;
    -dumpmachine) exec echo @MACHINE@ ;;
    --version | -dumpversion | -dumpfullversion | -print-* | --print-*) exec @GCC@ "$@" ;;
    -o?*) output=${word#-o} ;;
    -L?*) folders=$folders:${word#-L} ;;
    esac
    previous=$word
done
[ "$*" = -v ] && exec @GCC@ -v
if [ $kind = program ] && [ -z "$CHCORE_PROBES" ] && [ "$output" != /dev/null ]; then
    printf '%s\0' "$PWD" "$@" >"$output.link"
fi
# shellcheck disable=SC2050
[ @SYSTEM@ = linux ] && exec @GCC@ "$@"

# gcc would go on to search the host's folders, whose libraries expect glibc.
find_library() {
    IFS=:
    for folder in $folders; do
        library=$folder/lib$1.a
        [ -n "$folder" ] && [ -f "$library" ] && return
    done
    library=''
    case $1 in @PARTS_OF_LIBC@) return ;; esac
    echo "error: cannot find -l$1 in any -L folder" >&2
    exit 1
}

for word; do
    shift
    case $word in
    @REDUNDANT@) ;;
    -l?*)
        [ $kind = object ] && continue
        find_library "${word#-l}"
        [ -n "$library" ] && set -- "$@" -Xlinker "$library"
        ;;
    *) set -- "$@" "$word" ;;
    esac
done

set -- @GCC@ @ABI_FLAGS@ "$@" @HEADERS@
[ $kind = object ] && exec "$@"
[ $kind = partial ] && exec "$@" @PARTIAL_LINK_FLAGS@
"$@" @LINK_FLAGS@ || exit

# A configure script's probe becomes a script that has the guest run the rest of the file.
if [ -n "$CHCORE_PROBES" ] && [ -f "$output" ]; then
    cat "$CHCORE_PROBES/head" "$output" >"$output.probe"
    chmod +x "$output.probe"
    mv "$output.probe" "$output"
fi
