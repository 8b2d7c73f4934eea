#pragma once

// What the manual's C fragments take as given.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <texeldb/texeldb.h>

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(texeldb_status status) {
    if (status != TEXELDB_OK) {
        fprintf(stderr, "%s\n", texeldb_last_error());
        exit(1);
    }
}

static texeldb_pack* open_pack(const char* path) {
    texeldb_pack* pack;
    check(texeldb_pack_open(path, &pack));
    return pack;
}

static texeldb_database* open_database(const texeldb_pack* pack) {
    texeldb_database* db;
    check(texeldb_database_open(pack, NULL, &db));
    return db;
}

static cl_command_queue make_queue(void) {
    cl_device_id device;
    check(texeldb_choose_device(NULL, &device));
    return clCreateCommandQueue(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), device, 0,
                                NULL);
}

static void my_next_kernel(cl_mem values, cl_mem missing, cl_event ready) {
    assert(values != NULL && missing != NULL && clWaitForEvents(1, &ready) == CL_SUCCESS);
}

#define GIVEN_NAMES                                                                                \
    texeldb_pack* pack = open_pack("airports.texel");                                              \
    texeldb_database* db = open_database(pack);                                                    \
    const char* names[] = {"SFO", "OSL"};                                                          \
    const texeldb_array codes = texeldb_host_array(TEXELDB_TEXT, names, 2);                        \
    cl_command_queue my_queue = make_queue();
