// Poplar's name for a half that is sure to be binary16. Here every half is.
#ifndef IPUPYC_POPLAR_IEEE_HALF_HPP
#define IPUPYC_POPLAR_IEEE_HALF_HPP

#include <ipupyc/half.hpp>

namespace poplar {

using ::half;
using IeeeHalf = half;

} // namespace poplar

#endif
