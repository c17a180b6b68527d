// Asks the C++ compiler which classes are vertices and where their fields lie.
//
// The toolchain guesses names from the text, generously, and appends a probe of each to the file;
// wrong guesses fall away by SFINAE. The answers are constants in the object file, found there by
// their marker, so that a build runs none of the user's code. Compile with -fno-access-control.
// ipupyc/toolchain/reflection/probe.py reads these structs and enums, and must change with them.
#ifndef IPUPYC_PROBE_HPP
#define IPUPYC_PROBE_HPP

#include <ipupyc/entry.hpp>

#define IPUPYC_PROBE_MEMBER(probe, name)                                                           \
  struct probe {                                                                                   \
    static constexpr const char *ipupyc_name = #name;                                              \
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
  extern "C" [[gnu::visibility("default")]] int32_t entry(void *state, uint32_t worker,            \
                                                          char *message, size_t message_bytes) {   \
    return ::ipupyc::probe::enter<number, __VA_ARGS__>(state, worker, message, message_bytes);     \
  }

namespace ipupyc::probe {

enum class ClassKind : uint64_t { other, vertex, without_compute, has_virtuals };
enum class MemberKind : uint64_t { absent, field, plain_data, unsupported };

struct MemberReport {
  MemberKind kind;
  uint64_t offset, size, direction, shape, element, is_text, alignment, has_metadata, has_value;
  int64_t integer_value;
  double real_value;
};

template <size_t Count> struct Members { MemberReport reports[Count + 1]; };

template <size_t Count> struct ClassReport {
  char marker[16];
  uint64_t number;
  ClassKind kind;
  uint64_t size, alignment, workers;
  Members<Count> members;
};

// Its symbol names the class with every alias and default written out.
template <unsigned Number, class Class> [[gnu::used]] void leave_name() {}

template <class Class, class = void> inline constexpr bool has_compute = false;
template <class Class>
inline constexpr bool
    has_compute<Class, std::void_t<decltype(entry::compute(std::declval<Class &>(), 0))>> = true;

template <class Type, class = void> inline constexpr bool has_metadata = false;
template <class Type>
inline constexpr bool has_metadata<Type, std::void_t<decltype(&Type::getMetadata)>> = true;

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
      member.alignment = Kind::alignment;
      member.has_metadata = has_metadata<Type>;
    } else if constexpr (element_code<Type>() != 0) {
      member.direction = uint64_t(Direction::state);
      member.shape = uint64_t(Shape::scalar);
      member.element = uint64_t(element_code<Type>());
      member.is_text = std::is_same_v<const Type, const char>;
      // No volatile member can be read while compiling, and with g++ no mutable one.
      using Address = decltype(Probe::ipupyc_in_constant(made));
      if (made != nullptr && std::is_same_v<Address, const std::remove_cv_t<Type> *>) {
        const auto value = made->*pointer;
        member.has_value = 1;
        if constexpr (std::is_integral_v<Type> || std::is_enum_v<Type>)
          member.integer_value = int64_t(value);
        else if constexpr (std::is_convertible_v<Type, double>)
          member.real_value = value;
        else
          member.integer_value = value.bits;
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
      "\177ipupyc:class:1", number, class_kind<Class>(), sizeof(Class), alignof(Class),
      entry::worker_count<Class>, {}};
  if constexpr (class_kind<Class>() == ClassKind::vertex)
    result.members = survey<Class, Survey<Class, Probes...>>(0);
  return result;
}

#ifdef IPUPYC_CHECKED
template <class Class, class Probe> FieldPlace place_of(const char *state) {
  constexpr MemberReport member = try_member<Class, Probe>(nullptr, 0);
  if (member.kind != MemberKind::field || Shape(member.shape) == Shape::scalar)
    return {Probe::ipupyc_name, nullptr, false};
  const auto *span = reinterpret_cast<const ipupyc_span *>(state + member.offset);
  return {Probe::ipupyc_name, span, Shape(member.shape) == Shape::rows};
}
#endif

template <unsigned Number, class Class, class... Probes>
int32_t enter([[maybe_unused]] void *state, [[maybe_unused]] uint32_t worker,
              [[maybe_unused]] char *message, [[maybe_unused]] size_t message_bytes) {
  if constexpr (class_kind<Class>() == ClassKind::vertex) {
    leave_name<Number, Class>();
#ifdef IPUPYC_CHECKED
    const FieldPlace fields[] = {place_of<Class, Probes>(static_cast<char *>(state))..., {}};
    ipupyc_worker_v1()->fields = fields;
#endif
    return entry::run(*static_cast<Class *>(state), worker, message, message_bytes);
  }
  return IPUPYC_VERTEX_DONE;
}

} // namespace ipupyc::probe

#endif
