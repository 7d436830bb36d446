/* This is C, in which `new` is an ordinary name. */
#include <math.h>

#include "body.h"

void placeBodies(struct Body* bodies, int n) {
  for (int i = 0; i < n; i++) {
    const struct Body new = {sinf(i), 0};
    bodies[i] = new;
  }
}
