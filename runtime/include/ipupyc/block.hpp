// Gives meaning to preprocessed source: the records of its prologue, and the call of each block.
//
// Every vertex file includes this, so it must stay clear of the heavy standard headers: std::vector
// and std::array are recognised by their data() and size().
#ifndef IPUPYC_BLOCK_HPP
#define IPUPYC_BLOCK_HPP

#include <exception>

#include <ipupyc/types.hpp>

#define IPUPYC_FORMAT(version)                                                                     \
  static_assert(version == 1, "this file was preprocessed by another release: use ipupyc build");

#ifdef IPUPYC_LINKED_KERNELS
// `ipupyc build` generates each kernel with LLVM, and packs modules beside the code.
#define IPUPYC_BLOCK(id, path, first_line, names, source, unit)                                    \
  extern "C" ipupyc_kernel_entry ipupyc_kernel_##id;                                               \
  using ipupyc_block_##id = ::ipupyc::Block<id, ipupyc_kernel_##id>;
#define IPUPYC_MODULE(id, path, is_package, name, source, unit)
#define IPUPYC_RELEASE(release)
#else
// For a C++ compiler on its own, the records are the kernels and the modules.
#define IPUPYC_BLOCK(id, path, first_line, names, source, unit)                                    \
  inline int32_t ipupyc_kernel_##id(const ipupyc_binding *bindings, size_t count) {                \
    static const uint8_t code[] = unit;                                                            \
    static ipupyc_kernel kernel = {code, sizeof code - 1, names, nullptr};                         \
    return ipupyc_run_block_v1(&kernel, bindings, count);                                          \
  }                                                                                                \
  using ipupyc_block_##id = ::ipupyc::Block<id, ipupyc_kernel_##id>;
#define IPUPYC_MODULE(id, path, is_package, name, source, unit)                                    \
  IPUPYC_AT_START(__COUNTER__) {                                                                   \
    static const uint8_t code[] = unit;                                                            \
    static ipupyc_module record = {name, id, code, sizeof code - 1, is_package, nullptr};          \
    IPUPYC_ADD_MODULE(&record);                                                                    \
  }
// Only the runtime of the same release defines this function, so the linker names any mismatch.
#define IPUPYC_RELEASE(release)                                                                    \
  extern "C" void ipupyc_preprocess_again_or_link_the_runtime_of_release_##release();              \
  IPUPYC_AT_START(__COUNTER__) {                                                                   \
    ipupyc_preprocess_again_or_link_the_runtime_of_release_##release();                            \
  }
// These run before the constructor of any global, since one of those may hold a block.
#define IPUPYC_AT_START(number) IPUPYC_NUMBERED_START(number)
#define IPUPYC_NUMBERED_START(number) [[gnu::constructor(101)]] static void ipupyc_start_##number()
#ifndef IPUPYC_ADD_MODULE
#define IPUPYC_ADD_MODULE ipupyc_add_module_v1
#endif
#endif

namespace ipupyc {

// The uncaught Python exception of a block outside a tile array. what() is its traceback.
class PythonError : public std::exception, public BlockFailed {
public:
  explicit PythonError(const char *traceback) noexcept : text_(__builtin_strdup(traceback)) {}
  PythonError(const PythonError &other) noexcept : PythonError(other.what()) {}
  PythonError &operator=(const PythonError &) = delete;
  ~PythonError() override { __builtin_free(text_); }

  const char *what() const noexcept override { return text_ ? text_ : "a Python block failed"; }

private:
  char *text_;
};

namespace detail {

// Memory whose form and element type are known when compiling.
template <ipupyc_form Form, char Code> struct View {
  static constexpr ipupyc_form form = Form;
  static constexpr char code = Code;
  const volatile void *data;
  size_t count;
};

template <class Type, class = void> inline constexpr bool is_contiguous = false;
template <class Type>
inline constexpr bool is_contiguous<Type, std::void_t<decltype(std::declval<Type &>().size()),
                                                      decltype(*std::declval<Type &>().data())>> =
    std::is_pointer_v<decltype(std::declval<Type &>().data())>;

template <class Element> auto array(Element *data, size_t count) {
  constexpr auto form = std::is_const_v<Element> ? IPUPYC_READ_ONLY_ARRAY : IPUPYC_ARRAY;
  return View<form, element_code<Element>()>{data, count};
}

template <class Type> auto view_field(Type &field) {
  using Kind = FieldTraits<std::remove_const_t<Type>>;
  constexpr char code = element_code<typename Kind::Element>();
  constexpr bool is_input = Kind::direction == Direction::input;
  constexpr bool read_only =
      is_input || std::is_const_v<Type> || std::is_const_v<typename Kind::Element>;
  constexpr auto flat = read_only ? IPUPYC_READ_ONLY_ARRAY : IPUPYC_ARRAY;
  constexpr auto rows = read_only ? IPUPYC_READ_ONLY_ROWS : IPUPYC_ROWS;
  if constexpr (Kind::shape == Shape::scalar)
    return View < is_input ? IPUPYC_NUMBER : flat, code > {&*field, 1};
  else
    return View < Kind::shape == Shape::rows ? rows : flat, code > {field.data(), field.size()};
}

template <class Type> auto view(Type &object) {
  if constexpr (FieldTraits<std::remove_const_t<Type>>::is_field)
    return view_field(object);
  else if constexpr (std::is_array_v<Type>)
    return array(&object[0], sizeof object / sizeof object[0]);
  else if constexpr (is_contiguous<Type>)
    return array(object.data(), object.size());
  else
    return View<IPUPYC_NUMBER, element_code<Type>()>{__builtin_addressof(object), 1};
}

// A message cannot be computed, so there is one for each type that the elements might really have.
template <class Declared, class Binding> constexpr bool check() {
  constexpr char code = Binding::code;
  static_assert(code != 0, "a binding must be a number, or a vector field, array, std::vector or "
                           "std::array of numbers");
  constexpr bool agrees = std::is_void_v<Declared> || element_code<Declared>() == code;
#define IPUPYC_REALLY(actual, type)                                                                \
  static_assert(agrees || code != actual, "wrong <type> for a binding: in C++ it holds " type)
  IPUPYC_REALLY('?', "bool");
  IPUPYC_REALLY('b', "char");
  IPUPYC_REALLY('B', "unsigned char");
  IPUPYC_REALLY('h', "short");
  IPUPYC_REALLY('H', "unsigned short");
  IPUPYC_REALLY('i', "int");
  IPUPYC_REALLY('I', "unsigned");
  IPUPYC_REALLY('q', "long long");
  IPUPYC_REALLY('Q', "unsigned long long");
  IPUPYC_REALLY('e', "half");
  IPUPYC_REALLY('f', "float");
  IPUPYC_REALLY('d', "double");
#undef IPUPYC_REALLY
  return true;
}

// Left in the object file by each instantiation of a block, where the toolchain finds it by its
// marker. `types` has the form and the element code of each binding in turn, then a zero.
template <size_t Count> struct Descriptor {
  char marker[16];
  uint64_t block;
  char types[2 * Count + 1];
};

template <uint64_t Id, class... Bindings> constexpr auto describe() {
  Descriptor<sizeof...(Bindings)> descriptor = {"\177ipupyc:block:1", Id, {}};
  const char forms[] = {char('0' + Bindings::form)..., 0}, codes[] = {Bindings::code..., 0};
  for (size_t index = 0; forms[index] != 0; ++index) {
    descriptor.types[2 * index] = forms[index];
    descriptor.types[2 * index + 1] = codes[index];
  }
  return descriptor;
}

// A block's call passes only addresses, and a loop makes the bindings. Made in line, hundreds of
// them would cost the optimiser a time that grows as the square of their number.
template <class Type, bool IsStdout> struct Bound {
  using Seen = decltype(view(std::declval<Type &>()));
  static constexpr ipupyc_form form = IsStdout ? IPUPYC_STDOUT : Seen::form;
  static constexpr char code = Seen::code;
  void *object;

  // Named bindings go in order, and stdout last. Gives the place of the next named one.
  static ipupyc_binding *make(void *object, ipupyc_binding *next, ipupyc_binding *last) {
    const Seen seen = view(*static_cast<Type *>(object));
    *(IsStdout ? last : next) = {const_cast<void *>(seen.data), seen.count, code, form};
    return next + !IsStdout;
  }
};

using Maker = ipupyc_binding *(*)(void *, ipupyc_binding *, ipupyc_binding *);

struct Binder : ipupyc_binder {
  const Maker *makers;
  void *const *objects;
  ipupyc_binding *bindings;
  size_t count;

  static void make_all(ipupyc_binder *binder) {
    const Binder &self = *static_cast<Binder *>(binder);
    ipupyc_binding *next = self.bindings;
    for (size_t index = 0; index < self.count; ++index)
      next = self.makers[index](self.objects[index], next, self.bindings + (self.count - 1));
  }
};

inline void run_kernel(ipupyc_kernel_entry *entry, const Maker *makers, void *const *objects,
                       ipupyc_binding *bindings, size_t count) {
  Binder binder = {{Binder::make_all}, makers, objects, bindings, count};
  Binder::make_all(&binder);
  bindings[count] = {static_cast<ipupyc_binder *>(&binder), 0, 0, 0};
  if (entry(bindings, count) == 0)
    return;
#ifndef IPUPYC_LINKED_KERNELS
  if (const char *traceback = ipupyc_traceback_v1())
    throw PythonError(traceback);
#endif
  throw BlockFailed{};
}

} // namespace detail

// A temporary argument lives until the end of the statement, and so for the whole block.
template <class Declared = void, class Type> auto bind(Type &&object) {
  using Binding = detail::Bound<std::remove_reference_t<Type>, false>;
  static_assert(detail::check<Declared, Binding>());
  const volatile void *address = __builtin_addressof(object);
  return Binding{const_cast<void *>(address)};
}

template <class Declared = void, class Type> auto bind_stdout(Type &&object) {
  auto buffer = ::ipupyc::bind<Declared>(object);
  using Buffer = decltype(buffer);
  static_assert(Buffer::form == IPUPYC_ARRAY && (Buffer::code == 'b' || Buffer::code == 'B'),
                "stdout must be bound to a writable vector or array of char");
  return detail::Bound<std::remove_reference_t<Type>, true>{buffer.object};
}

template <uint64_t Id, ipupyc_kernel_entry *Entry> struct Block {
  template <class... Bindings> static void run(Bindings... bound) {
    [[gnu::used]] static constexpr auto descriptor = detail::describe<Id, Bindings...>();
    static constexpr detail::Maker makers[] = {Bindings::make..., nullptr};
    void *const objects[] = {bound.object..., nullptr};
    ipupyc_binding bindings[sizeof...(Bindings) + 1];
    detail::run_kernel(Entry, makers, objects, bindings, sizeof...(Bindings));
  }
};

} // namespace ipupyc

#endif
