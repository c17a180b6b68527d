/* The contract between compiled vertex code and the tile runtime.
 *
 *   scheduler -> vertex entry -> compute() -> kernel entry -> ipupyc_run_block_v1
 *
 * Only plain C crosses this boundary: no C++ exception passes through the runtime's frames.
 * A change to anything here takes a new version suffix, so that stale code fails to link.
 */
#ifndef IPUPYC_ABI_H
#define IPUPYC_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Vertex state ----
 *
 * No constructor runs. The host zeroes the vertex's bytes and writes each field at its offset:
 *
 *   T (state)                                    the value itself
 *   Input<T>, Output<T>, InOut<T>                T *
 *   Vector<T> (state), Input<Vector<T>>, ...     ipupyc_span over elements, whatever the layout
 *   Vector<Input<T>>, ...                        the same
 *   Vector<Input<Vector<T>>>, ...                ipupyc_span over rows, each an ipupyc_span
 *   Input<VectorList<T>>, ...                    the same
 *
 * An edge of quarters is followed by a pointer to their byte of metadata.
 */
typedef struct ipupyc_span {
  void *data;
  size_t count;
} ipupyc_span;

enum ipupyc_vertex_status {
  IPUPYC_VERTEX_DONE = 0,
  IPUPYC_VERTEX_RETURNED_FALSE = 1,
  IPUPYC_VERTEX_BLOCK_FAILED = 2, /* The runtime already holds the Python exception. */
  IPUPYC_VERTEX_THREW = 3,        /* `message` describes the C++ exception. */
  IPUPYC_VERTEX_NEXT_WORKER = 4   /* This worker is done, and the vertex has another. */
};

/* Runs compute() as one worker, if the vertex has that many, and returns an ipupyc_vertex_status.
 * `message` is written only for IPUPYC_VERTEX_THREW: NUL-terminated, and cut to fit. */
typedef int32_t ipupyc_vertex_entry(void *state, uint32_t worker, char *message,
                                    size_t message_bytes);

/* ---- What a running vertex can ask of its tile ---- */

typedef struct ipupyc_worker {
  size_t tile;
  size_t number;
  const void *fields;    /* The vertex code's own, until this worker returns. */
  uint64_t random_count; /* The vertex code's own, for as long as the tile lasts. */
} ipupyc_worker;

/* On a thread that is running no tile, this is worker 0 of tile 0. */
ipupyc_worker *ipupyc_worker_v1(void);

/* Prints UTF-8, as a block's print does. */
void ipupyc_print_v1(const char *text, size_t size_bytes);

/* Fails the run, with no unwinding. On a thread that is running no tile, it ends the process. */
__attribute__((noreturn)) void ipupyc_fail_v1(const char *what, const char *detail);

/* ---- Blocks ---- */

enum ipupyc_form {
  IPUPYC_NUMBER = 0,          /* `data` points at one element, which Python sees by value. */
  IPUPYC_ARRAY = 1,           /* `data` points at `count` elements. */
  IPUPYC_READ_ONLY_ARRAY = 2,
  IPUPYC_ROWS = 3,            /* `data` points at `count` ipupyc_spans of elements. */
  IPUPYC_READ_ONLY_ROWS = 4,
  IPUPYC_STDOUT = 5           /* `data` points at `count` bytes for print; `count` may be 0. */
};

typedef struct ipupyc_binding {
  void *data;
  size_t count;
  uint32_t element; /* A code of Python's struct module: one of ? b B h H i I q Q e f d. */
  uint32_t form;    /* An ipupyc_form. */
} ipupyc_binding;

/* Makes a block's bindings again, where they are, when its vertex resumes after `longyield`. */
typedef struct ipupyc_binder {
  void (*bind)(struct ipupyc_binder *self);
} ipupyc_binder;

/* One block. It is shared by every tile, thread and engine of the process. */
typedef struct ipupyc_kernel {
  const uint8_t *unit; /* Encoded bytecode, with no promise of alignment. */
  size_t unit_bytes;
  const char *names; /* Each binding's Python name in order: UTF-8, each ended by a NUL. */
  void *loaded;      /* Null at first; the runtime keeps the loaded unit here. */
} ipupyc_kernel;

/* Runs a block on the current tile, which the runtime finds by itself. Binding i takes name i.
 * An IPUPYC_STDOUT binding comes last and has no name. On a tile of an array,
 * `bindings[count].data` must point at an ipupyc_binder.
 *
 * Returns 0, or nonzero after an uncaught Python exception. The caller then throws
 * ipupyc::BlockFailed, which unwinds compute() and is caught by the vertex entry. */
int32_t ipupyc_run_block_v1(ipupyc_kernel *kernel, const ipupyc_binding *bindings, size_t count);

/* What C++ calls for a block. It returns as ipupyc_run_block_v1 does. */
typedef int32_t ipupyc_kernel_entry(const ipupyc_binding *bindings, size_t count);

/* ---- Programs without a tile array ----
 *
 * Each thread that runs a block gets a private tile. There is no host, so every module that the
 * program can import is linked into it, and announces itself before main() starts.
 */
typedef struct ipupyc_module {
  const char *name;
  uint64_t id; /* A hash of the name and the source. */
  const uint8_t *unit;
  size_t unit_bytes;
  uint32_t is_package;
  struct ipupyc_module *next; /* The runtime's own. */
} ipupyc_module;

/* The record must last as long as the process. The program's modules hide the library's. */
void ipupyc_add_module_v1(ipupyc_module *module);
void ipupyc_add_library_module_v1(ipupyc_module *module);

/* Why this thread's last block failed, valid until its next. Null on a tile of an array. */
const char *ipupyc_traceback_v1(void);

/* Sets the memory of the private tiles that are made from now on; it is 624 KiB at first.
 * Returns 0, or nonzero and changes nothing if the size is not from 8 KiB to 1 GiB. */
int32_t ipupyc_set_tile_memory(size_t size_bytes);

#ifdef __cplusplus
}
#endif

#endif
