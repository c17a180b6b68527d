// Poplar's name for a half that is sure to be binary16. Here every half is.
#ifndef IPUPYC_POPLAR_IEEE_HALF_HPP
#define IPUPYC_POPLAR_IEEE_HALF_HPP

// Codelets count on these, which Poplar's header brings with it.
#include <cstdint>
#include <cstring>

#include <ipupyc/half.hpp>

namespace poplar {

using ::half;
using IeeeHalf = half;

} // namespace poplar

#endif
