// A program that knows nothing of CUDA or of the simulator, and loads a library that does.
#include <dlfcn.h>

int main(int argc, char** argv) {
  void* library = dlopen(argv[argc - 1], RTLD_NOW);
  int (*run)(void) = (int (*)(void))dlsym(library, "read_and_launch");
  const int code = run();
  dlclose(library);
  return code;
}
