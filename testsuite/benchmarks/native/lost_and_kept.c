// Builds two trees, keeps one in a global, and loses the other.
#include <stdlib.h>

typedef struct Node {
    struct Node *left, *right;
    char *text;
} Node;

Node *cache;

static Node *grow(int depth, size_t text_size) {
    if (depth == 0)
        return NULL;
    Node *node = malloc(sizeof *node);
    *node = (Node){grow(depth - 1, text_size), grow(depth - 1, text_size), malloc(text_size)};
    return node;
}

int main(void) {
    cache = grow(15, 60);
    return grow(15, 100) == NULL;
}
