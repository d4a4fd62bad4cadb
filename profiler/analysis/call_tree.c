#include "profiler/analysis/call_tree.h"

#include <stdlib.h>

static Name allowed_name(Profile *profile, Name name, const char *banned) {
    if (name->length == 0)
        return name_of(&profile->names, "??");
    char *text = NULL;
    for (; banned && *banned; banned += 2) {
        if (!strchr(name->text, *banned))
            continue;
        text = text ? text : arena_string(&profile->arena, name->text, name->length);
        for (char *at = text; (at = strchr(at, *banned));)
            *at = banned[1];
    }
    return text ? name_of(&profile->names, text) : name;
}

static uint32_t child_of(CallTree *tree, uint32_t parent, Name name) {
    uint32_t count = tree->nodes.count;
    uint32_t node = pairs_number(&tree->nodes, parent, name->id);
    if (node == count) {
        if ((node & (node - 1)) == 0)
            tree->names = array_resize(tree->names, (size_t)node * 2, sizeof(Name));
        tree->names[node] = name;
    }
    return node;
}

CallTree call_tree_build(Profile *profile, CallTreeOptions options) {
    CallTree tree = {.names = array_resize(NULL, 1, sizeof(Name))};
    pairs_add_root(&tree.nodes);
    tree.names[0] = NULL;
    Name *labels = ARENA_ARRAY(&profile->arena, Name, profile->frames.count);
    VEC_EACH (frame, &profile->frames)
        if (!(*frame)->hidden)
            labels[(*frame)->id] = allowed_name(profile, (*frame)->function, options.banned);

    uint32_t *node_of = array_resize(NULL, profile->stacks.count, sizeof *node_of);
    node_of[0] = 0;
    for (uint32_t stack = 1; stack < profile->stacks.count; stack++) {
        uint32_t node = node_of[profile->stacks.items[stack].first];
        const Place *place = profile->places.items[profile->stacks.items[stack].second];
        for (uint32_t i = 0; i < place->count; i++) {
            Name label = labels[place->frames[i]->id];
            if (label && !(options.fold_recursion && label == tree.names[node]))
                node = child_of(&tree, node, label);
        }
        node_of[stack] = node;
    }
    uint32_t nameless = child_of(&tree, 0, name_of(&profile->names, "??"));
    tree.bytes = array_resize(NULL, tree.nodes.count, sizeof(double));
    memset(tree.bytes, 0, tree.nodes.count * sizeof(double));
    VEC_EACH (origin, &profile->origins) {
        uint32_t node = node_of[(*origin)->stack];
        tree.bytes[node ? node : nameless] += origin_amount(*origin, options.metric).bytes;
    }
    free(node_of);
    return tree;
}

void call_tree_free(CallTree *tree) {
    pairs_free(&tree->nodes);
    free(tree->names);
    free(tree->bytes);
}
