// What vertex fields are made of. The host writes their bytes, as <ipupyc/abi.h> describes.
//
// The initialisers of the pointers below never run. They make these types non-trivial to
// construct, by which reflection notices a field buried in a struct or an array.
#ifndef IPUPYC_FIELDS_HPP
#define IPUPYC_FIELDS_HPP

#include <ipupyc/checking.hpp>
#include <poplar/QuarterFloat.hpp>

namespace poplar::detail {

template <class Type> class Span {
public:
  using value_type = std::remove_const_t<Type>;
  using size_type = unsigned;
  using reference = Type &;
  using const_reference = const Type &;
  using iterator = Type *;
  using const_iterator = const Type *;

  Type &operator[](ipupyc::Index index) const {
    return data_[ipupyc::checked(index, this, count_)];
  }
  const Span &operator*() const { return *this; }
  const Span *operator->() const { return this; }
  Type *data() const { return data_; }
  Type *begin() const { return data_; }
  Type *end() const { return data_ + count_; }
  const Type *cbegin() const { return begin(); }
  const Type *cend() const { return end(); }
  unsigned size() const { return static_cast<unsigned>(count_); }
  bool empty() const { return count_ == 0; }

private:
  Type *data_ = nullptr;
  size_t count_ = 0;
};

template <class Type> class Scalar {
public:
  using value_type = std::remove_const_t<Type>;
  using ipupyc_scalar = value_type;

  Scalar() = default;
  Scalar(const Scalar &) = default;
  explicit Scalar(Type *element) : element_(element) {}

  Type &operator*() const { return *element_; }
  Type *operator->() const { return element_; }
  operator Type &() const { return *element_; }

  // Where half is built in, it goes on to other numbers. C++ allows a class only one such step.
  template <class To, class From = value_type,
            class = std::enable_if_t<std::is_same_v<From, half> && std::is_arithmetic_v<To>>>
  operator To() const {
    return To(*element_);
  }

  // Assignment stores to the connected element; it never changes the connection.
  template <class From, class = std::enable_if_t<std::is_convertible_v<const From &, value_type>>>
  Type &operator=(const From &value) const {
    return *element_ = static_cast<value_type>(value);
  }
  Type &operator=(const Scalar &other) const { return *element_ = *other; }

private:
  Type *element_ = nullptr;
};

// An edge of quarters ends with a pointer to their metadata, which the host connects as well.
template <class Holder> class WithMetadata : public Holder {
public:
  using Holder::operator=;

  const MetadataType *getMetadata() const { return metadata_; }

private:
  const MetadataType *metadata_ = nullptr;
};

template <class Element, class Holder>
using HolderOf = std::conditional_t<std::is_same_v<Element, quarter>, WithMetadata<Holder>, Holder>;

// A Vector of scalar edges. The host brings the elements together, so each edge is made on demand.
template <class Edge, class Type> class Scalars : public Span<Type> {
public:
  struct iterator {
    Type *element;

    Edge operator*() const { return {Scalar<Type>(element)}; }
    iterator &operator++() { return ++element, *this; }
    bool operator==(iterator other) const { return element == other.element; }
    bool operator!=(iterator other) const { return element != other.element; }
  };

  Edge operator[](ipupyc::Index index) const { return *iterator{&Span<Type>::operator[](index)}; }
  iterator begin() const { return {this->data()}; }
  iterator end() const { return {this->data() + this->size()}; }
};

} // namespace poplar::detail

#endif
