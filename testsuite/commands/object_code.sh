# amd64's object code has the instructions, lines and unwind rules that the assembler makes of the
# text, and takes no assembler.
[ "$(uname -m)" = x86_64 ] || exit 77
mkdir tools
printf '#!/bin/sh\nexit 1\n' >tools/as
chmod +x tools/as

code_bytes() { size -A "$1" | awk '$1 == ".text" { print $2 }'; }
compare() {
    PATH=$PWD/tools:$PATH "$CRIA" build "$@" -o direct
    "$CRIA" build "$@" --dump asm -o assembled 2>text.s
    grep -q cfi_startproc text.s
    python3 "$TESTSUITE/object_code.py" direct >direct.txt
    python3 "$TESTSUITE/object_code.py" assembled >assembled.txt
    grep -q "$1:[0-9]*.rsp+[0-9][0-9] c-8" direct.txt
    diff direct.txt assembled.txt | head -20
    # Only jumps to other functions stay long.
    [ "$(code_bytes direct)" -le $(($(code_bytes assembled) * 101 / 100)) ]
}

compare "$TESTSUITE/benchmarks/raytrace.ml"
compare "$TESTSUITE/benchmarks/json.ml" --track-access
