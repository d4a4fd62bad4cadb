# No file includes a header of a layer above its own. docs/architecture.adoc has the order.
cd "$TESTSUITE/.." || exit
grep -rHo --include='*.[chS]' --exclude-dir=node_modules '^#include "[a-z0-9]*/[a-z0-9]*/' \
  common compiler runtime profiler |
  awk -F '[/:"]' '
    # Lowest first. Folders joined by a + do not see each other.
    function layers(top, order,    levels, names, i, j) {
      for (i = split(order, levels, " "); i > 0; i--)
        for (j = split(levels[i], names, "+"); j > 0; j--)
          height[top "/" names[j]] = i
    }
    BEGIN {
      layers("common", "base abi trace malloc")
      layers("compiler", "source syntax typing+core lower+opt+flow amd64+arm64+arm+bytecode driver")
      layers("runtime", "include core gc memprof prims native vm")
      layers("profiler", "preload analysis output native+viewer")
    }
    {
      user = $1 "/" $2
      used = $(NF - 2) "/" $(NF - 1)
      if (!(user in height))
        fault = "has no place in the order of layers"
      else if ($1 != $(NF - 2))
        fault = $(NF - 2) == "common" ? "" : "crosses folders"
      else
        fault = user == used || height[used] < height[user] ? "" : "points upward"
      if (fault) { print $0 ": " fault; faults++ }
    }
    END { exit faults > 0 || NR < 100 }'
