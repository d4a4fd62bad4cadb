#!/bin/bash
# Makes a Debian package in the current folder, from a tree that is installed under ROOT/usr.
#
#   packaging/make-deb.sh ROOT VERSION
set -euo pipefail
root=${1:?usage: make-deb.sh ROOT VERSION}
version=${2:?usage: make-deb.sh ROOT VERSION}
architecture=$(dpkg --print-architecture)
libc=$(dpkg-query -W -f '${source:Upstream-Version}' "libc6:$architecture")

mkdir -p "$root/DEBIAN"
cat >"$root/DEBIAN/control" <<END
Package: cria
Version: $version
Architecture: $architecture
Maintainer: The Cria authors
Section: devel
Priority: optional
Installed-Size: $(du -sk "$root/usr" | cut -f 1)
Depends: libc6 (>= $libc), libdw1, libjansson4, zlib1g
Recommends: ocaml-dune, gcc, libc6-dev, libffi8, libunwind8
Suggests: gcc-aarch64-linux-gnu, gcc-arm-linux-gnueabihf, qemu-user
Description: OCaml compiler and runtime with a memory profiler
 Cria compiles OCaml programs to native code or bytecode, and says which line
 allocated their memory, of which type, who holds it and whether it was read.
END
chmod -R u=rwX,go=rX "$root"
dpkg-deb --root-owner-group --build "$root" "cria_${version}_$architecture.deb"
