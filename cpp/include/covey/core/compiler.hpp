#pragma once

#include <cassert>

// COVEY_NOINLINE keeps one copy of a function that gains nothing from more, which saves much of a
// program's compile time. COVEY_COLD also compiles it for size: it is for errors and for asking
// the system, and never for a caller of loops, which GCC may then take for cold too.
#ifdef __GNUC__
#define COVEY_NOINLINE __attribute__((noinline))
#define COVEY_COLD __attribute__((noinline, cold))
#elif defined(_MSC_VER)
#define COVEY_NOINLINE __declspec(noinline)
#define COVEY_COLD __declspec(noinline)
#else
#define COVEY_NOINLINE
#define COVEY_COLD
#endif

// An invariant of covey's own, never a check of input. Some are tested in inner loops, so they are
// on only in a program that defines COVEY_DEBUG, as the C++ tests do.
#ifdef COVEY_DEBUG
#define COVEY_ASSERT(...) assert((__VA_ARGS__))
#else
#define COVEY_ASSERT(...) static_cast<void>(sizeof((__VA_ARGS__)))
#endif
