// How the runtime enters a vertex, and how the vertex's use of the C library gets back to it.
#ifndef IPUPYC_ENTRY_HPP
#define IPUPYC_ENTRY_HPP

#include <exception>
#include <stdarg.h>

#include <ipupyc/checking.hpp>
#include <poplar/TileConstants.hpp>

// The runtime supplies these when the vertices are loaded. Being weak, they may be undefined until
// then, however the source declares them.
__asm__(".weak ipupyc_worker_v1, ipupyc_print_v1, ipupyc_fail_v1\n"
        ".weak IPUpy_init, IPUpy_deinit, IPUpy_do_str, IPUpy_set_stdout, IPUpy_set_stdin\n"
        ".weak IPUpy_add_int, IPUpy_add_memory_as_array, IPUpy_add_memory_as_string\n"
        ".weak IPUpy_add_memory_as_relocatable_array, IPUpy_register_syscall_callback\n"
        ".weak pyexec_event_repl_init, pyexec_event_repl_process_char");

namespace ipupyc::entry {

template <class Class>
constexpr unsigned worker_count = std::is_base_of_v<AnyMultiVertex, Class> ? CTXT_WORKERS : 1;

template <class Class, std::enable_if_t<worker_count<Class> == 1, int> = 0>
auto compute(Class &vertex, unsigned) -> decltype(vertex.compute()) {
  return vertex.compute();
}

template <class Class, std::enable_if_t<worker_count<Class> != 1, int> = 0>
auto compute(Class &vertex, unsigned worker) -> decltype(vertex.compute(worker)) {
  return vertex.compute(worker);
}

// For a catch clause: the status that the exception in hand gives its vertex.
[[gnu::noinline]] inline int32_t caught(char *message, size_t message_bytes) {
  const char *text = "an exception that is not a std::exception";
  try {
    throw;
  } catch (const BlockFailed &) {
    return IPUPYC_VERTEX_BLOCK_FAILED;
  } catch (const std::exception &error) {
    text = error.what();
  } catch (const char *thrown) {
    text = thrown;
  } catch (...) {
  }
  __builtin_snprintf(message, message_bytes, "%s", text);
  return IPUPYC_VERTEX_THREW;
}

template <class Class>
int32_t run(Class &vertex, unsigned worker, char *message, size_t message_bytes) {
  if (worker >= worker_count<Class>)
    return IPUPYC_VERTEX_DONE;
  try {
    if constexpr (std::is_void_v<decltype(entry::compute(vertex, worker))>)
      entry::compute(vertex, worker);
    else if (!entry::compute(vertex, worker))
      return IPUPYC_VERTEX_RETURNED_FALSE;
  } catch (...) {
    return caught(message, message_bytes);
  }
  return worker + 1 < worker_count<Class> ? IPUPYC_VERTEX_NEXT_WORKER : IPUPYC_VERTEX_DONE;
}

} // namespace ipupyc::entry

// The linker sends calls of `name` to `__wrap_name`: ipupyc/toolchain/build.py lists the names.
// Text then keeps the order of tiles, and a failed assertion ends the run and not the process.
#define IPUPYC_WRAPPER extern "C" [[gnu::used, gnu::cold]] inline

IPUPYC_WRAPPER int __wrap_vprintf(const char *format, va_list values) {
  va_list again;
  va_copy(again, values);
  const int size = __builtin_vsnprintf(nullptr, 0, format, values);
  if (size > 0) {
    char *text = static_cast<char *>(__builtin_alloca(size + 1u));
    ipupyc_print_v1(text, __builtin_vsnprintf(text, size + 1u, format, again));
  }
  va_end(again);
  return size;
}

IPUPYC_WRAPPER int __wrap_printf(const char *format, ...) {
  va_list values;
  va_start(values, format);
  const int size = __wrap_vprintf(format, values);
  va_end(values);
  return size;
}

IPUPYC_WRAPPER int __wrap_puts(const char *text) { return __wrap_printf("%s\n", text); }
IPUPYC_WRAPPER int __wrap_putchar(int code) { return __wrap_printf("%c", code), code; }

IPUPYC_WRAPPER void __wrap___assert_fail(const char *condition, const char *path, unsigned line) {
  char message[1024];
  __builtin_snprintf(message, sizeof message, "%s:%u: %s", path, line, condition);
  ipupyc_fail_v1("assertion failed", message);
}

#undef IPUPYC_WRAPPER

#endif
