#include "machine/device_printf.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>

namespace atomlab::sim {
namespace {

constexpr int max_field = 1 << 16;

template <class Value>
void append_field(std::string& output, const std::string& specification, Value value) {
  const int length = std::snprintf(nullptr, 0, specification.c_str(), value);
  std::string field(std::clamp(length, 0, max_field), ' ');
  std::snprintf(field.data(), field.size() + 1, specification.c_str(), value);
  output += field;
}

bool is_in(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

}  // namespace

std::string read_device_string(const ReadDevice& read, Word address) {
  if (address == 0) return "(null)";
  std::string text;
  while (const auto c = static_cast<char>(read(address++, 1))) text += c;
  return text;
}

int format_device_printf(const ReadDevice& read, Word format, Word arguments, std::string& output) {
  int taken = 0;
  Word offset = 0;
  const auto take = [&](unsigned size) {  // each argument is aligned to its size
    ++taken;
    offset = (offset + size - 1) / size * size + size;
    return read(arguments + offset - size, size);
  };

  const std::string text = read_device_string(read, format);
  for (const char* at = text.c_str(); *at != '\0';) {
    if (*at != '%') {
      output += *at++;
      continue;
    }
    std::string field(1, *at++);
    for (; is_in(*at, "-+ #.*0123456789"); ++at) {
      field += *at == '*' ? std::to_string(static_cast<int>(take(4))) : std::string(1, *at);
    }
    std::string length;
    for (; is_in(*at, "hlzjt"); ++at) length += *at;

    const char kind = *at;
    if (kind != '\0') ++at;
    if (is_in(kind, "diouxXc") && (length.empty() || length[0] == 'h' || kind == 'c')) {
      append_field(output, field.append(kind == 'c' ? "" : length) + kind,
                   static_cast<int>(take(4)));
    } else if (is_in(kind, "diouxX")) {
      append_field(output, field.append("ll") + kind, static_cast<long long>(take(8)));
    } else if (is_in(kind, "fFeEgGaA")) {
      append_field(output, field + kind, std::bit_cast<double>(take(8)));
    } else if (kind == 's') {
      append_field(output, field + kind, read_device_string(read, take(8)).c_str());
    } else if (kind == 'p') {
      append_field(output, field + kind, std::bit_cast<void*>(take(8)));
    } else {
      output += kind == '%' ? "%" : field.append(length).append(kind == '\0' ? 0 : 1, kind);
    }
  }
  return taken;
}

}  // namespace atomlab::sim
