// A kernel, a lookup and a query on airports.texel. job.cpp is the same in C++.

#include <texeldb/texeldb.h>

#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>

static void check(texeldb_status status) {
    if (status != TEXELDB_OK) {
        fprintf(stderr, "%s\n", texeldb_last_error());
        exit(1);
    }
}

static void print_and_free(const char* label, texeldb_result* result, const char* column) {
    char text[32];
    check(texeldb_result_format(result, column, 0, text, sizeof text));
    printf("%s: %s\n", label, text);
    texeldb_result_free(result);
}

static void run_kernel(const texeldb_database* db, const texeldb_array* codes) {
    texeldb_database_info info = {.struct_size = sizeof info};
    cl_program program;
    texeldb_array array;
    check(texeldb_database_inspect(db, &info));
    check(texeldb_build_file(db, "job.cl", NULL, &program));
    check(texeldb_upload(db, codes, &array));

    cl_uint elevations[3] = {0};
    cl_kernel kernel = clCreateKernel(program, "elevations", NULL);
    check(texeldb_bind(db, kernel, 0));
    clSetKernelArg(kernel, 1, sizeof(cl_mem), (void*)&array.buffer);
    clEnqueueNDRangeKernel(info.queue, kernel, 1, NULL, &array.rows, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(info.queue, array.buffer, CL_TRUE, 0, sizeof elevations, elevations, 0,
                        NULL, NULL);
    printf("kernel: %u\n", elevations[1]);

    clReleaseKernel(kernel);
    clReleaseProgram(program);
    texeldb_upload_free(&array);
}

static void run_query(const texeldb_database* db, const texeldb_array* codes) {
    const texeldb_field code = {.name = "code", .type = TEXELDB_TEXT};
    texeldb_statement* sum;
    check(texeldb_prepare(
        db,
        "SELECT sum(elevation) AS total FROM input JOIN airports ON iata = code WHERE country = ?",
        &code, 1, &sum));

    const char* norway = "NO";
    const texeldb_array country = texeldb_host_array(TEXELDB_TEXT, (void*)&norway, 1);
    const texeldb_call_options options = {
        .struct_size = sizeof options, .parameters = &country, .parameter_count = 1};
    texeldb_result* result;
    check(texeldb_statement_run(sum, codes, 1, &options, &result));
    print_and_free("query", result, "total");
    texeldb_statement_free(sum);
}

int main(void) {
    texeldb_pack* pack;
    texeldb_database* db;
    texeldb_result* result;
    check(texeldb_pack_open("airports.texel", &pack));
    check(texeldb_database_open(pack, NULL, &db));
    const char* names[] = {"SFO", "OSL", "BGO"};
    const texeldb_array codes = texeldb_host_array(TEXELDB_TEXT, (void*)names, 3);

    run_kernel(db, &codes);
    check(texeldb_lookup(db, "airports", &codes, 1, NULL, &result));
    print_and_free("lookup", result, "country");
    run_query(db, &codes);
    if (texeldb_lookup(db, "heliports", &codes, 1, NULL, &result) == TEXELDB_ERROR_DATA) {
        printf("error: %s\n", texeldb_last_error());
    }

    texeldb_database_free(db);
    texeldb_pack_free(pack);
    return 0;
}
