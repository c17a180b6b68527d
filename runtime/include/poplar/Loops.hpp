// The type that tells popc that a count fits an IPU's hardware loop.
#ifndef IPUPYC_POPLAR_LOOPS_HPP
#define IPUPYC_POPLAR_LOOPS_HPP

using rptsize_t = unsigned short;

namespace poplar {

using ::rptsize_t;

} // namespace poplar

#endif
