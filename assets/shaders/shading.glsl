// Light is even over a flat card's face, and varies over a bent one's.
#ifdef BENT
#define SHADING smooth
#else
#define SHADING flat
#endif
