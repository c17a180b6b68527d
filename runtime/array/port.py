"""What the tile array needs of Linux, its C library and the processor, beyond what the VM does."""

from collections.abc import Callable
from typing import Annotated, NoReturn, cast

from ipupyc.lower.subset import (
    Foreign,
    Inline,
    Ptr,
    Struct,
    address,
    architecture,
    assembly,
    cold,
    extern,
    i32,
    i64,
    local,
    stack,
    u8,
    u32,
    uint,
)

from ..vm.port import fill_bytes, find_byte, reserve_memory, terminated_length

Routine = Foreign[Callable[[Ptr[u8]], Ptr[u8]]]
Destructor = Foreign[Callable[[Ptr[u8]], None]]
TerminateHandler = Foreign[Callable[[], None]]

_LARGEST_PAGE_BYTES = 64 * 1024
_DONT_NEED = 4
_NO_HUGE_PAGES = 15
_FUTEX_CALL = {"x86_64": 202, "aarch64": 98}
_FUTEX_WAIT_PRIVATE = 128
_FUTEX_WAKE_PRIVATE = 129
_THREAD_STACK_BYTES = 8 * 2**20

# Memory


@extern("munmap")
def unmap(memory: Ptr[u8], size_bytes: int) -> i32:
    """Give back what `map_zeros` gave."""


@extern("mprotect")
def _mprotect(memory: Ptr[u8], size: int, access: i32) -> i32:
    """Gives 0 on success."""


@extern("madvise")
def _madvise(memory: Ptr[u8], size: int, advice: i32) -> i32:
    """Gives 0 on success."""


@extern("realloc")
def _realloc(memory: Ptr[u8] | None, size: int) -> Ptr[u8] | None:
    """Gives null on failure."""


@extern("free")
def free(memory: Ptr[u8] | None) -> None:
    """Give back what `resize` gave."""


@extern("write")
def _write(file: i32, data: Ptr[u8], size: int) -> int:
    """Gives the bytes written."""


@extern("_exit")
def _exit(status: i32) -> NoReturn:
    """Ends the process at once."""


def map_zeros(size_bytes: int) -> Ptr[u8] | None:
    """Memory that costs nothing until it is touched, and then only a small page at a time."""
    memory = reserve_memory(size_bytes)
    if memory is not None:
        _madvise(memory, size_bytes, _NO_HUGE_PAGES)
    return memory


def clear(memory: Ptr[u8], size_bytes: int) -> None:
    """Zero a part of what `map_zeros` gave, without touching the whole pages in it."""
    head = min(-cast(int, memory) % _LARGEST_PAGE_BYTES, size_bytes)
    tail = (size_bytes - head) % _LARGEST_PAGE_BYTES
    if _madvise(memory + head, size_bytes - head - tail, _DONT_NEED) != 0:
        head = size_bytes
    fill_bytes(memory, 0, head)
    fill_bytes(memory + (size_bytes - tail), 0, tail)


def forbid(memory: Ptr[u8], size_bytes: int) -> bool:
    """Make whole pages fault when they are touched."""
    return _mprotect(memory, size_bytes, 0) == 0


def resize(memory: Ptr[u8] | None, size_bytes: int) -> Ptr[u8]:
    """The array's own bookkeeping is small, and has no way to go on without its memory."""
    moved = _realloc(memory, size_bytes)
    if moved is None:
        give_up(b"ipupyc: the host is out of memory\n")
    return moved


def allocate_zeros(size_bytes: int) -> Ptr[u8]:
    return fill_bytes(resize(None, size_bytes), 0, size_bytes)


# The process's own output


@extern("printf")
def _printf(template: bytes, *values: object) -> i32:
    """It reaches `stdout`, whose symbol differs among C libraries."""


@extern("fflush")
def _fflush(stream: Ptr[u8] | None) -> i32:
    """With no stream, flushes them all."""


@extern("getchar")
def read_input() -> i32:
    """The next byte of C's standard input. Negative at the end."""


def write_output(text: Ptr[u8], size_bytes: int) -> None:
    end = text + size_bytes
    while (zero := find_byte(text, 0, end - text)) is not None:
        _printf(b"%.*s%c", i32(zero - text), text, i32(0))
        text = zero + 1
    _printf(b"%.*s", i32(end - text), text)


def flush_output() -> None:
    _fflush(None)


def write_error(text: Ptr[u8], size_bytes: int) -> None:
    while size_bytes and (count := _write(2, text, size_bytes)) > 0:
        text += count
        size_bytes -= count


@cold
def complain(message: bytes) -> None:
    write_error(cast(Ptr[u8], message), terminated_length(cast(Ptr[u8], message)))


@cold
def give_up(message: bytes) -> NoReturn:
    complain(message)
    _exit(1)


@extern("snprintf")
def format_text(target: Ptr[u8], size_bytes: int, template: bytes, *values: object) -> i32:
    """Cuts the text to fit, and ends it with a NUL."""


@extern("__cxa_atexit")
def at_exit(handler: Destructor, argument: Ptr[u8] | None, library: Ptr[u8] | None) -> i32:
    """Have `exit` call the handler, on the thread that called `exit`."""


# Threads


@extern("pthread_attr_init")
def _attributes_init(attributes: Ptr[i64]) -> i32:
    """The attributes take at most 64 bytes."""


@extern("pthread_attr_setstacksize")
def _set_stack_size(attributes: Ptr[i64], size: int) -> i32:
    """Otherwise the size follows `ulimit -s`."""


@extern("pthread_create")
def _create(thread: Ptr[uint], attributes: Ptr[i64], routine: Routine, argument: Ptr[u8]) -> i32:
    """Gives 0 on success."""


@extern("pthread_join")
def join_thread(thread: uint, result: Ptr[u8] | None) -> i32:
    """Wait for a thread to end."""


@extern("pthread_key_create")
def create_thread_key(key: Ptr[u32], destructor: Destructor | None) -> i32:
    """Make a variable of which each thread has its own. Gives 0 on success."""


@extern("pthread_getspecific")
def thread_value(key: u32) -> Ptr[u8] | None:
    """This thread's value of the variable."""


@extern("pthread_setspecific")
def set_thread_value(key: u32, value: Ptr[u8] | None) -> i32:
    """Set this thread's value of the variable."""


@extern("syscall")
def _syscall(number: int, *arguments: object) -> int:
    """The C library has no wrapper for futex."""


class _Duration(Struct):
    seconds: int
    nanoseconds: int


def start_thread(thread: Ptr[uint], routine: Routine, argument: Ptr[u8]) -> bool:
    attributes = stack(i64, 16)
    _attributes_init(attributes)
    _set_stack_size(attributes, _THREAD_STACK_BYTES)
    return _create(thread, attributes, routine, argument) == 0


def sleep_while(word: Ptr[u32], value: u32, milliseconds: int = -1) -> None:
    """Sleep until woken, unless the word has changed. This may also return for no reason."""
    duration = local(_Duration)
    duration.seconds = milliseconds // 1000
    duration.nanoseconds = milliseconds % 1000 * 1_000_000
    limit = cast(int, address(duration.seconds)) if milliseconds >= 0 else 0
    _syscall(_FUTEX_CALL[architecture()], word, _FUTEX_WAIT_PRIVATE, uint(value), limit)


def wake(word: Ptr[u32], sleepers: int = 2**31 - 1) -> None:
    _syscall(_FUTEX_CALL[architecture()], word, _FUTEX_WAKE_PRIVATE, sleepers)


@extern("sched_yield")
def give_way() -> i32:
    """Let another thread have the core, if one wants it."""


@assembly(x86_64="pause; ret", aarch64="yield; ret")
def relax() -> None:
    """Tell the processor that this thread is spinning."""


# Signals

SIGNAL_STACK_BYTES = 128 * 1024
SENT_BY_KILL = 0

_DEFAULT_ACTION, _IGNORE = 0, 1
_WITH_DETAILS = 0x4
_ON_SIGNAL_STACK = 0x0800_0000
_NOT_BLOCKED_IN_HANDLER = 0x4000_0000
_PROGRAM_COUNTER_OFFSET = {"x86_64": 168, "aarch64": 440}  # In a ucontext_t.


class SignalDetails(Struct):
    """The start of siginfo_t."""

    number: i32
    error: i32
    code: i32
    place: int


SignalHandler = Foreign[Callable[[i32, SignalDetails, Ptr[u8]], None]]


class SignalAction(Struct):
    handler: SignalHandler
    blocked: Annotated[Ptr[i64], Inline(16)]
    flags: i32
    restorer: int


class _SignalStack(Struct):
    start: Ptr[u8]
    flags: i32
    size_bytes: int


class _Origin(Struct):
    """Dl_info."""

    path: Ptr[u8]
    library: Ptr[u8]
    symbol_name: Ptr[u8]
    symbol: Ptr[u8]


@extern("dladdr")
def _find_origin(code: Ptr[u8], origin: _Origin) -> i32:
    """Gives 0 for an address that is in no library."""


@extern("dlsym")
def _find_symbol(library: Ptr[u8] | None, name: bytes) -> Ptr[u8]:
    """With no library, it searches them all."""


@extern("sigaction")
def _set_action(number: i32, action: SignalAction, earlier: SignalAction | None) -> i32:
    """Gives 0 on success."""


@extern("sigaltstack")
def _set_signal_stack(new: _SignalStack, earlier: _SignalStack | None) -> i32:
    """Gives 0 on success."""


@extern("raise")
def _raise_signal(number: i32) -> i32:
    """Send a signal to this thread."""


def handle_signal(number: i32, handler: SignalHandler, earlier: SignalAction) -> None:
    """The handler need not return: it leaves no signal blocked."""
    action = local(SignalAction)
    action.handler = handler
    action.flags = _WITH_DETAILS | _ON_SIGNAL_STACK | _NOT_BLOCKED_IN_HANDLER
    _set_action(number, action, earlier)


def pass_signal_on(to: SignalAction, number: i32, details: SignalDetails, context: Ptr[u8]) -> None:
    if cast(int, to.handler) in (_DEFAULT_ACTION, _IGNORE):
        _set_action(number, to, None)
        _raise_signal(number)
    else:
        to.handler(number, details, context)


def interrupted_c_library(context: Ptr[u8]) -> bool:
    """Whether a signal came while the library that holds the allocator was running."""
    code, allocator = local(_Origin), local(_Origin)
    _find_origin(cast(Ptr[Ptr[u8]], context + _PROGRAM_COUNTER_OFFSET[architecture()])[0], code)
    _find_origin(_find_symbol(None, b"malloc"), allocator)
    return code.library is allocator.library


def use_signal_stack(start: Ptr[u8]) -> None:
    """Give this thread's handlers SIGNAL_STACK_BYTES of their own, for when its stack is full."""
    wanted = local(_SignalStack)
    wanted.start, wanted.size_bytes = start, SIGNAL_STACK_BYTES
    _set_signal_stack(wanted, None)


# Stacks


class CxxExceptions(Struct):
    """What the C++ runtime keeps for each thread (the Itanium ABI's __cxa_eh_globals)."""

    caught: Ptr[u8] | None
    uncaught_count: u32


@extern("__cxa_get_globals")
def cxx_exceptions() -> CxxExceptions:
    """This thread's. The address must not be kept across a switch of stacks."""


@extern("_ZSt13set_terminatePFvvE")
def set_terminate(handler: TerminateHandler) -> TerminateHandler | None:
    """std::set_terminate, which gives the handler that there was before."""


_X86_REGISTERS = ["rbp", "rbx", "r12", "r13", "r14", "r15"]
_X86_SAVE = "".join(f"push %{name}\n" for name in _X86_REGISTERS) + "mov %rsp, (%rdi)\n"
_X86_RESTORE = "".join(f"pop %{name}\n" for name in reversed(_X86_REGISTERS))

_ARM_PAIRS = [f"x{n}, x{n + 1}" for n in range(19, 31, 2)] + [
    f"d{n}, d{n + 1}" for n in range(8, 16, 2)
]
_ARM_SAVE = (
    "".join(f"stp {pair}, [sp, #-16]!\n" for pair in _ARM_PAIRS) + "mov x9, sp\nstr x9, [x0]\n"
)
_ARM_RESTORE = "".join(f"ldp {pair}, [sp], #16\n" for pair in reversed(_ARM_PAIRS))


# A jump ends the switch, since a return would always be mispredicted.
@assembly(
    x86_64=f"{_X86_SAVE} mov %rsi, %rsp\n {_X86_RESTORE} pop %rax\n jmp *%rax",
    aarch64=f"{_ARM_SAVE} mov sp, x1\n {_ARM_RESTORE} br x30",
)
def switch_stack(save: Ptr[Ptr[u8]], target: Ptr[u8]) -> None:
    """Push the callee-saved registers, save the stack pointer, and resume one saved before."""


@assembly(
    x86_64=f"""{_X86_SAVE}
        .cfi_undefined rip
        mov %rdi, %rbx
        mov %rsi, %rsp
        mov %rcx, %rdi
        call *%rdx
        mov (%rbx), %rsp
        {_X86_RESTORE} ret""",
    aarch64=f"""{_ARM_SAVE}
        .cfi_undefined x30
        mov x19, x0
        mov sp, x1
        mov x0, x3
        blr x2
        ldr x9, [x19]
        mov sp, x9
        {_ARM_RESTORE} ret""",
)
def call_on_stack(save: Ptr[Ptr[u8]], top: Ptr[u8], routine: Routine, argument: Ptr[u8]) -> None:
    """Save as `switch_stack` does, and call routine on an empty stack.

    When it returns, whatever is then in `save` resumes: perhaps a later switch by another thread.
    """
