#!/bin/bash
# Builds ocamlyacc, ocamllex and compiler-libs from OCaml's source, with a Cria toolchain, and adds
# them to it. `cria toolchain DIR --ocaml-source PATH` runs this.
#
#   build.sh DIR PATH
set -euo pipefail
shopt -s nullglob
export LC_ALL=C
here=$(cd "$(dirname "$0")" && pwd) prefix=$(cd "$1" && pwd) source=$(realpath -- "$2")
export PATH=$prefix/bin:$PATH
unset OCAMLLIB OCAMLPARAM CRIA_FLAGS MEMTRACE CRIA_MEMPROF CRIA_CONTROL
library=$(ocamlc -where)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

unpack() {
  if [ -f "$source" ]; then
    mkdir "$work/source"
    tar -x -f "$source" -C "$work/source" --strip-components=1
    source=$work/source
  fi
  if [ ! -d "$source/typing" ] || ! grep -qs '^5\.3\.' "$source/VERSION"; then
    echo "cria: $1 is not the source of OCaml 5.3" >&2
    exit 2
  fi
}

# Makes a folder of this name in the work folder, enters it, and copies these of OCaml's files there.
start() {
  mkdir "$work/$1"
  cd "$work/$1"
  shift
  cp --no-preserve=mode -- "$@" .
}

# The modules of the current folder, each after those that it needs.
in_order() {
  ocamldep -sort ./*.mli ./*.ml | xargs basename -a
}

build_ocamlyacc() {
  start yacc "$source"/yacc/*.[ch]
  rm -f wstr.c # for Windows
  gcc -O1 -w -I "$library" -o "$prefix/bin/ocamlyacc" ./*.c
}

build_ocamllex() {
  local modules
  start lex "$source"/lex/*.{ml,mli,mll,mly}
  ocamlyacc parser.mly
  cp --no-preserve=mode "$here/first_lexer.ml" lexer.ml
  mapfile -t modules < <(in_order)
  ocamlc -w -a -o first "${modules[@]}"
  ./first -q lexer.mll
  mapfile -t modules < <(in_order)
  ocamlopt -w -a -o "$prefix/bin/ocamllex" "${modules[@]}"
}

# OCaml's fixed settings for its own bootstrap, then this toolchain's, then what follows from them.
write_config() {
  local key value magic_numbers=
  cat "$source/utils/config.fixed.ml"
  while read -r key value; do
    key=${key%:}
    [[ $key != *_magic_number ]] || magic_numbers+="s/@${key^^}@/$value/;"
    grep -q "^let $key\b" "$source/utils/config.fixed.ml" || continue
    [[ $value =~ ^(true|false|[0-9]+)$ ]] || value="{cria|$value|cria}"
    echo "let $key = $value"
  done < <(ocamlc -config && echo "bindir: $prefix/bin")
  sed "$magic_numbers" "$source/utils/config.common.ml.in"
}

generate_modules() {
  local kind
  rm -f config.*.ml config_*.ml*
  write_config >config.ml
  mkdir headers
  echo '#define ARCH_SIXTYFOUR' >headers/m.h
  touch headers/s.h
  for kind in ml mli; do
    gcc -E -P -I headers -I "$source/runtime/caml" "$source/utils/domainstate.$kind.c" >domainstate.$kind
    cp --no-preserve=mode "$source/boot/menhir/menhirLib.$kind" camlinternalMenhirLib.$kind
    sed 's/MenhirLib/CamlinternalMenhirLib/g' "$source/boot/menhir/parser.$kind" >parser.$kind
  done
  ocamllex -q lexer.mll
  ocamllex -q -o headers/opcodes.ml "$source/tools/make_opcodes.mll"
  ocaml -w -a headers/opcodes.ml -opcodes <"$source/runtime/caml/instruct.h" >opcodes.ml
  sed -n 's/^CAMLprim value \([a-z0-9_]*\).*/\1/p' "$source"/runtime/*.c | sort -u >headers/primitives
  sh "$source/lambda/generate_runtimedef.sh" "$source/runtime/caml/fail.h" headers/primitives >runtimedef.ml
}

# Archives the compiled units of these sources, in the order of `modules`.
make_archive() {
  local name=$1 module units=()
  shift
  for module in "${modules[@]}"; do
    [[ $module != *.ml || " ${*##*/} " != *" $module "* ]] || units+=("${module%.ml}.cmx")
  done
  ocamlopt -a -o "$name.cmxa" "${units[@]}"
  ln -f "$name.cmxa" "$name.cma"
}

build_compiler_libs() {
  local folder=$library/compiler-libs modules common bytecomp toplevel
  bytecomp=("$source"/bytecomp/{byte{gen,librarian,link,packager},emitcode,instruct,printinstr}.ml*
    "$source"/driver/{compile,errors,maindriver}.ml*)
  toplevel=("$source"/toplevel/{genprintval,top{common,dirs,eval,loop,main,printers},trace}.ml*
    "$source"/toplevel/byte/*.ml)
  start compiler "$source"/{utils,parsing,typing,lambda}/*.{ml,mli,mll} \
    "$source"/file_formats/{cmi,cmo,cmt,cmxs}_format.ml* \
    "$source"/bytecomp/{bytesections,dll,meta,symtable}.ml* \
    "$source"/driver/{compenv,compile_common,compmisc,main_args,makedepend,pparse}.ml*
  generate_modules
  common=(*.ml)

  # They are compiled where they will stay, so that profiles find their sources.
  rm -rf "$folder"
  mkdir "$folder"
  cp --no-preserve=mode -- *.ml *.mli "${bytecomp[@]}" "${toplevel[@]}" "$folder"
  cd "$folder"
  mapfile -t modules < <(in_order)
  ocamlopt -w -a -c "${modules[@]}"
  make_archive ocamlcommon "${common[@]}"
  make_archive ocamlbytecomp "${bytecomp[@]}"
  make_archive ocamltoplevel "${toplevel[@]}"
  # The native back end is left out, and META offers that only if its archive exists.
  sed 's/@VERSION@/5.3.0/' "$source/compilerlibs/META.in" >META
}

# Jane Street's base reads stdlib.cmi with compiler-libs. Cria itself never reads that file.
write_stdlib_cmi() {
  local ours=$prefix/lib/cria/stdlib
  start cmi "$here/write_cmi.ml" "$ours"/{camlinternalFormatBasics,stdlib}.mli
  ocamlc -I +compiler-libs -o write_cmi ocamlcommon.cma write_cmi.ml
  ./write_cmi camlinternalFormatBasics.mli stdlib.mli
  cp --remove-destination camlinternalFormatBasics.cmi stdlib.cmi "$library"
}

unpack "$2"
build_ocamlyacc
build_ocamllex
build_compiler_libs
write_stdlib_cmi
