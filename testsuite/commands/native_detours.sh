# The first instructions of an allocator's functions can be moved, or are refused.
root=$TESTSUITE/..
sources=(-D_GNU_SOURCE -O2 -I"$root" "$TESTSUITE/native/detoured.c")
if [ "$(uname -m)" = x86_64 ]; then
  cc "${sources[@]}" "$root/profiler/preload/detours_amd64.c" -o amd64
  ./amd64
fi
if [ "$(uname -m)" = aarch64 ] || [[ " $CROSS_TARGETS " == *" arm64 "* ]]; then
  aarch64-linux-gnu-gcc -static "${sources[@]}" "$root/profiler/preload/detours_arm64.c" -o arm64
  $(command -v qemu-aarch64 || echo env) ./arm64
fi
