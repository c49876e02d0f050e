#!/bin/sh
# For BusyBox's shell, on Linux and on ChCore alike. The argument is a folder to work in.
# shellcheck disable=SC2116,SC2030,SC2031 # substitutions and subshells are what it tries
set -e
mkdir "$1/work"
cd "$1/work"

echo '-- loops and substitution'
sum=0
for n in $(seq 1 10); do sum=$((sum + n * n)); done
echo "$sum $(echo "nested $(echo deeply | tr d D)")"
factorial() {
    if [ "$1" -le 1 ]; then echo 1; else echo $(($1 * $(factorial $(($1 - 1))))); fi
}
factorial 8
printf '%s\n' pear apple fig apple pear apple | sort | uniq -c | sort -rn | while read -r count word; do
    printf '%-6s|%3d|%s\n' "$word" "$count" "${word#?}"
done

echo '-- processes'
(sum=0 && exit 7) || echo "status $? and still $sum"
(sleep 0.1 && echo late >late) &
wait $!
cat late
yes | head -n 2
seq 1 30000 | tail -n 1
sh -c 'trap "echo caught" USR1; kill -USR1 $$; echo after'
sleep 30 &
kill $!
wait $! 2>/dev/null || echo "killed $?"
{ echo to-errors >&2; } 2>&1 | rev
sed 's/^/> /' <<END
a here-document with $sum
END

seq 1 12 | xargs -n 1 sh -c 'echo again' | paste -s
echo named | (cat /dev/stdin >/dev/stdout) | rev
mkfifo queue
timeout 60 sh -c 'echo queued >queue' &
cat queue

echo '-- awk and sed'
awk 'BEGIN { print "b\na" | "sort" }'
seq 1 100 | awk '{ s += $1; t[$1 % 3]++ } END { printf "%d %.3f %d %e\n", s, sqrt(s), t[1], s / 7 }'
echo 'a:b:c' | awk -F: '{ gsub(/[ab]/, "<&>"); print toupper($0); "echo piped" | getline x; print x }'
awk 'BEGIN { print system("exit 3"), strftime("%F", 86400 * 365.5) }'
seq 1 6 | sed -n -e '2,4{s/\([0-9]\)/[\1\1]/;p}' -e '$='
echo 'one two three' >words
sed -i -E 's/(\w+) (\w+)/\2 \1/; s/\<t/T/g' words
cat words
echo 'aab abab' | sed 's/\(ab\)\1/twice/; s/a\+/A/'
grep -c -E 'T(wo|hree)' words

echo '-- find and tar'
mkdir -p tree/a/b tree/c
seq 1 5000 >tree/a/numbers.txt
echo deep >tree/a/b/deep.txt
echo other >'tree/c/with space.log'
chmod 600 tree/a/b/deep.txt
find tree -type f -name '*.txt' | sort
find tree -type f -size +10k -exec wc -l {} \;
find tree -type f -print0 | sort -z | xargs -0 md5sum
tar czf tree.tgz tree
tar tzf tree.tgz | sort
mkdir copy
tar cf - tree | tar xf - -C copy
diff -r tree copy/tree && echo same
find copy -perm 600
rm -r tree
tar xzf tree.tgz
sha256sum tree/a/numbers.txt
echo tree/*/*
echo 'the end'
