// printf, whose text goes the way of a block's print: to the host, in order of tile.
#ifndef IPUPYC_PRINT_H
#define IPUPYC_PRINT_H

#include <stdio.h>

#endif
