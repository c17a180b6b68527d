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

struct Index {
  template <class Type, class = std::enable_if_t<std::is_convertible_v<Type, long long>>>
  Index(Type value, const char *path = __builtin_FILE(), int line = __builtin_LINE())
      : value(static_cast<long long>(value)), path(path), line(line) {}

  long long value;
  const char *path;
  int line;
};

// What a vertex's entry leaves in `ipupyc_worker.fields`, so that a mistake can name its field.
struct FieldPlace {
  const char *name;
  const ipupyc_span *span; // Null for a member that is no vector.
  bool has_rows;
};

// A span may be a copy of a field, so it is known first by its address and then by its elements.
inline bool describe_span(const ipupyc_span *span, bool by_address, char *text, size_t text_bytes) {
  const auto is_same = [&](const ipupyc_span *other) {
    return by_address ? other == span : other->data == span->data && other->count == span->count;
  };
  auto *field = static_cast<const FieldPlace *>(ipupyc_worker_v1()->fields);
  for (; field != nullptr && field->name != nullptr; ++field) {
    if (field->span != nullptr && is_same(field->span))
      return snprintf(text, text_bytes, "field '%s'", field->name);
    for (size_t row = 0; field->has_rows && row < field->span->count; ++row)
      if (is_same(static_cast<const ipupyc_span *>(field->span->data) + row))
        return snprintf(text, text_bytes, "row %zu of field '%s'", row, field->name);
  }
  return false;
}

[[noreturn, gnu::cold]] inline void refuse_index(Index index, const ipupyc_span *span) {
  char name[256] = "a vector", message[1024];
  if (!describe_span(span, true, name, sizeof name))
    describe_span(span, false, name, sizeof name);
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
