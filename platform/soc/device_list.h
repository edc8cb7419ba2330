#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace edgevp::soc {

class Subsystem;
class Target;

using SubsystemFactory = std::function<std::unique_ptr<Subsystem>()>;

/// The devices of a board, by name. One kind of device may be there under several names.
class DeviceList {
 public:
  /// Ours, which devices.cmake lists, and those that the program has registered. Throws InputError
  /// if two have one name.
  static DeviceList of_this_program();

  /// Throws InputError if the name is taken.
  void add(const std::string& name, SubsystemFactory factory);
  template <typename Type>
  void add(const std::string& name) {
    add(name, [] { return std::make_unique<Type>(); });
  }
  void replace(const std::string& name, SubsystemFactory factory);

  /// A descriptor for each, in the order of their names. The order decides between processes that
  /// are ready at one time, so it must not depend on how the program was linked.
  std::vector<std::unique_ptr<Subsystem>> make() const;
  /// Of those that take layers. A replacement that names no target has that of the original.
  std::map<std::string, std::shared_ptr<const Target>> make_targets() const;

 private:
  std::map<std::string, SubsystemFactory> factories_;
  std::map<std::string, SubsystemFactory> replaced_;
};

/// Puts a device of the user's own on every board of this program. If it `overrides`, it takes the
/// place of the device of that name; otherwise the name must be free.
bool register_subsystem(std::string name, SubsystemFactory factory, bool overrides);

/// For use at namespace scope: `const bool kMine = soc::register_subsystem<Mine>("mine");`
template <typename Type>
bool register_subsystem(std::string name) {
  return register_subsystem(std::move(name), std::make_unique<Type>, false);
}

/// The same, in the place of the built-in device of that name.
template <typename Type>
bool replace_subsystem(std::string name) {
  return register_subsystem(std::move(name), std::make_unique<Type>, true);
}

/// Whether the program has registered a device under this name.
bool is_registered(std::string_view name);

/// A descriptor for each device of this program.
std::vector<std::unique_ptr<Subsystem>> make_subsystems();

}  // namespace edgevp::soc
