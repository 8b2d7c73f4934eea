// All that a program needs to read a pack. It links only the runtime library.

#include <texeldb/texeldb.h>

#include <stdio.h>

int main(void) {
    const char* const code = "OSL";
    const texeldb_array query = texeldb_host_array(TEXELDB_TEXT, (const void*)&code, 1);
    texeldb_pack* pack = NULL;
    texeldb_database* db = NULL;
    texeldb_result* result = NULL;
    char elevation[32];
    const int failed = texeldb_pack_open("airports.texel", &pack) ||
                       texeldb_database_open(pack, NULL, &db) ||
                       texeldb_lookup(db, "airports", &query, 1, NULL, &result) ||
                       texeldb_result_format(result, "elevation", 0, elevation, sizeof elevation);
    puts(failed ? texeldb_last_error() : elevation);
    texeldb_result_free(result);
    texeldb_database_free(db);
    texeldb_pack_free(pack);
    return failed;
}
