#include "atomcheck/compilation.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <iterator>
#include <regex>
#include <sstream>

#include "atomcheck/failure.hpp"

namespace atomlab::atomcheck {
namespace {

using Words = std::vector<std::string>;

// nvcc splits a list at commas, and its shell then splits at spaces.
Words items_of(std::string list) {
  std::ranges::replace(list, ',', ' ');
  std::istringstream stream(list);
  return {std::istream_iterator<std::string>(stream), {}};
}

[[noreturn]] void reject(const std::string& why) { throw Failure(bad_input, why); }

class FlagReader {
 public:
  explicit FlagReader(Compilation& compilation) : c_(compilation) {
    add_sources();
    add_device_code();
    add_host_code();
  }

  // Returns how many arguments the flag took, or 0 if it is not nvcc's.
  std::size_t read(const std::string& argument, const std::string* next) {
    const std::size_t equals = argument.find('=');
    name_ = argument.substr(0, equals);
    if (const Flag* flag = find(name_)) {
      if (flag->takes_value == (equals != std::string::npos)) {
        flag->take(flag->takes_value ? argument.substr(equals + 1) : "");
        return 1;
      }
      if (!flag->takes_value) reject(name_ + " takes no value");
      if (next == nullptr) reject(name_ + " needs a value");
      flag->take(*next);
      return 2;
    }
    name_ = argument.substr(0, 2);  // a single letter needs no space after it
    if (const Flag* flag = find(name_); flag != nullptr && flag->takes_value && name_ != "-o") {
      flag->take(argument.substr(2));
      return 1;
    }
    return 0;
  }

  void finish() const {
    if (c_.architecture || unsupported_.empty()) return;
    reject(unsupported_ +
           " cannot be checked. Give -arch one of sm_75, sm_80, sm_86, sm_87, sm_89 and sm_90");
  }

 private:
  using Take = std::function<void(const std::string& value)>;
  struct Flag {
    Words names;
    bool takes_value;
    Take take;
  };

  const Flag* find(const std::string& name) const {
    const auto found = std::ranges::find_if(
        flags_, [&](const Flag& flag) { return std::ranges::count(flag.names, name) > 0; });
    return found == flags_.end() ? nullptr : &*found;
  }
  void option(const char* names, Take take) {
    flags_.push_back({items_of(names), true, std::move(take)});
  }
  void toggle(const char* names, const std::function<void()>& set) {
    flags_.push_back({items_of(names), false, [set](const std::string&) { set(); }});
  }
  void list(const char* names, Words& values) {
    option(names, [&values](const std::string& value) { values.push_back(value); });
  }
  void choice(const char* names, const char* allowed, const Take& take) {
    option(names, [=, this](const std::string& value) {
      if (std::ranges::count(items_of(allowed), value) == 0)
        reject(name_ + " takes " + allowed + ", not '" + value + "'");
      take(value);
    });
  }
  void pass_toggle(const char* names) {
    toggle(names, [=, this] { c_.nvcc_flags.push_back(items_of(names).back()); });
  }
  void pass_choice(const char* names, const char* allowed) {
    choice(names, allowed, [=, this](const std::string& value) {
      c_.nvcc_flags.push_back(items_of(names).back() + "=" + value);
    });
  }

  // Of several, the newest that has a model is checked.
  void add_architecture(const std::string& name) {
    if (name == "native") return;
    std::smatch parts;
    const std::string text = name == "all" || name == "all-major" ? "sm_90" : name;
    if (!std::regex_match(text, parts, std::regex("(?:sm|compute|lto)_([0-9]{2,3})([af]?)")))
      reject("'" + name + "' is no architecture. Write one such as sm_80");
    const unsigned number = std::stoul(parts[1]);
    if (sim::find_device(number) == nullptr) {
      unsupported_ = name;
    } else if (number >= c_.architecture.value_or(0)) {
      c_.architecture = number;
      c_.has_special_features = parts[2] == "a";
    }
  }

  void add_sources() {
    option("-I --include-path", [this](const std::string& folder) {
      if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
        reject("-I names no folder: " + folder);
      c_.includes.push_back(folder);
    });
    list("-isystem --system-include", c_.system_includes);
    list("-include --pre-include", c_.read_first);
    option("-D --define-macro", [this](const std::string& text) { c_.macros.push_back({text}); });
    option("-U --undefine-macro",
           [this](const std::string& text) { c_.macros.push_back({text, false}); });
    choice("-std --std", "c++11, c++14, c++17, c++20",
           [this](const std::string& name) { c_.standard = name; });
    choice("-x --x", "cu", [this](const std::string&) { c_.is_all_cuda = true; });
    pass_toggle("-w --disable-warnings");
    toggle(
        "-c --compile -dc --device-c -dlink --device-link -E -ptx --ptx -cubin --cubin -lib "
        "--lib -shared --shared",
        [this] {
          reject(name_ + " makes no program to run. Name all the program's files at once");
        });

    // These say where the output goes, or how the machine code is made and described.
    option(
        "-o --output-file -code --gpu-code -Xnvlink -Xfatbin -Xcudafe "
        "-t --threads -cudart --cudart -Werror --Werror "
        "-diag-suppress --diag-suppress -dopt --dopt",
        [](const std::string&) {});
    toggle(
        "-g --debug -G --device-debug -lineinfo --generate-line-info -m64 --m64 -run --run "
        "-res-usage --resource-usage -Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets "
        "-dlto --dlink-time-opt -no-compress --no-compress -expt-relaxed-constexpr "
        "--expt-relaxed-constexpr -forward-unknown-to-host-compiler "
        "--forward-unknown-to-host-compiler -lcudart -lcudart_static -lcudadevrt",
        [] {});
  }

  void add_device_code() {
    option("-arch --gpu-architecture", [this](const std::string& name) { add_architecture(name); });
    option("-gencode --generate-code", [this](const std::string& text) {
      std::smatch parts;
      if (!std::regex_search(text, parts, std::regex("arch=([^,]+)")))
        reject("-gencode takes arch=compute_NN,code=sm_NN, not '" + text + "'");
      add_architecture(parts[1]);
    });
    choice("-rdc --relocatable-device-code", "true, false",
           [this](const std::string& value) { c_.is_relocatable = value == "true"; });
    pass_toggle("-expt-extended-lambda --expt-extended-lambda -extended-lambda --extended-lambda");
    // Of what ptxas is told, only these decide how many registers a kernel has.
    option("-maxrregcount --maxrregcount", [this](const std::string& count) {
      if (!std::regex_match(count, std::regex("[0-9]+"))) reject(name_ + " takes a number");
      c_.nvcc_flags.push_back("-maxrregcount=" + count);
    });
    option("-Xptxas --ptxas-options", [this](const std::string& flags) {
      for (const std::string& flag : items_of(flags)) {
        if (std::regex_match(flag, std::regex("--?maxrregcount=[0-9]+|-O[0-4]")))
          c_.nvcc_flags.push_back("-Xptxas=" + flag);
      }
    });
    pass_toggle("-use_fast_math --use_fast_math");
    pass_toggle("-restrict --restrict");
    pass_toggle("-extra-device-vectorization --extra-device-vectorization");
    for (const char* names :
         {"-ftz --ftz", "-prec-div --prec-div", "-prec-sqrt --prec-sqrt", "-fmad --fmad"})
      pass_choice(names, "true, false");
    pass_choice("-default-stream --default-stream", "legacy, null, per-thread");
  }

  void add_host_code() {
    choice("-O --optimize", "0, 1, 2, 3",
           [this](const std::string& level) { c_.nvcc_flags.push_back("-O" + level); });
    option("-ccbin --compiler-bindir",
           [this](const std::string& path) { c_.host_compiler = path; });
    pass_toggle("-allow-unsupported-compiler --allow-unsupported-compiler");
    option("-Xcompiler --compiler-options", [this](const std::string& flags) {
      for (const std::string& flag : items_of(flags)) {
        const bool names_a_folder = flag.starts_with("-I") || flag.starts_with("-L");
        if (!names_a_folder || read(flag, nullptr) == 0) c_.host_flags.push_back(flag);
      }
    });
    list("-L --library-path", c_.library_folders);
    option("-l --library", [this](const std::string& names) {
      for (const std::string& name : items_of(names)) {
        if (!name.starts_with("cudart") && name != "cuda") c_.link_flags.push_back("-l" + name);
      }
    });
    option("-Xlinker --linker-options", [this](const std::string& flags) {
      for (const std::string& flag : items_of(flags)) c_.link_flags.push_back(flag);
    });
  }

  Compilation& c_;
  std::vector<Flag> flags_;
  std::string name_;  // of the flag that is being read
  std::string unsupported_;
};

}  // namespace

Words take_nvcc_flags(const Words& arguments, const Words& with_value, Compilation& compilation) {
  FlagReader reader(compilation);
  Words rest;
  for (std::size_t n = 0; n < arguments.size();) {
    const std::string* next = n + 1 < arguments.size() ? &arguments[n + 1] : nullptr;
    if (const std::size_t taken = reader.read(arguments[n], next); taken > 0) {
      n += taken;
      continue;
    }
    if (std::ranges::count(with_value, arguments[n]) > 0 && next != nullptr)
      rest.push_back(arguments[n++]);
    rest.push_back(arguments[n++]);
  }
  reader.finish();
  return rest;
}

}  // namespace atomlab::atomcheck
