// Asks the C++ compiler which classes are vertices and where their fields lie.
//
// The toolchain guesses names from the text, generously, and appends a probe of each to the file;
// wrong guesses fall away by SFINAE. The answers are constants in the object file, found there by
// their marker, so that a build runs none of the user's code. Compile with -fno-access-control.
// ipupyc/toolchain/reflection/probe.py reads these structs and enums, and must change with them.
#ifndef IPUPYC_PROBE_HPP
#define IPUPYC_PROBE_HPP

#include <exception>

#include <ipupyc/types.hpp>

#define IPUPYC_PROBE_MEMBER(probe, name)                                                           \
  struct probe {                                                                                   \
    template <class Class> static constexpr auto ipupyc_pointer() -> decltype(&Class::name) {      \
      return &Class::name;                                                                         \
    }                                                                                              \
    template <class Class> static auto ipupyc_in_constant(const Class *ipupyc_object)              \
        -> decltype(&ipupyc_object->name);                                                         \
    template <class Class> static constexpr size_t ipupyc_offset() {                               \
      return __builtin_offsetof(Class, name);                                                      \
    }                                                                                              \
  };

#define IPUPYC_PROBE_VERTEX(entry, number, ...)                                                    \
  [[gnu::used]] static constexpr auto entry##_report =                                             \
      ::ipupyc::probe::report<__VA_ARGS__>(number);                                                \
  extern "C" [[gnu::visibility("default")]] int32_t entry(void *state, uint32_t, char *message,    \
                                                          size_t message_bytes) {                  \
    return ::ipupyc::probe::enter<__VA_ARGS__>(state, message, message_bytes);                     \
  }

// The runtime supplies libIPUpy's functions when the vertices are loaded. Being weak, they may be
// undefined until then, however the source declares them.
__asm__(".weak IPUpy_init, IPUpy_deinit, IPUpy_do_str, IPUpy_set_stdout, IPUpy_set_stdin\n"
        ".weak IPUpy_add_int, IPUpy_add_memory_as_array, IPUpy_add_memory_as_string\n"
        ".weak IPUpy_add_memory_as_relocatable_array, IPUpy_register_syscall_callback\n"
        ".weak pyexec_event_repl_init, pyexec_event_repl_process_char");

namespace ipupyc::probe {

enum class ClassKind : uint64_t { other, vertex, without_compute, has_virtuals };
enum class MemberKind : uint64_t { absent, field, plain_data, unsupported };

struct MemberReport {
  MemberKind kind;
  uint64_t offset, size, direction, shape, element, is_text, has_value;
  int64_t integer_value;
  double real_value;
};

template <size_t Count> struct Members { MemberReport reports[Count + 1]; };

template <size_t Count> struct ClassReport {
  char marker[16];
  uint64_t number;
  ClassKind kind;
  uint64_t size, alignment;
  Members<Count> members;
};

template <class Class, class = void> inline constexpr bool has_compute = false;
template <class Class>
inline constexpr bool has_compute<Class, std::void_t<decltype(std::declval<Class &>().compute())>> =
    true;

template <class Class> constexpr ClassKind class_kind() {
  if constexpr (!std::is_base_of_v<AnyVertex, Class>)
    return ClassKind::other;
  else if constexpr (!has_compute<Class>)
    return ClassKind::without_compute;
  else
    return std::is_polymorphic_v<Class> ? ClassKind::has_virtuals : ClassKind::vertex;
}

// `made` is what a constructor would give, or null if that is not known when compiling.
template <class Class, class Probe, class Type, class Owner>
constexpr MemberReport report_member([[maybe_unused]] Type Owner::*pointer,
                                     [[maybe_unused]] const Class *made) {
  MemberReport member = {};
  if constexpr (!std::is_function_v<Type>) {
    using Kind = FieldTraits<std::remove_cv_t<Type>>;
    member.offset = Probe::template ipupyc_offset<Class>();
    member.size = sizeof(Type);
    if constexpr (Kind::is_field) {
      member.direction = uint64_t(Kind::direction);
      member.shape = uint64_t(Kind::shape);
      member.element = uint64_t(element_code<typename Kind::Element>());
      member.is_text = std::is_same_v<const typename Kind::Element, const char>;
    } else if constexpr (element_code<Type>() != 0) {
      member.direction = uint64_t(Direction::state);
      member.element = uint64_t(element_code<Type>());
      member.is_text = std::is_same_v<const Type, const char>;
      // No volatile member can be read while compiling, and with g++ no mutable one.
      using Address = decltype(Probe::ipupyc_in_constant(made));
      if (made != nullptr && std::is_same_v<Address, const std::remove_cv_t<Type> *>) {
        const auto value = made->*pointer;
        member.has_value = 1;
        if constexpr (std::is_floating_point_v<Type>)
          member.real_value = value;
        else
          member.integer_value = int64_t(value);
      }
    }
    constexpr bool is_plain = std::is_trivial_v<Type>;
    member.kind = member.element ? MemberKind::field
                  : is_plain     ? MemberKind::plain_data
                                 : MemberKind::unsupported;
  }
  return member;
}

template <class Class, class Probe>
constexpr auto try_member(const Class *made, int)
    -> decltype(report_member<Class, Probe>(Probe::template ipupyc_pointer<Class>(), made)) {
  return report_member<Class, Probe>(Probe::template ipupyc_pointer<Class>(), made);
}

template <class Class, class Probe> constexpr MemberReport try_member(const Class *, long) {
  return {};
}

template <class Class, class... Probes> struct Survey {
  static constexpr Members<sizeof...(Probes)> of(const Class *made) {
    return {{try_member<Class, Probes>(made, 0)..., {}}};
  }
  static constexpr auto of(const Class &made) { return of(__builtin_addressof(made)); }
};

// One object serves all the members: one each would take a time that grows as their square.
template <class Class, class Asker, bool = (static_cast<void>(Asker::of(Class{})), true)>
constexpr auto survey(int) {
  return Asker::of(Class{});
}

template <class Class, class Asker> constexpr auto survey(long) {
  return Asker::of(static_cast<const Class *>(nullptr));
}

template <class Class, class... Probes> constexpr auto report(uint64_t number) {
  ClassReport<sizeof...(Probes)> result = {
      "\177ipupyc:class:1", number, class_kind<Class>(), sizeof(Class), alignof(Class), {}};
  if constexpr (class_kind<Class>() == ClassKind::vertex)
    result.members = survey<Class, Survey<Class, Probes...>>(0);
  return result;
}

inline int32_t threw(const char *text, char *message, size_t message_bytes) {
  for (size_t index = 0; index < message_bytes; ++index)
    if ((message[index] = index + 1 < message_bytes ? text[index] : '\0') == '\0')
      break;
  return IPUPYC_VERTEX_THREW;
}

template <class Class, class...>
int32_t enter([[maybe_unused]] void *state, [[maybe_unused]] char *message,
              [[maybe_unused]] size_t message_bytes) {
  if constexpr (class_kind<Class>() == ClassKind::vertex) {
    Class &vertex = *static_cast<Class *>(state);
    try {
      if constexpr (std::is_void_v<decltype(vertex.compute())>)
        vertex.compute();
      else if (!vertex.compute())
        return IPUPYC_VERTEX_RETURNED_FALSE;
    } catch (const BlockFailed &) {
      return IPUPYC_VERTEX_BLOCK_FAILED;
    } catch (const std::exception &error) {
      return threw(error.what(), message, message_bytes);
    } catch (const char *text) {
      return threw(text, message, message_bytes);
    } catch (...) {
      return threw("an exception that is not a std::exception", message, message_bytes);
    }
  }
  return IPUPYC_VERTEX_DONE;
}

} // namespace ipupyc::probe

#endif
