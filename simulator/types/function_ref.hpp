// A call that is passed to the library without copying, and without any type of the C++ library.
#pragma once

namespace atomlab::sim {

template <class Result>
class FunctionRef {
 public:
  template <class Function>
  FunctionRef(const Function& function)
      : function_(&function),
        call_([](const void* f) -> Result { return (*static_cast<const Function*>(f))(); }) {}

  Result operator()() const { return call_(function_); }

 private:
  const void* function_;
  Result (*call_)(const void*);
};

}  // namespace atomlab::sim
