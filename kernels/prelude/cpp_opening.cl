#ifndef __CUDACC_RTC__
#include <math.h>
#include <string.h>
#endif
