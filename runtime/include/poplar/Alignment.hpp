// On an IPU this aligns a vertex's state for its workers. The host's own alignment already does.
#ifndef IPUPYC_POPLAR_ALIGNMENT_HPP
#define IPUPYC_POPLAR_ALIGNMENT_HPP

#define WORKER_ALIGN

#endif
