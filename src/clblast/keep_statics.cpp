// No static object of this library is ever destroyed. A program may call a routine from a destructor, an atexit handler
// or a thread that outlives main, and those that kgen made during an earlier call would be gone by then.

/// The linker sends the library's calls of __cxa_atexit here.
extern "C" int forget_destructor(void (*)(void*), void*, void*) asm("__wrap___cxa_atexit");
int forget_destructor(void (* /*destroy*/)(void*), void* /*object*/, void* /*library*/) { return 0; }
