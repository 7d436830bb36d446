// Bodies on a line attract one another. The program is in C, C++ and CUDA, over four files.
// Three languages, with shared variables and templates.
//@ run: setup.c force.cu integrate.cu -rdc=true -I.. -DSTEP=0.01f -lm
//@   gpu prints: PASSED
#include <cmath>

#include "body.h"
#include "common.h"

int main() {
  Body bodies[32];
  pickFastestDevice();
  placeBodies(bodies, 32);
  simulate(bodies, 32, 3);
  float momentum = 0;
  for (const Body& body : bodies) momentum += body.v;
  return verdict(std::fabs(momentum) > 1e-3f || bodies[1].v >= 0);
}
