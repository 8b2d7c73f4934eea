// The C API, in C99. It needs no OpenCL header: `struct _cl_mem*` is `cl_mem`, and so on.
//
// - A function that can fail returns a status, and `texeldb_last_error` then says why. A handle
//   that it was to make is NULL.
// - A handle is yours to free, in any order: each keeps alive what it needs. Freeing NULL does
//   nothing. Pointers that a handle gives out are valid until it is freed.
// - Any number of threads may use a `const` handle at once.
// - A struct that begins with `struct_size` may grow. Set that to its `sizeof`; zero is the default
//   of every other field, and NULL options are all defaults.
// - The other structs come in lists, so their size never changes. What is new about an array is in
//   its `texeldb_array_details`; about the others, in the sized struct that points to their list.
// - Text is UTF-8, paths too.

#ifndef TEXELDB_TEXELDB_H
#define TEXELDB_TEXELDB_H

#include <texeldb/export.hpp>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using,bugprone-reserved-identifier,readability-identifier-naming)

struct _cl_device_id;
struct _cl_context;
struct _cl_command_queue;
struct _cl_mem;
struct _cl_program;
struct _cl_kernel;
struct _cl_event;
struct CUstream_st;

typedef struct texeldb_pack texeldb_pack;
typedef struct texeldb_database texeldb_database;
typedef struct texeldb_result texeldb_result;
typedef struct texeldb_statement texeldb_statement;
typedef struct texeldb_stream texeldb_stream;
typedef struct texeldb_pinned texeldb_pinned;
typedef struct texeldb_blob texeldb_blob;
typedef struct texeldb_builder texeldb_builder;

// ---- Errors

typedef int32_t texeldb_status;
enum {
    TEXELDB_OK = 0,
    TEXELDB_ERROR_USAGE = 1,     ///< The call makes no sense, whatever the data.
    TEXELDB_ERROR_DATA = 2,      ///< A pack or a query is wrong, or a name is not in it.
    TEXELDB_ERROR_FILE = 3,      ///< A file could not be read or written.
    TEXELDB_ERROR_DEVICE = 4,    ///< The driver failed, or the device lacks something.
    TEXELDB_ERROR_BUILD = 5,     ///< A kernel did not compile; the message holds the log.
    TEXELDB_ERROR_CANCELLED = 6, ///< Your progress function stopped the work.
    TEXELDB_ERROR_MEMORY = 7,    ///< The host ran out of memory.
    TEXELDB_ERROR_INTERNAL = 8
};

/// The message of this thread's latest failure, valid until its next one. Never NULL.
TEXELDB_API const char* texeldb_last_error(void);
/// "ok", "usage", "data" and so on. Never NULL.
TEXELDB_API const char* texeldb_status_name(texeldb_status status);
/// The library's version, such as "0.1.0".
TEXELDB_API const char* texeldb_version(void);

// ---- Threads

/// The most threads that one call may keep at work, its caller's among them, in the whole process.
/// 0, the default, leaves it to `TEXELDB_THREADS`, or else to the number of cores.
TEXELDB_API void texeldb_set_thread_limit(size_t threads);

// ---- Arrays

typedef int32_t texeldb_type;
enum {
    TEXELDB_DETAILED = -1, ///< Only in an array from `texeldb_detailed_array`.
    TEXELDB_ANY_TYPE = 0,  ///< Only where a type is checked.
    TEXELDB_BOOL = 1,      ///< One byte, 0 or 1.
    TEXELDB_INT8 = 2,
    TEXELDB_INT16 = 3,
    TEXELDB_INT32 = 4,
    TEXELDB_INT64 = 5,
    TEXELDB_UINT8 = 6,
    TEXELDB_UINT16 = 7,
    TEXELDB_UINT32 = 8,
    TEXELDB_UINT64 = 9,
    TEXELDB_FLOAT16 = 10,
    TEXELDB_FLOAT32 = 11,
    TEXELDB_FLOAT64 = 12,
    TEXELDB_DATE = 13,         ///< int32_t days since 1970-01-01.
    TEXELDB_TIMESTAMP = 14,    ///< int64_t microseconds since 1970-01-01T00:00Z.
    TEXELDB_STRING = 15,       ///< uint32_t codes; see `texeldb_pack_encode`.
    TEXELDB_TEXT = 16,         ///< `const char*` strings, as input from the host. NULL is null.
    TEXELDB_TIMESTAMP_NS = 17, ///< int64_t nanoseconds since 1970-01-01T00:00Z.
    TEXELDB_IP = 18,           ///< 16 bytes, as an `in6_addr`. IPv4's a.b.c.d is ::ffff:a.b.c.d.
    TEXELDB_UUID = 19          ///< 16 bytes, in the order that they are written.
};

/// "int32", "string" and so on. Never NULL.
TEXELDB_API const char* texeldb_type_name(texeldb_type type);

/// A view of an array, on the host if `values` is set or on the device if `buffer` is.
typedef struct texeldb_array {
    texeldb_type type;
    uint32_t vector_length; ///< Numbers in each row. 0 means 1.
    size_t rows;
    const void* values;
    const uint8_t* nulls; ///< Optional: a byte for each row, not 0 where it is null.
    struct _cl_mem* buffer;
    struct _cl_mem* null_buffer;
} texeldb_array;

TEXELDB_API texeldb_array texeldb_host_array(texeldb_type type, const void* values, size_t rows);
TEXELDB_API texeldb_array texeldb_device_array(texeldb_type type, struct _cl_mem* buffer,
                                               size_t rows);

/// As an array's `buffer`, it says that `values` and `nulls` are addresses on a CUDA card.
#define TEXELDB_ON_CUDA ((struct _cl_mem*)(uintptr_t)1)
TEXELDB_API texeldb_array texeldb_cuda_array(texeldb_type type, const void* values, size_t rows);

/// An array, with what a `texeldb_array` has no room for.
typedef struct texeldb_array_details {
    size_t struct_size;
    texeldb_array array;
    struct _cl_event* written; ///< On the device: what must complete before it is read.
} texeldb_array_details;

/// An array to pass in the place of `details->array`. Its `values` point to the details.
TEXELDB_API texeldb_array texeldb_detailed_array(const texeldb_array_details* details);

/// What a column, or one of the values of a query, is.
typedef struct texeldb_field {
    const char* name;
    texeldb_type type;
    uint32_t vector_length; ///< 0 means 1.
    const char* unit;       ///< Empty if it has none. Ignored in what you pass.
} texeldb_field;

// ---- Packs

/// Reads the whole file and verifies it; the file is not needed afterwards.
TEXELDB_API texeldb_status texeldb_pack_open(const char* path, texeldb_pack** pack);
/// The same from bytes, which are copied.
TEXELDB_API texeldb_status texeldb_pack_from_bytes(const void* bytes, size_t size,
                                                   texeldb_pack** pack);
TEXELDB_API void texeldb_pack_free(texeldb_pack* pack);

typedef struct texeldb_pack_info {
    size_t struct_size;
    const char* const* table_names;
    size_t table_count;
    size_t string_count;
    uint64_t format_version; ///< These three are of its file, and 0 after an update.
    uint64_t bytes;
    uint64_t checksum;
} texeldb_pack_info;

TEXELDB_API texeldb_status texeldb_pack_inspect(const texeldb_pack* pack, texeldb_pack_info* info);

typedef int32_t texeldb_table_kind;
enum {
    TEXELDB_TABLE_ROWS = 0,
    TEXELDB_TABLE_KEY = 1,
    TEXELDB_TABLE_RANGE = 2,
    TEXELDB_TABLE_ASOF = 3,
    TEXELDB_TABLE_GRID = 4
};

typedef struct texeldb_axis {
    const char* name;
    const char* unit;
    const double* nodes;
    size_t node_count;
    double origin; ///< What your own kernel subtracts from a coordinate.
} texeldb_axis;

typedef struct texeldb_table_info {
    size_t struct_size;
    texeldb_table_kind kind;
    size_t rows; ///< For a grid, its nodes.
    const texeldb_field* columns;
    const texeldb_array* column_values; ///< One for each of `columns`.
    size_t column_count;
    const texeldb_field* parameters; ///< What a query gives, in order.
    size_t parameter_count;
    const texeldb_axis* axes;
    size_t axis_count;
} texeldb_table_info;

TEXELDB_API texeldb_status texeldb_table_inspect(const texeldb_pack* pack, const char* table,
                                                 texeldb_table_info* info);

/// The code of NULL, and of a string that the pack lacks. It matches no key.
#define TEXELDB_ABSENT 0xFFFFFFFFU

/// Writes the pack's code for each string: encode once, look up many times. Codes belong to
/// their pack, and a database on a different one refuses them.
TEXELDB_API texeldb_status texeldb_pack_encode(const texeldb_pack* pack, const char* const* strings,
                                               size_t count, uint32_t* codes);
/// The string that has this code. It is not terminated.
TEXELDB_API texeldb_status texeldb_pack_decode(const texeldb_pack* pack, uint32_t code,
                                               const char** text, size_t* length);

// ---- Building tables
//
// As `TableBuilder` in C++. Calls may come in any order, and `texeldb_builder_build` checks them
// all. Arrays are on the host, and are copied. A rule is given by the word that the command line
// takes.

TEXELDB_API texeldb_status texeldb_builder_new(const char* table, texeldb_builder** builder);
TEXELDB_API void texeldb_builder_free(texeldb_builder* builder);

/// Adds a column or, to a grid, a channel whose last axis varies fastest. Strings are
/// `TEXELDB_TEXT`. `unit` may be NULL.
TEXELDB_API texeldb_status texeldb_builder_add(texeldb_builder* builder, const char* name,
                                               const texeldb_array* values, const char* unit);
/// Adds an axis whose nodes are numbers, dates or timestamps.
TEXELDB_API texeldb_status texeldb_builder_axis(texeldb_builder* builder, const char* name,
                                                const texeldb_array* nodes, const char* unit);
/// Makes a grid from one row for each node instead: these columns become its axes.
TEXELDB_API texeldb_status texeldb_builder_axes(texeldb_builder* builder,
                                                const char* const* columns, size_t count);
/// With those axes, a node that no row gives is a missing value instead of an error.
TEXELDB_API texeldb_status texeldb_builder_sparse(texeldb_builder* builder);

/// `duplicates` is "refuse", "first" or "last". NULL refuses them.
TEXELDB_API texeldb_status texeldb_builder_key(texeldb_builder* builder, const char* const* columns,
                                               size_t count, const char* duplicates);
/// `overlap` is "refuse", "first", "last" or "narrowest". NULL refuses it.
TEXELDB_API texeldb_status texeldb_builder_range(texeldb_builder* builder, const char* low,
                                                 const char* high, int32_t half_open,
                                                 const char* overlap);
/// `tolerance` is the greatest age that still answers, in the column's own unit; NULL for any.
TEXELDB_API texeldb_status texeldb_builder_asof(texeldb_builder* builder, const char* column,
                                                const double* tolerance);

/// Ranges from a text column of networks, such as "10.0.0.0/8". The longest prefix wins.
TEXELDB_API texeldb_status texeldb_builder_cidr(texeldb_builder* builder, const char* column);

/// "nearest", "previous", "next", "linear", "tetrahedral", "cubic", "quintic", "pchip", "akima" or
/// "makima".
TEXELDB_API texeldb_status texeldb_builder_method(texeldb_builder* builder, const char* method);
/// The same for one axis.
TEXELDB_API texeldb_status texeldb_builder_axis_method(texeldb_builder* builder, const char* axis,
                                                       const char* method);
/// "f64", "f32", "f16", "i16" or "u8".
TEXELDB_API texeldb_status texeldb_builder_precision(texeldb_builder* builder,
                                                     const char* precision);
/// "null", "clamp", "extrapolate", or "wrap" with a period. A NULL `axis` means every axis.
TEXELDB_API texeldb_status texeldb_builder_edge(texeldb_builder* builder, const char* axis,
                                                const char* edge, double period);
/// Interpolates in the logarithm of this axis or channel.
TEXELDB_API texeldb_status texeldb_builder_log(texeldb_builder* builder, const char* name);
TEXELDB_API texeldb_status texeldb_builder_inverse(texeldb_builder* builder, const char* axis,
                                                   const char* channel);

/// A new pack with the tables of `others`, which may be NULL, and this one.
TEXELDB_API texeldb_status texeldb_builder_build(const texeldb_builder* builder,
                                                 const texeldb_pack* others, texeldb_pack** pack);
/// Replaces the file atomically. The runtime library cannot write packs.
TEXELDB_API texeldb_status texeldb_pack_save(const texeldb_pack* pack, const char* path);

// ---- Devices and databases

typedef int32_t texeldb_device_kind;
enum {
    TEXELDB_DEVICE_DISCRETE_GPU = 0,
    TEXELDB_DEVICE_INTEGRATED_GPU = 1,
    TEXELDB_DEVICE_ACCELERATOR = 2,
    TEXELDB_DEVICE_CPU = 3,
    TEXELDB_DEVICE_HOST = 4
};

/// The device that TexelDB would choose, for making your own context; NULL for the host.
/// `wanted` is as `texeldb_options.device`.
TEXELDB_API texeldb_status texeldb_choose_device(const char* wanted, struct _cl_device_id** device);

typedef int32_t texeldb_storage;
enum {
    TEXELDB_STORAGE_AUTO = 0, ///< What `TEXELDB_STORAGE` says, or else the fastest.
    TEXELDB_STORAGE_IMAGE = 1,
    TEXELDB_STORAGE_IMAGE_BUFFER = 2,
    TEXELDB_STORAGE_BUFFER = 3
};

typedef struct texeldb_options {
    size_t struct_size;
    /// Your own queue, and with it your context and device. The database holds a reference.
    struct _cl_command_queue* queue;
    /// Without a queue: "gpu", "cpu", "host", "opencl", "cuda", "cuda:N", an index or part of a
    /// name. NULL for what `TEXELDB_DEVICE` says, or else the best there is.
    const char* device;
    texeldb_storage storage;
    int32_t ignore_tuned;  ///< Not 0: do not apply what `texeldb tune` stored.
    size_t image_width;    ///< Where `TEXELDB_STORAGE_IMAGE` wraps the row of texels.
    double launch_seconds; ///< How long one launch is meant to take at most; 0.05 by default.
    /// Told once, during the open, which device and storage are in use. Without it, a line goes to
    /// standard error if the engine had to settle for a CPU or the host.
    void (*log)(const char* line, void* user);
    void* user;
    int64_t portable; ///< Not 0: kernels stay valid through any update, and are a little slower.
} texeldb_options;

TEXELDB_API texeldb_status texeldb_database_open(const texeldb_pack* pack,
                                                 const texeldb_options* options,
                                                 texeldb_database** database);
TEXELDB_API void texeldb_database_free(texeldb_database* database);

typedef struct texeldb_database_info {
    size_t struct_size;
    const char* description; ///< The device and storage in use, in one line.
    const char* device_name;
    texeldb_device_kind device_kind;
    texeldb_storage storage;
    /// These three are borrowed, and NULL on the host and under CUDA.
    struct _cl_device_id* device;
    struct _cl_context* context;
    struct _cl_command_queue* queue;
} texeldb_database_info;

TEXELDB_API texeldb_status texeldb_database_inspect(const texeldb_database* database,
                                                    texeldb_database_info* info);

/// The database's tables as they are now.
TEXELDB_API texeldb_status texeldb_database_pack(const texeldb_database* database,
                                                 texeldb_pack** pack);

/// Replaces the table of that name with the one in `from`, which must have its schema. After an
/// error, the old table is still there. `keeps_kernels` may be NULL. It is set to 0 if your own
/// kernels go on reading the old table until you build them again.
TEXELDB_API texeldb_status texeldb_update(const texeldb_database* database, const char* table,
                                          const texeldb_pack* from, int32_t* keeps_kernels);
/// The same from an array for each of the table's columns, all on the host or all on the device.
/// A grid keeps its axes, and also takes one array whose vectors hold all its channels.
TEXELDB_API texeldb_status texeldb_update_columns(const texeldb_database* database,
                                                  const char* table, const texeldb_array* columns,
                                                  size_t array_count, int32_t* keeps_kernels);

/// Copies a host array to the device, and blocks. Text becomes the pack's codes.
TEXELDB_API texeldb_status texeldb_upload(const texeldb_database* database,
                                          const texeldb_array* host, texeldb_array* resident);
/// Releases the buffers of an array that `texeldb_upload` made, and zeroes it.
TEXELDB_API void texeldb_upload_free(texeldb_array* resident);

/// Uninitialised host memory that the device copies to and from at the full rate of its link.
TEXELDB_API texeldb_status texeldb_pinned_allocate(const texeldb_database* database, size_t bytes,
                                                   void** memory, texeldb_pinned** pinned);
TEXELDB_API void texeldb_pinned_free(texeldb_pinned* pinned);

// ---- Your own kernel

typedef struct texeldb_build_options {
    size_t struct_size;
    const char* name; ///< What compiler errors call the source.
    const char* compiler_options;
    const char* const* include_folders;
    size_t include_folder_count;
} texeldb_build_options;

/// Compiles your source, resolving "texeldb.cl" and its other includes. You release the program.
TEXELDB_API texeldb_status texeldb_build(const texeldb_database* database, const char* source,
                                         const texeldb_build_options* options,
                                         struct _cl_program** program);
/// The same for a file, whose own folder is searched first.
TEXELDB_API texeldb_status texeldb_build_file(const texeldb_database* database, const char* path,
                                              const texeldb_build_options* options,
                                              struct _cl_program** program);
/// The text of "texeldb.cl", to compile it yourself. It fits this database alone.
TEXELDB_API texeldb_status texeldb_header(const texeldb_database* database, const char** text);
/// Sets the kernel's `TEXELDB` parameter. Keep the database open while the kernel is in use.
TEXELDB_API texeldb_status texeldb_bind(const texeldb_database* database, struct _cl_kernel* kernel,
                                        uint32_t argument);

// ---- A pack as source and bytes, for a program that reads it without this library

typedef int32_t texeldb_language;
enum {
    TEXELDB_LANGUAGE_OPENCL = 0,
    TEXELDB_LANGUAGE_CUDA = 1,
    TEXELDB_LANGUAGE_HIP = 2,
    TEXELDB_LANGUAGE_CPP = 3,
    TEXELDB_LANGUAGE_GLSL = 4,
    TEXELDB_LANGUAGE_HLSL = 5
};

typedef struct texeldb_header_options {
    size_t struct_size;
    texeldb_language language;
    int32_t portable;   ///< If not 0, the header depends on the schema alone.
    const char* prefix; ///< Goes before every name, so that one kernel can read two packs.
} texeldb_header_options;

/// The accessors, as text that a zero byte follows. It needs no device.
TEXELDB_API texeldb_status texeldb_pack_header(const texeldb_pack* pack,
                                               const texeldb_header_options* options,
                                               texeldb_blob** header);
/// The bytes that the header with these options reads. Only `portable` changes them.
TEXELDB_API texeldb_status texeldb_pack_texels(const texeldb_pack* pack,
                                               const texeldb_header_options* options,
                                               texeldb_blob** texels);
TEXELDB_API texeldb_status texeldb_blob_inspect(const texeldb_blob* blob, const void** data,
                                                size_t* size);
TEXELDB_API void texeldb_blob_free(texeldb_blob* blob);

// ---- Checking a customer's device

/// Runs each kind of lookup under each storage, and holds the answers to the host's. With a `pack`,
/// which may be NULL, it checks that one's tables instead. Of the `options`, only `queue` and
/// `device` count. The report is text that a zero byte follows.
TEXELDB_API texeldb_status texeldb_check(const texeldb_pack* pack, const texeldb_options* options,
                                         int32_t* passed, texeldb_blob** report);

// ---- Lookups and bags
//
// The arrays of one call are all on the host or all on the device, and its result is where they are
// unless you give it memory on the other side. A call that stays on the device is enqueued on the
// database's queue, and returns at once unless it has `progress` or can fail on the data.

/// Told how much of a batch is done, from one thread at a time. Return 0 to go on.
typedef int (*texeldb_progress)(size_t done, size_t total, void* user);

enum {
    TEXELDB_STRICT = 1,        ///< A query, id or joined row with no match is an error.
    TEXELDB_BY_ROW = 2,        ///< Queries are row numbers, although the table has a key or range.
    TEXELDB_ROW_NUMBERS = 4,   ///< Lookups: also give the number of each row found.
    TEXELDB_NO_VALUES = 8,     ///< Lookups: give no columns, only whether and which rows match.
    TEXELDB_GRADIENT = 16,     ///< Grids: add "dCHANNEL/dAXIS" for each channel and axis.
    TEXELDB_COUNT_MISSES = 32, ///< Statements: count each join's misses.
    TEXELDB_FORWARD = 64,      ///< As-of lookups: the first row at or after the value answers.
    TEXELDB_NEAREST = 128,     ///< As-of lookups: the nearest row answers; in a tie, the earlier.
    TEXELDB_NO_EXACT = 256     ///< As-of lookups: a row at the very value does not answer.
};

/// For lookups, bags and statements. A field or flag that does not apply to the call is an error.
typedef struct texeldb_call_options {
    size_t struct_size;
    uint32_t flags;
    /// Lookups and bags: the columns to give; by default all but the key.
    const char* const* columns;
    size_t column_count;
    /// Lookups: one of a grid's declared inverses. The query gives the channel in the axis's place.
    const char* inverse_axis;
    const char* inverse_channel;
    /// Statements: a host array of one row for each `?`.
    const texeldb_array* parameters;
    size_t parameter_count;
    /// What must complete before the arrays are read.
    struct _cl_event* const* wait_for;
    size_t wait_count;
    /// An earlier resident result, whose buffers the new one may overwrite and share. It is still
    /// yours to free.
    const texeldb_result* recycle;
    /// Your own buffer for each column of the result. One that is too small,
    /// read-only or otherwise in use is an error, and then none is written.
    struct _cl_mem* const* buffers;
    size_t buffer_count;
    texeldb_progress progress;
    void* user;
    /// Under CUDA, where the work is enqueued. NULL is the default stream.
    struct CUstream_st* cuda_stream;
    /// Under CUDA, in the place of `buffers`: your own `buffer_count` arrays.
    const texeldb_array* cuda_buffers;
} texeldb_call_options;

/// `queries` has an array for each of the table's parameters.
TEXELDB_API texeldb_status texeldb_lookup(const texeldb_database* database, const char* table,
                                          const texeldb_array* queries, size_t array_count,
                                          const texeldb_call_options* options,
                                          texeldb_result** result);

/// Your own host memory for one column of answers.
typedef struct texeldb_output {
    texeldb_type type;
    uint32_t vector_length; ///< 0 means 1.
    size_t rows;
    void* values;
    uint8_t* nulls; ///< Needed if the column can be null other than where `missing` is.
} texeldb_output;

typedef struct texeldb_outputs {
    size_t struct_size;
    const texeldb_output* columns;
    size_t column_count;
    size_t rows;           ///< Of the next two, which a statement does not use.
    uint8_t* missing;      ///< Set to 1 where a query has no answer, and otherwise to 0.
    uint32_t* row_numbers; ///< For `TEXELDB_ROW_NUMBERS`.
} texeldb_outputs;

/// Answers into your own host memory, which saves allocating and touching new pages.
TEXELDB_API texeldb_status texeldb_lookup_into(const texeldb_database* database, const char* table,
                                               const texeldb_array* queries, size_t array_count,
                                               const texeldb_call_options* options,
                                               const texeldb_outputs* outputs);

typedef int32_t texeldb_reduction;
enum { TEXELDB_SUM = 0, TEXELDB_MEAN = 1, TEXELDB_MIN = 2, TEXELDB_MAX = 3 };

/// Lists of row numbers or keys, back to back. Give either `length` or `offsets`.
typedef struct texeldb_bags {
    size_t struct_size;
    texeldb_reduction reduction;
    const texeldb_array* ids; ///< An array for each of the table's parameters.
    size_t array_count;
    size_t length; ///< Every bag has this many ids.
    /// Integers, one more than there are bags: bag i is ids[offsets[i]] up to ids[offsets[i + 1]].
    const texeldb_array* offsets;
    const texeldb_array* weights; ///< Optional, for a sum: a number for each id.
} texeldb_bags;

TEXELDB_API texeldb_status texeldb_reduce(const texeldb_database* database, const char* table,
                                          const texeldb_bags* bags,
                                          const texeldb_call_options* options,
                                          texeldb_result** result);
TEXELDB_API texeldb_status texeldb_reduce_into(const texeldb_database* database, const char* table,
                                               const texeldb_bags* bags,
                                               const texeldb_call_options* options,
                                               const texeldb_outputs* outputs);

// ---- Results

typedef struct texeldb_join_count {
    const char* name; ///< The table's alias in the statement.
    uint64_t rows;    ///< That reached the join.
    uint64_t misses;  ///< Of those, the ones that matched no row.
} texeldb_join_count;

typedef struct texeldb_result_info {
    size_t struct_size;
    size_t rows;
    const char* const* column_names;
    const texeldb_array* columns; ///< A null's value is 0.
    size_t column_count;
    const texeldb_array* missing;     ///< Booleans, true for no answer. NULL from a statement.
    const texeldb_array* row_numbers; ///< uint32; NULL without `TEXELDB_ROW_NUMBERS`.
    const texeldb_join_count* joins;  ///< For `TEXELDB_COUNT_MISSES`.
    size_t join_count;
    const char* note; ///< Empty, unless the call did not run as the description says.
    /// Borrowed. Completes when a resident result is written. NULL for one on the host.
    struct _cl_event* done;
} texeldb_result_info;

TEXELDB_API texeldb_status texeldb_result_inspect(const texeldb_result* result,
                                                  texeldb_result_info* info);
/// The column of that name. It is an error if its elements are not of `type`.
TEXELDB_API texeldb_status texeldb_result_column(const texeldb_result* result, const char* name,
                                                 texeldb_type type, texeldb_array* column);
/// One string of a host result, not terminated. A null gives NULL and 0.
TEXELDB_API texeldb_status texeldb_result_text(const texeldb_result* result, const char* column,
                                               size_t row, const char** text, size_t* length);
/// Writes any value of a host result as terminated text; a null is empty. Too little capacity is
/// an error that says how much it needs.
TEXELDB_API texeldb_status texeldb_result_format(const texeldb_result* result, const char* column,
                                                 size_t row, char* text, size_t capacity);
/// Sleeps until a resident result is written, and fails if the device did.
TEXELDB_API texeldb_status texeldb_result_wait(const texeldb_result* result);
/// Waits, and gives a new result on the host.
TEXELDB_API texeldb_status texeldb_result_download(const texeldb_result* result,
                                                   texeldb_result** on_host);
TEXELDB_API void texeldb_result_free(texeldb_result* result);

// ---- SQL

/// Plans a statement whose table `input` has these columns; there may be none.
TEXELDB_API texeldb_status texeldb_prepare(const texeldb_database* database, const char* sql,
                                           const texeldb_field* input, size_t field_count,
                                           texeldb_statement** statement);
/// The same for a statement that calls its input something else.
TEXELDB_API texeldb_status texeldb_prepare_named(const texeldb_database* database, const char* sql,
                                                 const char* input_name, const texeldb_field* input,
                                                 size_t field_count, texeldb_statement** statement);
TEXELDB_API void texeldb_statement_free(texeldb_statement* statement);

typedef struct texeldb_statement_info {
    size_t struct_size;
    const texeldb_field* input;
    size_t input_count;
    const texeldb_field* columns; ///< Of the result.
    size_t column_count;
    const texeldb_field* parameters; ///< One for each `?`, with no name.
    size_t parameter_count;
    int32_t takes_input; ///< 0 for `FROM` a table or a range.
    int32_t aggregates;  ///< Its rows come at the end: it has groups, DISTINCT, ORDER BY or LIMIT.
} texeldb_statement_info;

TEXELDB_API texeldb_status texeldb_statement_inspect(const texeldb_statement* statement,
                                                     texeldb_statement_info* info);
/// The plan, the bytes fetched for each row, and the kernel's source.
TEXELDB_API texeldb_status texeldb_statement_explain(const texeldb_statement* statement,
                                                     const char** text);
/// `input` has an array for each field. Resident input gives a resident result.
TEXELDB_API texeldb_status texeldb_statement_run(const texeldb_statement* statement,
                                                 const texeldb_array* input, size_t array_count,
                                                 const texeldb_call_options* options,
                                                 texeldb_result** result);
/// Writes the rows into your own host memory, which may have room for more. `written` has no
/// columns: it tells the number of rows, the joins' counts and the note.
TEXELDB_API texeldb_status texeldb_statement_run_into(
    const texeldb_statement* statement, const texeldb_array* input, size_t array_count,
    const texeldb_call_options* options, const texeldb_outputs* outputs, texeldb_result** written);

/// Starts a run that goes a batch at a time, in memory that does not grow with the rows. A stream
/// belongs to one thread at a time, and its results are on the host.
TEXELDB_API texeldb_status texeldb_stream_open(const texeldb_statement* statement,
                                               const texeldb_call_options* options,
                                               texeldb_stream** stream);
/// For `FROM input`: the result's rows for this batch; none if the statement aggregates.
TEXELDB_API texeldb_status texeldb_stream_add(texeldb_stream* stream, const texeldb_array* input,
                                              size_t array_count, texeldb_result** result);
/// For `FROM` a table or a range: the same for its next rows, and NULL after the last.
TEXELDB_API texeldb_status texeldb_stream_next(texeldb_stream* stream, texeldb_result** result);
/// The rows of a statement that aggregates, and none for any other.
TEXELDB_API texeldb_status texeldb_stream_finish(texeldb_stream* stream, texeldb_result** result);
TEXELDB_API void texeldb_stream_free(texeldb_stream* stream);

// NOLINTEND(modernize-use-using,bugprone-reserved-identifier,readability-identifier-naming)

#ifdef __cplusplus
}
#endif

#endif
