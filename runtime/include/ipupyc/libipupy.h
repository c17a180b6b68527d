/* libIPUpy's C interface, for vertices that were written against it. See docs/from-ipupy.md.
 *
 * Every function acts on the calling thread's tile, and all but IPUpy_init and the setters need a
 * session. Misuse, such as a bad type code, fails the run; with no tile array, it is reported on
 * standard error.
 */
#ifndef IPUPYC_LIBIPUPY_H
#define IPUPYC_LIBIPUPY_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Begins a session with fresh globals, which last from one vertex to the next. The argument is
 * ignored. */
void IPUpy_init(char *stack_bottom);

/* Ends the session, and forgets its arrays, buffers and callback. */
void IPUpy_deinit(void);

/* Compiles UTF-8 source on the tile and runs it. With `is_single_line`, an expression's value is
 * printed as in a REPL. An uncaught exception is printed too, and the caller goes on. */
void IPUpy_do_str(const char *source, int is_single_line);

/* What is printed from now on goes to this buffer: NUL-terminated, and cut to fit. With none, it
 * goes to the tile's usual output. */
void IPUpy_set_stdout(char *buffer, int size_bytes);

/* input() takes its lines from this NUL-terminated text, which is not copied. */
void IPUpy_set_stdin(const char *text);

/* These define a global. Python sees `value` as signed. */
void IPUpy_add_int(const char *name, unsigned value);
void IPUpy_add_memory_as_string(const char *name, const char *data, size_t size_bytes);

/* An array over the caller's memory. The type code is one of ? b B h H i I q Q e f d. */
void IPUpy_add_memory_as_array(const char *name, void *data, size_t count, char type_code);

/* An array of signed bytes, all zero at first. `**place = data` moves it over other memory, at any
 * time until the session ends. */
void IPUpy_add_memory_as_relocatable_array(const char *name, void ***place, size_t count);

/* The statement `ipusyscall` calls this function, which may use any of the others. */
void IPUpy_register_syscall_callback(void (*callback)(void));

/* A REPL that is given one byte at a time, and prints its prompts and echo. The second function
 * gives nonzero when the REPL has ended, by Ctrl-D or by exit(). */
void pyexec_event_repl_init(void);
int pyexec_event_repl_process_char(int character);

#ifdef __cplusplus
}
#endif

#endif
