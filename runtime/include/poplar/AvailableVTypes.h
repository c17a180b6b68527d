// The layouts that a Mk2 IPU has. Mk1's are accepted too, but codelets are not told to prefer them.
#ifndef IPUPYC_POPLAR_AVAILABLE_VTYPES_H
#define IPUPYC_POPLAR_AVAILABLE_VTYPES_H

#define VECTOR_AVAIL_SHORT_SPAN 1
#define VECTOR_AVAIL_SCALED_PTR128 1
#define VECTORLIST_AVAIL_DELTANELEMENTS 1

#endif
