// Callers as they were, or will be, compiled. They declare the structs themselves, as the headers
// of their own time do, so today's header cannot hide a change of layout.

#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(readability-identifier-naming)

typedef struct {
    int32_t type;
    uint32_t vector_length;
    size_t rows;
    const void* values;
    const uint8_t* nulls;
    void* buffer;
    void* null_buffer;
} released_array;

/// Only as far as it is read.
typedef struct {
    size_t struct_size;
    size_t rows;
    const char* const* column_names;
    const released_array* columns;
    size_t column_count;
} released_result_info;

typedef struct {
    size_t struct_size;
    released_array array;
    void* written;
    uint64_t later_pointer;
    void* later_stream;
} later_details;

// NOLINTEND(readability-identifier-naming)

released_array texeldb_host_array(int32_t type, const void* values, size_t rows);
released_array texeldb_detailed_array(const later_details* details);
int32_t texeldb_lookup(const void* database, const char* table, const released_array* queries,
                       size_t array_count, const void* options, void** result);
int32_t texeldb_result_inspect(const void* result, released_result_info* info);
void texeldb_result_free(void* result);

enum { float32 = 11 };

/// Asks the table "plane" for one point, and gives the status and its second channel.
static int32_t ask(const void* database, const released_array point[2], float* answer) {
    void* result = NULL;
    released_result_info info = {.struct_size = sizeof info};
    int32_t status = texeldb_lookup(database, "plane", point, 2, NULL, &result);
    status = status != 0 ? status : texeldb_result_inspect(result, &info);
    if (status == 0) {
        *answer = *(const float*)info.columns[1].values;
    }
    texeldb_result_free(result);
    return status;
}

int32_t ask_as_released(const void* database, float x, float y, float* answer) {
    const released_array point[] = {texeldb_host_array(float32, &x, 1),
                                    {float32, 0, 1, &y, NULL, NULL, NULL}};
    return ask(database, point, answer);
}

int32_t ask_as_later(const void* database, float x, float y, uint64_t pointer, float* answer) {
    const later_details details = {sizeof details, texeldb_host_array(float32, &x, 1), NULL,
                                   pointer, NULL};
    const released_array point[] = {texeldb_detailed_array(&details),
                                    texeldb_host_array(float32, &y, 1)};
    return ask(database, point, answer);
}
