# Mappings count by their resident bytes, and the resident size is accounted for.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
cc -D_GNU_SOURCE -O1 -g -pthread "$TESTSUITE/native/mapper.c" -o mapper
head -c 16M /dev/zero >data

exits 0 "$CRIA" profile --rate 1e-3 -o t.ctf -- ./mapper
says 'in anonymous mappings'
holds 'len(r["user_sites"]) >= 14 and all(
    near(s["live_at_end_bytes"], int(s["function"][-1]) * 2**20) for s in r["user_sites"] if "type" in s)
  and near(total("allocated_bytes", "brief"), 20 * 2**20)
  and near(total("allocated_bytes", "skim_file"), 42 * 2**20)
  and near(total("allocated_bytes", "discard"), 9 * 2**20)
  and near(total("allocated_bytes", "remap"), 7 * 2**20)
  and {s["function"]: s["type"] for s in r["user_sites"] if s.get("type", "(mmap)") != "(mmap)"}
    == {"share_2": "(shared mmap)", "attach_segments_1": "(shared mmap)", "read_file_4": "(file mmap)",
      "skim_file_0": "(file mmap)"}
  and near(r["resident"]["mappings_bytes"], 43 * 2**20) and near(r["resident"]["shared_bytes"], 3.2 * 2**20)
  or print(r["resident"])' t.ctf

exits 0 "$CRIA" profile --rate 1e-3 -o t.ctf -- ./mapper reading
holds 'r["peak_live_bytes"] < 10e6' t.ctf

# No sample falls in this run, and nothing can see the call.
exits 0 "$CRIA" profile -o t.ctf -- ./mapper directly
says 'of the resident memory has no stack'
holds 'near(r["resident"]["unexplained_bytes"], 30 * 2**20)
  and r["processes"][0]["most_resident_bytes"] > 30 * 2**20' t.ctf
