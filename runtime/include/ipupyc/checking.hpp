// The index of a field. With IPUPYC_CHECKED it is checked, and remembers the line that gave it.
#ifndef IPUPYC_CHECKING_HPP
#define IPUPYC_CHECKING_HPP

#include <ipupyc/types.hpp>

#ifdef IPUPYC_CHECKED
#include <stdio.h>
#endif

namespace ipupyc {

#ifndef IPUPYC_CHECKED

using Index = size_t;

inline size_t checked(Index index, const void *, size_t) { return index; }

#else

// Where the source has only `&field[...]`, as ipupyc/toolchain/addressing.py spells it.
#ifndef IPUPYC_ADDRESSES_TAKEN
#define IPUPYC_ADDRESSES_TAKEN ""
#endif

struct Index {
  template <class Type, class = std::enable_if_t<std::is_convertible_v<Type, long long>>>
  Index(Type value, const char *path = __builtin_FILE(), int line = __builtin_LINE(),
        const char *addresses_taken = IPUPYC_ADDRESSES_TAKEN)
      : value(static_cast<long long>(value)), path(path), line(line),
        addresses_taken(addresses_taken) {}

  long long value;
  const char *path;
  int line;
  const char *addresses_taken;
};

// What a vertex's entry leaves in `ipupyc_worker.fields`, so that a mistake can name its field.
struct FieldPlace {
  const char *name;
  const ipupyc_span *span; // Null for a member that is no vector.
  bool has_rows;
};

struct SpanName {
  const char *field = nullptr;
  long row = -1;
};

inline SpanName find_span(const ipupyc_span *span, bool by_address) {
  const auto is_same = [&](const ipupyc_span *other) {
    return by_address ? other == span : other->data == span->data && other->count == span->count;
  };
  auto *field = static_cast<const FieldPlace *>(ipupyc_worker_v1()->fields);
  for (; field != nullptr && field->name != nullptr; ++field) {
    if (field->span != nullptr && is_same(field->span))
      return {field->name};
    for (size_t row = 0; field->has_rows && row < field->span->count; ++row)
      if (is_same(static_cast<const ipupyc_span *>(field->span->data) + row))
        return {field->name, long(row)};
  }
  return {};
}

// It returns only for `&field[field.size()]`, which touches no element.
[[gnu::cold, gnu::noinline]] inline void refuse_index(Index index, const ipupyc_span *span) {
  // A span may be a copy of a field, so it is known first by its address and then by its elements.
  SpanName found = find_span(span, true);
  if (found.field == nullptr)
    found = find_span(span, false);

  char name[256] = "a vector", message[1024];
  if (found.field != nullptr) {
    snprintf(name, sizeof name, " %d:%s:%d ", index.line, found.field, found.row < 0 ? 1 : 2);
    if (size_t(index.value) == span->count && __builtin_strstr(index.addresses_taken, name))
      return;
    if (found.row < 0)
      snprintf(name, sizeof name, "field '%s'", found.field);
    else
      snprintf(name, sizeof name, "row %ld of field '%s'", found.row, found.field);
  }
  snprintf(message, sizeof message, "%.600s:%d: index %lld is outside %s, whose size is %zu",
           index.path, index.line, index.value, name, span->count);
  ipupyc_fail_v1("index out of range", message);
}

inline size_t checked(Index index, const void *span, size_t count) {
  if (size_t(index.value) >= count)
    refuse_index(index, static_cast<const ipupyc_span *>(span));
  return size_t(index.value);
}

#endif

} // namespace ipupyc

#endif
