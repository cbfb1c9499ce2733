#pragma once

#include "simplatform/base/error.hpp"

#include <dlfcn.h>

namespace nodetwin {

/// A shared library that is loaded only when a command needs it, and stays for the life of the process.
class Library {
public:
  /// Looks where the dynamic loader does, then in `folder`. Throws a MachineError.
  explicit Library(const std::string& name, const std::string& folder = {})
      : name_(name), handle_(dlopen(name.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr && !folder.empty())
      handle_ = dlopen((folder + "/" + name).c_str(), RTLD_NOW);
    if (handle_ == nullptr)
      throw MachineError(dlerror());
  }

  template <class Function>
  Function* find(const std::string& symbol) const {
    void* address = dlsym(handle_, symbol.c_str());
    if (address == nullptr)
      throw MachineError(name_ + " has no " + symbol);
    return reinterpret_cast<Function*>(address);
  }

  /// Where the library that has this symbol was found.
  std::string file_of(const std::string& symbol) const {
    Dl_info found{};
    dladdr(find<void>(symbol), &found);
    return found.dli_fname;
  }

private:
  std::string name_;
  void* handle_;
};

} // namespace nodetwin

/// A function of a loaded library, with the type that its header gives it.
#define NODETWIN_FIND(library, function) (library).find<decltype(function)>(#function)
