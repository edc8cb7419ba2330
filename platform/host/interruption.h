#pragma once

namespace edgevp::host {

/// From now on SIGINT, SIGTERM and SIGHUP only set a flag, so that work can end in good order. A
/// signal more than a second after the first ends the program at once, by `quick_exit`.
void catch_interruptions();

bool interrupted();

/// Forgets an interruption that has been dealt with.
void clear_interruption();

}  // namespace edgevp::host
