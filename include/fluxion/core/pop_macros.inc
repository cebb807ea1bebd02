// Restores what push_macros.inc set aside.
#pragma pop_macro("I")
#pragma pop_macro("max")
#pragma pop_macro("min")
