#pragma once

// Marks what the shared library exports. Every other symbol of it is hidden.
#define ATOMLAB_EXPORT __attribute__((visibility("default")))
