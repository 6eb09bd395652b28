// Prints what AMD's code object manager finds, one item to a line.
//
// With no argument: the targets that it knows. With a code object and some metadata keys: its
// target, and then each key's value for each kernel, whose descriptor symbol must exist.

#include <amd_comgr/amd_comgr.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call)                                  \
    if ((call) != AMD_COMGR_STATUS_SUCCESS) {       \
        fprintf(stderr, "%s failed\n", #call);      \
        exit(1);                                    \
    }

// The string stays valid until the next call.
static const char *field(amd_comgr_metadata_node_t map, const char *key) {
    static char *text;
    amd_comgr_metadata_node_t value;
    size_t size;
    MUST(amd_comgr_metadata_lookup(map, key, &value));
    MUST(amd_comgr_get_metadata_string(value, &size, NULL));
    free(text);
    text = calloc(size + 1, 1);
    MUST(amd_comgr_get_metadata_string(value, &size, text));
    return text;
}

static void print_targets(void) {
    size_t count;
    MUST(amd_comgr_get_isa_count(&count));
    for (size_t index = 0; index < count; index++) {
        const char *name;
        MUST(amd_comgr_get_isa_name(index, &name));
        puts(name);
    }
}

static void print_object(const char *path, char **keys) {
    static char bytes[1 << 24];
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0, kernels;
    amd_comgr_data_t object;
    MUST(amd_comgr_create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &object));
    MUST(amd_comgr_set_data(object, size, bytes));

    MUST(amd_comgr_get_data_isa_name(object, &size, NULL));
    char *target = calloc(size + 1, 1);
    MUST(amd_comgr_get_data_isa_name(object, &size, target));
    puts(target);

    amd_comgr_metadata_node_t root, list, kernel;
    MUST(amd_comgr_get_data_metadata(object, &root));
    MUST(amd_comgr_metadata_lookup(root, "amdhsa.kernels", &list));
    MUST(amd_comgr_get_metadata_list_size(list, &kernels));
    for (size_t index = 0; index < kernels; index++) {
        amd_comgr_symbol_t descriptor;
        MUST(amd_comgr_index_list_metadata(list, index, &kernel));
        MUST(amd_comgr_symbol_lookup(object, field(kernel, ".symbol"), &descriptor));
        for (char **key = keys; *key; key++) puts(field(kernel, *key));
    }
}

int main(int count, char **arguments) {
    if (count == 1) print_targets();
    else print_object(arguments[1], arguments + 2);
}
