// Sets aside other headers' macros that would rename our code: min and max from <windows.h>, and I from <complex.h>.
// Each public header starts with this, and ends with pop_macros.inc.
#pragma push_macro("I")
#pragma push_macro("max")
#pragma push_macro("min")
#undef I
#undef max
#undef min
